package org.apache.hadoop.mapreduce;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;

public abstract class Job implements JobContext {
    public static native Job getInstance(Configuration conf) throws IOException;
    @Override public native Configuration getConfiguration();
}
