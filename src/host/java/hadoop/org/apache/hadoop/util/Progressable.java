package org.apache.hadoop.util;

/** Is told that work goes on. */
public interface Progressable {
    void progress();
}
