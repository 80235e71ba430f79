package org.apache.hadoop.mapreduce;

import java.io.IOException;

public abstract class OutputCommitter {
    public abstract void setupJob(JobContext job) throws IOException;
    public abstract void commitJob(JobContext job) throws IOException;
    public abstract void setupTask(TaskAttemptContext task) throws IOException;
    public abstract boolean needsTaskCommit(TaskAttemptContext task) throws IOException;
    public abstract void commitTask(TaskAttemptContext task) throws IOException;
    public abstract void abortTask(TaskAttemptContext task) throws IOException;
}
