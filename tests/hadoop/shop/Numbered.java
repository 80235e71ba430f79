package shop;

import java.io.IOException;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.builtin.PigStorage;
import org.apache.pig.data.Tuple;

/** Adds the number of the split. */
public class Numbered extends PigStorage {
    private int split;

    @Override
    @SuppressWarnings("rawtypes")
    public void prepareToRead(RecordReader reader, PigSplit given) {
        super.prepareToRead(reader, given);
        split = given.getSplitIndex();
    }

    @Override
    public Tuple getNext() throws IOException {
        Tuple row = super.getNext();
        if (row != null)
            row.append(split);
        return row;
    }
}
