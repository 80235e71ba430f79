package org.apache.hadoop.mapreduce.lib.input;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;

public abstract class FileInputFormat<K, V> extends InputFormat<K, V> {
    public static native void setInputPaths(Job job, String paths) throws IOException;
    protected native List<FileStatus> listStatus(JobContext job) throws IOException;
    @Override public native List<InputSplit> getSplits(JobContext job) throws IOException;
}
