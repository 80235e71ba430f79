package org.apache.pig;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.security.Credentials;
import org.apache.pig.data.Tuple;

/** Writes tuples through a Hadoop OutputFormat. */
@SuppressWarnings("rawtypes")
public interface StoreFuncInterface {
    String relToAbsPathForStoreLocation(String location, Path folder) throws IOException;
    OutputFormat getOutputFormat() throws IOException;
    void setStoreLocation(String location, Job job) throws IOException;
    void checkSchema(ResourceSchema schema) throws IOException;
    void prepareToWrite(RecordWriter writer) throws IOException;
    void putNext(Tuple row) throws IOException;
    void setStoreFuncUDFContextSignature(String signature);
    void cleanupOnFailure(String location, Job job) throws IOException;
    void cleanupOnSuccess(String location, Job job) throws IOException;

    default void addCredentials(Credentials credentials, Configuration conf) {}

    default Boolean supportsParallelWriteToStoreLocation() {
        return null;
    }
}
