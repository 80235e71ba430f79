package org.apache.pig;

import java.io.IOException;
import java.util.Iterator;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;

/** A function that walks its bag once. It is given the whole bag, which need not fit in memory. */
public abstract class IteratingAccumulatorEvalFunc<T> extends EvalFunc<T> {
    public abstract T exec(Iterator<Tuple> rows) throws IOException;

    @Override
    public T exec(Tuple input) throws IOException {
        return exec(((DataBag) input.get(0)).iterator());
    }
}
