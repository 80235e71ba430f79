package org.apache.pig.bzip2r;

import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigFileInputFormat;

/** Lines of bzip2 files, which Hadoop's own format now reads. */
public class Bzip2TextInputFormat extends PigFileInputFormat<LongWritable, Text> {
    @Override
    public RecordReader<LongWritable, Text> createRecordReader(
            InputSplit split, TaskAttemptContext task) {
        return new TextInputFormat().createRecordReader(split, task);
    }

    protected boolean isSplitable(JobContext job, Path file) {
        return false;
    }
}
