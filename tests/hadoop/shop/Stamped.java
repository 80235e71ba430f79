package shop;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.List;
import org.apache.pig.StoreResources;
import org.apache.pig.builtin.PigStorage;
import org.apache.pig.data.Tuple;

/** Adds the first line of its cache file to each row that it loads or stores. */
public class Stamped extends PigStorage implements StoreResources {
    private final String path;

    public Stamped(String path) {
        this.path = path;
    }

    @Override
    public List<String> getCacheFiles() {
        return Collections.singletonList(path + "#stamp");
    }

    private static Tuple stamp(Tuple row) throws IOException {
        if (row != null)
            row.append(Files.readAllLines(Paths.get("stamp")).get(0));
        return row;
    }

    @Override
    public Tuple getNext() throws IOException {
        return stamp(super.getNext());
    }

    @Override
    public void putNext(Tuple row) throws IOException {
        super.putNext(stamp(row));
    }
}
