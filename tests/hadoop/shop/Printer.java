package shop;

import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;
import org.apache.pig.StoreFunc;
import org.apache.pig.data.Tuple;

/** Stands for a storer that writes to a database. */
public class Printer extends StoreFunc {
    @Override
    public OutputFormat<?, ?> getOutputFormat() {
        return new NullOutputFormat<>();
    }

    @Override
    public void setStoreLocation(String location, Job job) {}

    @Override
    @SuppressWarnings("rawtypes")
    public void prepareToWrite(RecordWriter writer) {}

    @Override
    public void putNext(Tuple row) {
        System.out.println("inserted " + row);
    }
}
