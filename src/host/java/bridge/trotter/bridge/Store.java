package trotter.bridge;

import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.pig.OverwritableStoreFunc;
import org.apache.pig.ResourceSchema;
import org.apache.pig.StoreFuncInterface;
import org.apache.pig.StoreMetadata;
import org.apache.pig.StoreResources;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.MRConfiguration;
import org.apache.pig.builtin.PigStorage;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.UDFContext;

/**
 * One STORE by a StoreFunc, as a job of one task. Files go to a folder that Trotter then commits.
 */
final class Store extends Storage {
    private final ResourceSchema schema;
    private String location;
    private File folder;
    private Job job;
    private UDFContext context;
    private StoreFuncInterface storer;
    private TaskAttemptContext task;
    private OutputCommitter committer;
    private RecordWriter<?, ?> writer;

    Store(Input input) throws IOException {
        super(input);
        Schema fields = Schemas.members((Tuple) input.value());
        schema = fields == null ? null : new ResourceSchema(fields);
    }

    private void makeStorer() throws ReflectiveOperationException {
        storer = Spec.make(Spec.load(spec.name), StoreFuncInterface.class, spec.arguments);
        storer.setStoreFuncUDFContextSignature(signature);
    }

    private void check() throws Exception {
        job = enter(false);
        makeStorer();
        location = choose(storer.relToAbsPathForStoreLocation(written, workingFolder()));
        if (folder != null)
            location = folder.getPath();
        if (schema != null)
            storer.checkSchema(schema);
        locate();
    }

    private void locate() throws IOException {
        storer.setStoreLocation(location, job);
        if (folder != null)
            FileOutputFormat.setOutputPath(job, new Path(location));
    }

    void describe(Connection connection) throws Exception {
        check();
        Configuration conf = job.getConfiguration();
        boolean overwrites = storer instanceof OverwritableStoreFunc
                && ((OverwritableStoreFunc) storer).shouldOverwrite();
        connection.answer(TupleFactory.getInstance().newTuple(
                Arrays.asList(conf.get(MRConfiguration.OUTPUT_DIR) != null, overwrites,
                        conf.getInt(PigStorage.SCHEMA_DELIMITER, 0))));
    }

    void begin(Connection connection) throws Exception {
        String path = connection.input.text();
        folder = path == null ? null : new File(path);
        check();
        storer.getOutputFormat().checkOutputSpecs(job);
        if (storer instanceof StoreResources)
            new Links(((StoreResources) storer).getCacheFiles(),
                    ((StoreResources) storer).getShipFiles()).require();
        context = UDFContext.getUDFContext();
        task(job, 0);
        makeStorer();
        locate();
        task = task(job, 0);
        OutputFormat<?, ?> format = storer.getOutputFormat();
        committer = format.getOutputCommitter(task);
        if (committer != null) {
            committer.setupJob(job);
            committer.setupTask(task);
        }
        writer = format.getRecordWriter(task);
        storer.prepareToWrite(writer);
        connection.answer(number);
    }

    void write(Connection connection) throws IOException {
        UDFContext.setUdfContext(context);
        for (Tuple row : connection.input.list(Tuple.class))
            storer.putNext(connection.arguments = row);
        connection.answer(null);
    }

    void commit() throws Exception {
        UDFContext.setUdfContext(context);
        closeWriter();
        if (committer != null && committer.needsTaskCommit(task))
            committer.commitTask(task);
        if (committer != null)
            committer.commitJob(job);
        if (storer instanceof StoreMetadata && schema != null)
            ((StoreMetadata) storer).storeSchema(schema, location, job);
        storer.cleanupOnSuccess(location, job);
        storer = null;
        if (folder != null)
            remove(folder, false);
    }

    private void closeWriter() throws IOException, InterruptedException {
        RecordWriter<?, ?> open = writer;
        writer = null;
        if (open != null)
            open.close(task);
    }

    /**
     * A storer without files may commit in close(), so after a failure only one with files is
     * closed.
     */
    @Override
    void release() throws Exception {
        if (storer == null)
            return;
        UDFContext.setUdfContext(context);
        try {
            if (folder != null)
                closeWriter();
            if (committer != null)
                committer.abortTask(task);
            storer.cleanupOnFailure(location, job);
        } finally {
            if (folder != null)
                remove(folder.getParentFile(), true);
        }
    }

    /** Removes all, or else what Hadoop has added: its checksums and its own mark of success. */
    private static void remove(File file, boolean all) {
        File[] inside = java.nio.file.Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
        for (int i = 0; inside != null && i < inside.length; i++)
            remove(inside[i], all);
        if (all || file.getName().matches("_SUCCESS|\\..*\\.crc"))
            file.delete();
    }
}
