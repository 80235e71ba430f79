package org.apache.pig.backend.hadoop.executionengine.physicalLayer;

/** Is told that a function is still at work. */
public interface PigProgressable {
    void progress();
    void progress(String message);
}
