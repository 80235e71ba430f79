package org.apache.pig;

import java.io.IOException;
import org.apache.hadoop.mapreduce.Job;

/** A storer that keeps the schema beside its data. */
public interface StoreMetadata {
    void storeStatistics(ResourceStatistics statistics, String location, Job job)
            throws IOException;
    void storeSchema(ResourceSchema schema, String location, Job job) throws IOException;
}
