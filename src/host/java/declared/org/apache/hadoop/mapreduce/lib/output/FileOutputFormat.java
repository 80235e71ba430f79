package org.apache.hadoop.mapreduce.lib.output;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

public abstract class FileOutputFormat<K, V> extends OutputFormat<K, V> {
    public static native void setOutputPath(Job job, Path path);
    @Override public native void checkOutputSpecs(JobContext job) throws IOException;
    @Override
    public native OutputCommitter getOutputCommitter(TaskAttemptContext task) throws IOException;
}
