package shop;

import java.io.IOException;
import org.apache.pig.LoadCaster;
import org.apache.pig.builtin.PigStorage;
import org.apache.pig.builtin.Utf8StorageConverter;

public class Hex extends PigStorage {
    @Override
    public LoadCaster getLoadCaster() {
        return new Utf8StorageConverter() {
            @Override
            public Integer bytesToInteger(byte[] bytes) throws IOException {
                return Integer.valueOf(bytesToCharArray(bytes), 16);
            }
        };
    }
}
