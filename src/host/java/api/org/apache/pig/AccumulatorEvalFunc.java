package org.apache.pig;

import java.io.IOException;
import org.apache.pig.data.Tuple;

/** An Accumulator that takes a whole bag as one piece. */
public abstract class AccumulatorEvalFunc<T> extends EvalFunc<T> implements Accumulator<T> {
    @Override
    public T exec(Tuple input) throws IOException {
        accumulate(input);
        T value = getValue();
        cleanup();
        return value;
    }
}
