package org.apache.hadoop.mapreduce.lib.output;

import java.io.IOException;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

public class TextOutputFormat<K, V> extends FileOutputFormat<K, V> {
    @Override
    public native RecordWriter<K, V> getRecordWriter(TaskAttemptContext task)
            throws IOException, InterruptedException;
}
