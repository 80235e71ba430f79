package org.apache.pig.builtin;

import java.io.IOException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigTextInputFormat;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;

/** Loads each line as one field, for loaders that extend it. */
@SuppressWarnings("rawtypes")
public class TextLoader extends LoadFunc {
    protected RecordReader in;
    protected final Log mLog = LogFactory.getLog(getClass());

    /** Null after the last. */
    static Text nextLine(RecordReader reader) throws IOException {
        try {
            return reader.nextKeyValue() ? (Text) reader.getCurrentValue() : null;
        } catch (InterruptedException e) {
            throw new IOException(e);
        }
    }

    @Override
    public Tuple getNext() throws IOException {
        Text line = nextLine(in);
        return line == null
                ? null
                : Builtins.tuple(new DataByteArray(line.getBytes(), 0, line.getLength()));
    }

    @Override
    public InputFormat getInputFormat() {
        return new PigTextInputFormat();
    }

    @Override
    public LoadCaster getLoadCaster() {
        return new Utf8StorageConverter();
    }

    @Override
    public void prepareToRead(RecordReader reader, PigSplit split) {
        in = reader;
    }

    @Override
    public void setLocation(String location, Job job) throws IOException {
        FileInputFormat.setInputPaths(job, location);
    }
}
