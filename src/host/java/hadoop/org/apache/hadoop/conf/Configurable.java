package org.apache.hadoop.conf;

/** Something that is given the job's settings. */
public interface Configurable {
    void setConf(Configuration conf);

    Configuration getConf();
}
