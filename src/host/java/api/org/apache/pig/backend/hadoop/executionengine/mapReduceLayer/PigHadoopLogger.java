package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigLogger;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/** Takes the warnings of loaders and storers, and counts them by kind. */
public final class PigHadoopLogger implements PigLogger {
    private static final PigHadoopLogger INSTANCE = new PigHadoopLogger();

    private PigHadoopLogger() {}

    public static PigHadoopLogger getInstance() {
        return INSTANCE;
    }

    @Override
    public void warn(Object source, String message, Enum<?> kind) {
        PigStatusReporter.getInstance().incrCounter(kind, 1);
    }
}
