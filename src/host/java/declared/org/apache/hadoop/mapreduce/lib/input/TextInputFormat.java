package org.apache.hadoop.mapreduce.lib.input;

import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

public class TextInputFormat extends FileInputFormat<LongWritable, Text> {
    @Override
    public native RecordReader<LongWritable, Text> createRecordReader(
            InputSplit split, TaskAttemptContext task);
}
