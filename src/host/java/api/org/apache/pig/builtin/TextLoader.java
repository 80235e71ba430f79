package org.apache.pig.builtin;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigTextInputFormat;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.joda.time.DateTime;

/** Loads each line as one field, for loaders that extend it. */
@SuppressWarnings("rawtypes")
public class TextLoader extends LoadFunc implements LoadCaster {
    protected RecordReader in;
    protected final Log mLog = LogFactory.getLog(getClass());
    private final LoadCaster text = new Utf8StorageConverter();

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
        return this;
    }

    @Override
    public void prepareToRead(RecordReader reader, PigSplit split) {
        in = reader;
    }

    @Override
    public void setLocation(String location, Job job) throws IOException {
        FileInputFormat.setInputPaths(job, location);
    }

    @Override
    public Boolean bytesToBoolean(byte[] bytes) throws IOException {
        return text.bytesToBoolean(bytes);
    }

    @Override
    public Integer bytesToInteger(byte[] bytes) throws IOException {
        return text.bytesToInteger(bytes);
    }

    @Override
    public Long bytesToLong(byte[] bytes) throws IOException {
        return text.bytesToLong(bytes);
    }

    @Override
    public Float bytesToFloat(byte[] bytes) throws IOException {
        return text.bytesToFloat(bytes);
    }

    @Override
    public Double bytesToDouble(byte[] bytes) throws IOException {
        return text.bytesToDouble(bytes);
    }

    @Override
    public DateTime bytesToDateTime(byte[] bytes) throws IOException {
        return text.bytesToDateTime(bytes);
    }

    @Override
    public BigInteger bytesToBigInteger(byte[] bytes) throws IOException {
        return text.bytesToBigInteger(bytes);
    }

    @Override
    public BigDecimal bytesToBigDecimal(byte[] bytes) throws IOException {
        return text.bytesToBigDecimal(bytes);
    }

    @Override
    public String bytesToCharArray(byte[] bytes) throws IOException {
        return text.bytesToCharArray(bytes);
    }

    @Override
    public Map<String, Object> bytesToMap(byte[] bytes, ResourceFieldSchema field)
            throws IOException {
        return text.bytesToMap(bytes, field);
    }

    @Override
    public Tuple bytesToTuple(byte[] bytes, ResourceFieldSchema field) throws IOException {
        return text.bytesToTuple(bytes, field);
    }

    @Override
    public DataBag bytesToBag(byte[] bytes, ResourceFieldSchema field) throws IOException {
        return text.bytesToBag(bytes, field);
    }
}
