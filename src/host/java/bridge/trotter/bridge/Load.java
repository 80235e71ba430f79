package trotter.bridge;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.LoadPushDown;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.builtin.PigStorage;
import org.apache.pig.builtin.Utf8StorageConverter;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.impl.util.UDFContext;

/** One scan by a LoadFunc. As in Apache Pig, one instance plans it and each split has another. */
final class Load extends Storage {
    private final String storedSchema;
    private final Map<Integer, Reader> readers = new ConcurrentHashMap<>();
    private String location;
    private Job planned;
    private List<InputSplit>
            splits; /**
                       Where the fields of the loader's tuples belong, or null if it gives them
                       all.
                     */
    private List<Integer> columns;

    Load(Input input) throws IOException {
        super(input);
        storedSchema = input.text();
    }

    private LoadFunc loader() throws ReflectiveOperationException {
        LoadFunc loader = Spec.make(Spec.load(spec.name), LoadFunc.class, spec.arguments);
        loader.setUDFContextSignature(signature);
        return loader;
    }

    private ResourceSchema check(LoadFunc loader) throws IOException {
        location = choose(loader.relativeToAbsolutePath(written, workingFolder()));
        if (storedSchema != null)
            planned.getConfiguration().set(PigStorage.STORED_SCHEMA, storedSchema);
        return loader instanceof LoadMetadata ? ((LoadMetadata) loader).getSchema(location, planned)
                                              : null;
    }

    void describe(Connection connection) throws Exception {
        planned = enter(false);
        LoadFunc loader = loader();
        Schema schema = Schema.getPigSchema(check(loader));
        LoadCaster caster = loader.getLoadCaster();
        connection.answer(schema == null ? null : Schemas.write(new FieldSchema(null, schema)));
        connection.answer(caster != null && caster.getClass() != Utf8StorageConverter.class);
    }

    void plan(Connection connection) throws Exception {
        List<Integer> wanted = connection.input.list(Integer.class);
        planned = enter(false);
        LoadFunc loader = loader();
        ResourceSchema schema = check(loader);
        if (!wanted.isEmpty() && loader instanceof LoadPushDown)
            project((LoadPushDown) loader, wanted, schema);
        new Links(loader.getCacheFiles(), loader.getShipFiles()).require();
        loader.setLocation(location, planned);
        InputFormat<?, ?> format = loader.getInputFormat();
        splits = new ArrayList<>(format.getSplits(planned));
        /* Hadoop lists a local folder in no fixed order. */
        if (splits.stream().allMatch(FileSplit.class::isInstance))
            splits.sort(Comparator.comparing(split -> ((FileSplit) split).getPath().toString()));
        connection.answer(number);
        for (InputSplit split : splits)
            connection.answer(Math.max(split.getLength(), 0));
        connection.answer(null);
    }

    private void project(LoadPushDown loader, List<Integer> wanted, ResourceSchema schema)
            throws IOException {
        List<LoadPushDown.OperatorSet> features = loader.getFeatures();
        if (features == null || !features.contains(LoadPushDown.OperatorSet.PROJECTION))
            return;
        LoadPushDown.RequiredFieldList fields = new LoadPushDown.RequiredFieldList();
        for (int index : wanted) {
            ResourceFieldSchema field = schema != null && index < schema.getFields().length
                    ? schema.getFields()[index]
                    : new ResourceFieldSchema().setType(DataType.BYTEARRAY);
            fields.add(
                    new LoadPushDown.RequiredField(field.getName(), index, null, field.getType()));
        }
        LoadPushDown.RequiredFieldResponse response = loader.pushProjection(fields);
        if (response != null && response.getRequiredFieldResponse())
            columns = wanted;
    }

    void read(Connection connection) throws Exception {
        int index = (Integer) connection.input.value();
        long most = (Long) connection.input.value();
        if (!readers.containsKey(index))
            readers.put(index, new Reader(index));
        Reader reader = readers.get(index);
        UDFContext.setUdfContext(reader.context);
        boolean more = true;
        for (long bytes = 0; most > 0 && bytes < Reader.MOST_BYTES && more; most--) {
            Tuple row = reader.loader.getNext();
            more = row != null;
            if (more) {
                bytes += row.getMemorySize();
                connection.output.beginAnswer(columns == null ? row : spread(row));
                connection.output.endAnswer();
            }
        }
        if (!more)
            readers.remove(index).records.close();
        connection.answer(null);
        connection.answer(more);
    }

    private Tuple spread(Tuple row) throws IOException {
        Tuple wide = TupleFactory.getInstance().newTuple(columns.get(columns.size() - 1) + 1);
        for (int i = 0; i < row.size() && i < columns.size(); i++)
            wide.set(columns.get(i), row.get(i));
        return wide;
    }

    @Override
    void release() throws IOException {
        for (Reader reader : readers.values())
            reader.records.close();
    }

    /** A split that is being read. */
    private final class Reader { /** Of the rows in one answer. */
        static final long MOST_BYTES = 4 << 20;

        final UDFContext context = spec.enter(true);
        final LoadFunc loader;
        final RecordReader<?, ?> records;

        Reader(int index) throws Exception {
            Job job = Job.getInstance(planned.getConfiguration());
            task(job, index);
            context.addJobConf(job.getConfiguration());
            loader = loader();
            loader.setLocation(location, job);
            TaskAttemptContext task = task(job, index);
            PigSplit split = new PigSplit(new InputSplit[] {splits.get(index)}, 0, null, index);
            split.setTotalSplits(splits.size());
            split.setConf(job.getConfiguration());
            InputFormat<?, ?> format = loader.getInputFormat();
            records = format.createRecordReader(splits.get(index), task);
            records.initialize(splits.get(index), task);
            loader.prepareToRead(records, split);
        }
    }
}
