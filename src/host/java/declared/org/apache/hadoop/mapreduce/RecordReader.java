package org.apache.hadoop.mapreduce;

import java.io.IOException;

public abstract class RecordReader<K, V> {
    public abstract void initialize(InputSplit split, TaskAttemptContext task)
            throws IOException, InterruptedException;
    public abstract boolean nextKeyValue() throws IOException, InterruptedException;
    public abstract V getCurrentValue() throws IOException, InterruptedException;
    public abstract void close() throws IOException;
}
