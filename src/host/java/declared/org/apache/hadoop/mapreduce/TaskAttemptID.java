package org.apache.hadoop.mapreduce;

public class TaskAttemptID {
    public static native TaskAttemptID forName(String name);
}
