package org.apache.pig;

import java.io.IOException;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** A loader of FileSplits. */
public abstract class FileInputLoadFunc extends LoadFunc implements OrderedLoadFunc {
    @Override
    public WritableComparable<?> getSplitComparable(InputSplit split) throws IOException {
        return new FileSplitComparable(
                ((FileSplit) split).getPath().toString(), ((FileSplit) split).getStart());
    }
}
