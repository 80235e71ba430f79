package org.apache.pig.tools.counters;

import org.apache.pig.tools.pigstats.PigStatusReporter;

/** Adds to counters. */
public class PigCounterHelper {
    public void incrCounter(String group, String name, long amount) {
        PigStatusReporter.getInstance().incrCounter(group, name, amount);
    }

    public void incrCounter(Enum<?> name, long amount) {
        PigStatusReporter.getInstance().incrCounter(name, amount);
    }
}
