package org.apache.hadoop.mapreduce;

/** Takes a task's counters and progress. */
public abstract class StatusReporter {
    public abstract Counter getCounter(Enum<?> name);
    public abstract Counter getCounter(String group, String name);
    public abstract void progress();
    public abstract float getProgress();
    public abstract void setStatus(String status);
}
