package org.apache.pig;

import java.io.IOException;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapreduce.InputSplit;

/** A loader whose splits have an order. */
public interface OrderedLoadFunc {
    WritableComparable<?> getSplitComparable(InputSplit split) throws IOException;
}
