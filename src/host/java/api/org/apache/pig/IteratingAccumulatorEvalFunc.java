package org.apache.pig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DefaultDataBag;
import org.apache.pig.data.Tuple;

/**
 * A function that walks its bag once. Trotter gives it the whole bag, which need not fit in memory; only
 * other functions give it pieces.
 */
public abstract class IteratingAccumulatorEvalFunc<T> extends AccumulatorEvalFunc<T>
        implements TerminatingAccumulator<T> {
    private final DataBag pieces = new DefaultDataBag();

    public abstract T exec(Iterator<Tuple> rows) throws IOException;

    @Override
    public T exec(Tuple input) throws IOException {
        try {
            return exec(((DataBag) input.get(0)).iterator());
        } finally {
            cleanup();
        }
    }

    @Override
    public void accumulate(Tuple input) throws IOException {
        pieces.addAll((DataBag) input.get(0));
    }

    @Override
    public T getValue() {
        try {
            return exec(pieces.iterator());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void cleanup() {
        pieces.clear();
    }

    @Override
    public boolean isFinished() {
        return false;
    }
}
