package trotter.bridge;

import java.io.File;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.pig.LoadFunc;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.MRConfiguration;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/**
 * A LOAD or STORE that is running, and the requests about them. A PLACE is the location as the
 * script has it, and as Trotter has resolved it.
 *
 * <pre>
 * source   SPEC PLACE stored            the schema or null; whether the loader has its own caster
 * scan     SPEC PLACE stored columns    a number; the length of each split; null
 * read     number split most            rows; null; whether the split has more
 * sink     SPEC PLACE field             (it writes files, it overwrites, .pig_header's delimiter)
 * store    SPEC PLACE field folder      a number
 * write    number rows                  null
 * commit   number                       null
 * release  number                       null
 * </pre>
 */
abstract class Storage {
    private static final Map<Long, Storage> OPEN = new ConcurrentHashMap<>();
    private static final AtomicLong NUMBERS = new AtomicLong();

    final long number = NUMBERS.incrementAndGet();
    /** No two share one, so that each starts with no notes in the UDFContext. */
    final String signature = "storage-" + number;
    final Spec spec;
    final String written;
    private final String resolved;

    Storage(Input input) throws IOException {
        spec = new Spec(input);
        written = input.text();
        resolved = input.text();
    }

    static void perform(String verb, Connection connection) throws Exception {
        switch (verb) {
            case "source":
                new Load(connection.input).describe(connection);
                break;
            case "scan":
                keep(new Load(connection.input)).plan(connection);
                break;
            case "read":
                ((Load) find(connection)).read(connection);
                break;
            case "sink":
                new Store(connection.input).describe(connection);
                break;
            case "store":
                keep(new Store(connection.input)).begin(connection);
                break;
            case "write":
                ((Store) find(connection)).write(connection);
                break;
            case "commit":
                ((Store) find(connection)).commit();
                connection.answer(null);
                break;
            case "release":
                Storage storage = OPEN.remove(connection.input.value());
                if (storage != null)
                    storage.release();
                connection.answer(null);
                break;
            default:
                throw new IllegalArgumentException(verb);
        }
    }

    private static <T extends Storage> T keep(T storage) {
        OPEN.put(storage.number, storage);
        return storage;
    }

    private static Storage find(Connection connection) {
        Storage storage = OPEN.get(connection.input.value());
        if (storage == null)
            throw new Failure("its JVM has ended");
        return storage;
    }

    abstract void release() throws Exception;

    /**
     * Starts on Hadoop, which our thin types cannot stand in for here, and gives this thread a
     * context.
     */
    Job enter(boolean running) throws IOException, ClassNotFoundException {
        Spec.load("org.apache.hadoop.mapreduce.Job");
        spec.seekGaps(spec.name);
        Job job = Job.getInstance(spec.enter(true).getJobConf());
        job.getConfiguration().set("mapreduce.job.id", "job_local_0001");
        if (!running) {
            job.getConfiguration().unset(MRConfiguration.TASK_ID);
        }
        UDFContext.getUDFContext().addJobConf(job.getConfiguration());
        return job;
    }

    static TaskAttemptContext task(Job job, int index) {
        Configuration conf = job.getConfiguration();
        String id = String.format(Locale.ROOT, "attempt_local_0001_m_%06d_0", index);
        conf.set(MRConfiguration.TASK_ID, id);
        conf.setInt(MRConfiguration.TASK_PARTITION, index);
        return new TaskAttemptContextImpl(
                conf, TaskAttemptID.forName(id), PigStatusReporter.getInstance());
    }

    static Path workingFolder() {
        return new Path(new File("").getAbsolutePath());
    }

    /**
     * Trotter's path has been through --map-path, so it is used unless the class has its own way.
     */
    String choose(String absolute) throws IOException {
        return resolved != null
                        && absolute.equals(LoadFunc.getAbsolutePath(written, workingFolder()))
                ? resolved
                : absolute;
    }
}
