package org.apache.hadoop.mapreduce;

import org.apache.hadoop.io.Writable;

/** A named total. */
public interface Counter extends Writable {
    void setDisplayName(String name);
    String getName();
    String getDisplayName();
    long getValue();
    void setValue(long value);
    void increment(long amount);
    Counter getUnderlyingCounter();
}
