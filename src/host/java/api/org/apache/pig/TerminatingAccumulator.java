package org.apache.pig;

/** An Accumulator that may need no more pieces. */
public interface TerminatingAccumulator<T> extends Accumulator<T> {
    boolean isFinished();
}
