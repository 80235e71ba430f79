package org.apache.pig;

import java.io.IOException;
import org.apache.hadoop.mapreduce.Job;

/** A loader that knows its data's schema. Each method may give null. */
public interface LoadMetadata {
    ResourceSchema getSchema(String location, Job job) throws IOException;
    ResourceStatistics getStatistics(String location, Job job) throws IOException;
    String[] getPartitionKeys(String location, Job job) throws IOException;
    void setPartitionFilter(Expression filter) throws IOException;
}
