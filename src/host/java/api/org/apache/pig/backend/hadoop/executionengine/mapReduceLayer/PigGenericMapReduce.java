package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

import org.apache.hadoop.conf.Configuration;
import org.apache.pig.impl.util.UDFContext;

/** Another way to the job's settings, which functions take instead of UDFContext's. */
public class PigGenericMapReduce {
    public static ThreadLocal<Configuration> sJobConfInternal = new ThreadLocal<Configuration>() {
        @Override
        public Configuration get() {
            return UDFContext.getUDFContext().getJobConf();
        }
    };
}
