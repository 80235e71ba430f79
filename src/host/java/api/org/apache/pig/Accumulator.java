package org.apache.pig;

import java.io.IOException;
import org.apache.pig.data.Tuple;

/** A function that takes its bags in pieces. cleanup() readies it for the next group. */
public interface Accumulator<T> {
    void accumulate(Tuple piece) throws IOException;
    T getValue();
    void cleanup();
}
