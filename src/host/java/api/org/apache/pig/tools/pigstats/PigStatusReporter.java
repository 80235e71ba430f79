package org.apache.pig.tools.pigstats;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.util.Progressable;

/** The counters of all functions in this process. Any thread may use it. */
public class PigStatusReporter extends StatusReporter implements Progressable {
    private static final PigStatusReporter INSTANCE = new PigStatusReporter();

    private final Map<List<String>, Total> totals = new LinkedHashMap<>();

    private PigStatusReporter() {}

    public static PigStatusReporter getInstance() {
        return INSTANCE;
    }

    /** Trotter's own: what each counter, as [group, name], has gained since the last call. */
    public synchronized Map<List<String>, Long> takeCounts() {
        Map<List<String>, Long> counts = new LinkedHashMap<>();
        for (Map.Entry<List<String>, Total> entry : totals.entrySet()) {
            Total total = entry.getValue();
            long gain = total.getValue() - total.taken;
            total.taken += gain;
            if (gain != 0)
                counts.put(entry.getKey(), gain);
        }
        return counts;
    }

    @Override
    public Counter getCounter(Enum<?> name) {
        return getCounter(name.getDeclaringClass().getName(), name.name());
    }

    @Override
    public synchronized Counter getCounter(String group, String name) {
        return totals.computeIfAbsent(Arrays.asList(group, name), key -> new Total(name));
    }

    public boolean incrCounter(Enum<?> name, long amount) {
        getCounter(name).increment(amount);
        return true;
    }

    public boolean incrCounter(String group, String name, long amount) {
        getCounter(group, name).increment(amount);
        return true;
    }

    public boolean incrWarnCounter(Enum<?> name, Object amount) {
        return incrCounter(name, (Long) amount);
    }

    public boolean incrWarnCounter(String group, String name, Object amount) {
        return incrCounter(group, name, (Long) amount);
    }

    @Override
    public void progress() {}

    @Override
    public void setStatus(String status) {}

    @Override
    public float getProgress() {
        return 0;
    }

    private static final class Total implements Counter {
        private final AtomicLong value = new AtomicLong();
        private final String name;
        private String displayName;
        private long taken;

        Total(String name) {
            this.name = name;
            displayName = name;
        }

        @Override
        public void setDisplayName(String text) {
            displayName = text;
        }

        @Override
        public String getName() {
            return name;
        }

        @Override
        public String getDisplayName() {
            return displayName;
        }

        @Override
        public long getValue() {
            return value.get();
        }

        @Override
        public void setValue(long amount) {
            value.set(amount);
        }

        @Override
        public void increment(long amount) {
            value.addAndGet(amount);
        }

        @Override
        public Counter getUnderlyingCounter() {
            return this;
        }

        @Override
        public void write(DataOutput out) throws IOException {
            out.writeLong(getValue());
        }

        @Override
        public void readFields(DataInput in) throws IOException {
            setValue(in.readLong());
        }
    }
}
