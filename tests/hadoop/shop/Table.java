package shop;

import java.io.IOException;
import org.apache.hadoop.mapreduce.Job;
import org.apache.pig.builtin.PigStorage;

/** Reads table://NAME from the file NAME. */
public class Table extends PigStorage {
    @Override
    public void setLocation(String location, Job job) throws IOException {
        super.setLocation(location.substring("table://".length()), job);
    }
}
