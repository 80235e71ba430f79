package org.apache.hadoop.mapreduce.task;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;

public class TaskAttemptContextImpl implements TaskAttemptContext {
    public TaskAttemptContextImpl(Configuration conf, TaskAttemptID id, StatusReporter reporter) {}

    @Override public native Configuration getConfiguration();
}
