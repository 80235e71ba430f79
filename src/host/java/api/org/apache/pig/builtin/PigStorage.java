package org.apache.pig.builtin;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.StringTokenizer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.pig.Expression;
import org.apache.pig.FileInputLoadFunc;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadMetadata;
import org.apache.pig.LoadPushDown;
import org.apache.pig.OverwritableStoreFunc;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.ResourceStatistics;
import org.apache.pig.StoreFuncInterface;
import org.apache.pig.StoreMetadata;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.MRConfiguration;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigTextInputFormat;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigTextOutputFormat;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.util.CastUtils;
import org.apache.pig.impl.util.StorageUtil;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.impl.util.Utils;

/**
 * Delimited text, for loaders and storers that extend it. The host reads and writes .pig_schema.
 */
@SuppressWarnings({"rawtypes", "unchecked"})
public class
        PigStorage extends FileInputLoadFunc implements StoreFuncInterface, LoadPushDown,
                                                        LoadMetadata, StoreMetadata,
                                                        OverwritableStoreFunc { /**
                                                                                   Trotter's own:
                                                                                   the setting in
                                                                                   which the host
                                                                                   gives the input's
                                                                                   stored schema.
                                                                                 */
    public static final String
            STORED_SCHEMA = "trotter.stored.schema"; /**
                                                        Trotter's own: the setting that asks the
                                                        host to store the schema, with this
                                                        delimiter.
                                                      */
    public static final String SCHEMA_DELIMITER = "trotter.schema.delimiter";

    private static final List<String> OPTIONS = Arrays.asList(
            "schema", "noschema", "tagFile", "tagPath", "tagsource", "overwrite", "true", "false");

    protected RecordReader in;
    protected RecordWriter writer;
    protected final Log mLog = LogFactory.getLog(getClass());
    protected String signature;
    protected ResourceSchema schema;
    protected LoadCaster caster;
    protected boolean[] mRequiredColumns;

    private final byte delimiter;
    private final List<String> options = new ArrayList<>();
    private DataByteArray tag;
    private boolean started;

    public PigStorage() {
        this("\t");
    }

    public PigStorage(String delimiter) {
        this(delimiter, "");
    }

    public PigStorage(String delimiter, String options) {
        this.delimiter = StorageUtil.parseFieldDel(delimiter);
        for (StringTokenizer words = new StringTokenizer(options, " -"); words.hasMoreTokens();)
            this.options.add(words.nextToken());
        if (!OPTIONS.containsAll(this.options))
            throw new IllegalArgumentException("PigStorage has no such option: " + options);
    }

    private Properties notes() {
        return UDFContext.getUDFContext().getUDFProperties(
                getClass(), new String[] {"PigStorage", signature});
    }

    private boolean isTagged() {
        return options.contains("tagFile") || options.contains("tagsource")
                || options.contains("tagPath");
    }

    @Override
    public void setUDFContextSignature(String value) {
        signature = value;
    }

    @Override
    public void setLocation(String location, Job job) throws IOException {
        FileInputFormat.setInputPaths(job, location);
    }

    @Override
    public InputFormat getInputFormat() {
        return new PigTextInputFormat();
    }

    @Override
    public ResourceSchema getSchema(String location, Job job) throws IOException {
        String stored = job.getConfiguration().get(STORED_SCHEMA);
        if (stored == null || options.contains("noschema"))
            return null;
        String tagField = options.contains("tagPath") ? "INPUT_FILE_PATH:chararray,"
                                                      : "INPUT_FILE_NAME:chararray,";
        schema = new ResourceSchema(
                Utils.getSchemaFromString((isTagged() ? tagField : "") + stored));
        notes().put("schema", schema);
        return schema;
    }

    @Override
    public ResourceStatistics getStatistics(String location, Job job) throws IOException {
        return null;
    }

    @Override
    public String[] getPartitionKeys(String location, Job job) throws IOException {
        return null;
    }

    @Override
    public void setPartitionFilter(Expression filter) throws IOException {}

    @Override
    public List<OperatorSet> getFeatures() {
        return Collections.singletonList(OperatorSet.PROJECTION);
    }

    @Override
    public RequiredFieldResponse pushProjection(RequiredFieldList wanted) throws FrontendException {
        if (wanted == null || wanted.getFields() == null)
            return new RequiredFieldResponse(false);
        boolean[] columns = new boolean
                [wanted.getFields().stream().mapToInt(RequiredField::getIndex).max().orElse(-1)
                        + 1];
        for (RequiredField field : wanted.getFields())
            columns[field.getIndex()] = true;
        notes().put("columns", columns);
        return new RequiredFieldResponse(true);
    }

    @Override
    public void prepareToRead(RecordReader reader, PigSplit split) {
        in = reader;
        if (isTagged()) {
            Path path = ((FileSplit) split.getWrappedSplit()).getPath();
            tag = new DataByteArray(options.contains("tagPath") ? path.toString() : path.getName());
        }
    }

    protected DataByteArray readField(byte[] bytes, int start, int end) {
        return start == end ? null : new DataByteArray(bytes, start, end);
    }

    @Override
    public Tuple getNext() throws IOException {
        if (!started) {
            started = true;
            mRequiredColumns = (boolean[]) notes().getOrDefault("columns", mRequiredColumns);
            schema = (ResourceSchema) notes().getOrDefault("schema", schema);
            if (caster == null)
                caster = getLoadCaster();
        }
        Text line = TextLoader.nextLine(in);
        if (line == null)
            return null;
        Tuple row = TupleFactory.getInstance().newTuple();
        int column = 0;
        if (tag != null)
            append(row, column++, tag);
        byte[] bytes = line.getBytes();
        int start = 0;
        for (int i = 0; i <= line.getLength(); i++) {
            if (i == line.getLength() || bytes[i] == delimiter) {
                append(row, column++, readField(bytes, start, i));
                start = i + 1;
            }
        }
        while (schema != null && column < schema.getFields().length)
            append(row, column++, null);
        return row;
    }

    private void append(Tuple row, int column, DataByteArray value) throws IOException {
        if (mRequiredColumns != null
                && (column >= mRequiredColumns.length || !mRequiredColumns[column]))
            return;
        if (schema == null || value == null || column >= schema.getFields().length) {
            row.append(value);
        } else {
            ResourceFieldSchema field = schema.getFields()[column];
            row.append(CastUtils.convertToType(caster, value.get(), field, field.getType()));
        }
    }

    @Override
    public String relToAbsPathForStoreLocation(String location, Path folder) throws IOException {
        return getAbsolutePath(location, folder);
    }

    @Override
    public void setStoreFuncUDFContextSignature(String value) {}

    @Override
    public void setStoreLocation(String location, Job job) throws IOException {
        FileOutputFormat.setOutputPath(job, new Path(location));
        Configuration conf = job.getConfiguration();
        String codec = conf.getBoolean("output.compression.enabled", false)
                ? conf.get("output.compression.codec")
                : location.endsWith(".gz") ? "org.apache.hadoop.io.compress.GzipCodec"
                : location.endsWith(".bz2") || location.endsWith(".bz")
                ? "org.apache.hadoop.io.compress.BZip2Codec"
                : null;
        if (codec != null) {
            conf.setBoolean(MRConfiguration.OUTPUT_COMPRESS, true);
            conf.set(MRConfiguration.OUTPUT_COMPRESSION_CODEC, codec);
        }
        if (options.contains("schema"))
            conf.setInt(SCHEMA_DELIMITER, delimiter);
    }

    @Override
    public OutputFormat getOutputFormat() {
        return new PigTextOutputFormat(delimiter);
    }

    @Override
    public void checkSchema(ResourceSchema stored) throws IOException {}

    @Override
    public void prepareToWrite(RecordWriter value) {
        writer = value;
    }

    @Override
    public void putNext(Tuple row) throws IOException {
        try {
            writer.write(null, row);
        } catch (InterruptedException e) {
            throw new IOException(e);
        }
    }

    @Override
    public void storeSchema(ResourceSchema stored, String location, Job job) throws IOException {}

    @Override
    public void storeStatistics(ResourceStatistics statistics, String location, Job job)
            throws IOException {}

    @Override
    public void cleanupOnFailure(String location, Job job) throws IOException {}

    @Override
    public void cleanupOnSuccess(String location, Job job) throws IOException {}

    @Override
    public boolean shouldOverwrite() {
        return options.contains("overwrite") && !options.contains("false");
    }

    @Override
    public Boolean supportsParallelWriteToStoreLocation() {
        return true;
    }

    public boolean equals(PigStorage other) {
        return other != null && delimiter == other.delimiter;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof PigStorage && equals((PigStorage) other);
    }

    @Override
    public int hashCode() {
        return delimiter;
    }
}
