package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;

/** Files, from folders at any depth. */
public abstract class PigFileInputFormat<K, V> extends FileInputFormat<K, V> {
    @Override
    protected List<FileStatus> listStatus(JobContext job) throws IOException {
        job.getConfiguration().setBoolean("mapreduce.input.fileinputformat.input.dir.recursive", true);
        return super.listStatus(job);
    }
}
