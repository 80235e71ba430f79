package org.apache.pig;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigHadoopLogger;

/** A storer, with the usual answer to all that is optional. */
public abstract class StoreFunc implements StoreFuncInterface {
    @Override
    public String relToAbsPathForStoreLocation(String location, Path folder) throws IOException {
        return LoadFunc.getAbsolutePath(location, folder);
    }

    @Override
    public void checkSchema(ResourceSchema schema) throws IOException {}

    @Override
    public void setStoreFuncUDFContextSignature(String signature) {}

    @Override
    public void cleanupOnFailure(String location, Job job) throws IOException {
        cleanupOnFailureImpl(location, job);
    }

    @Override
    public void cleanupOnSuccess(String location, Job job) throws IOException {}

    /**
     * Removes nothing: Trotter discards the files of a failed STORE, and keeps what they were to
     * replace.
     */
    public static void cleanupOnFailureImpl(String location, Job job) throws IOException {}

    @SuppressWarnings("rawtypes")
    public final void warn(String message, Enum kind) {
        PigHadoopLogger.getInstance().warn(this, message, kind);
    }
}
