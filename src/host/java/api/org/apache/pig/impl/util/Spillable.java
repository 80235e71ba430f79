package org.apache.pig.impl.util;

/** Something that may move its contents to disk. */
public interface Spillable {
    long spill();
    long getMemorySize();
}
