package shop;

import java.io.IOException;
import org.apache.pig.builtin.PigStorage;
import org.apache.pig.data.Tuple;

/** PigStorage, which refuses to store the word "bad". */
public class Lines extends PigStorage {
    public Lines(String... options) {
        super("\t", String.join(" ", options));
    }

    @Override
    public void putNext(Tuple row) throws IOException {
        if (row.get(0).toString().equals("bad"))
            throw new IOException("a bad row");
        super.putNext(row);
    }
}
