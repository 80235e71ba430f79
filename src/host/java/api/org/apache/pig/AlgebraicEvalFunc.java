package org.apache.pig;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DefaultDataBag;
import org.apache.pig.data.SingleTupleBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.PigContext;

/** Derives exec and the Accumulator methods from the three algebraic steps. */
public abstract class AlgebraicEvalFunc<T> extends AccumulatorEvalFunc<T> implements Algebraic {
    private final String[] arguments;
    private EvalFunc<Tuple> initial;
    private EvalFunc<Tuple> intermediate;
    private EvalFunc<T> last;
    private DataBag partials = new DefaultDataBag();

    public AlgebraicEvalFunc(String... arguments) {
        this.arguments = arguments;
    }

    @SuppressWarnings("unchecked")
    private <R> EvalFunc<R> step(String name) {
        FuncSpec spec = new FuncSpec(name);
        if (spec.getCtorArgs() == null)
            spec.setCtorArgs(arguments);
        EvalFunc<R> step = (EvalFunc<R>) PigContext.instantiateFuncFromSpec(spec);
        step.setReporter(reporter);
        step.setPigLogger(pigLogger);
        return step;
    }

    @Override
    public void accumulate(Tuple input) throws IOException {
        if (initial == null) {
            initial = step(getInitial());
            intermediate = step(getIntermed());
        }
        TupleFactory tuples = TupleFactory.getInstance();
        for (Tuple row : (DataBag) input.get(0)) {
            /* The first step gets the other arguments too, as it does from a combiner. */
            Tuple step = tuples.newTuple(input.getAll());
            step.set(0, new SingleTupleBag(row));
            partials.add(initial.exec(step));
        }
        Tuple combined = intermediate.exec(tuples.newTuple(partials));
        cleanup();
        partials.add(combined);
    }

    @Override
    public T getValue() {
        if (last == null)
            last = step(getFinal());
        try {
            return last.exec(TupleFactory.getInstance().newTuple(partials));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void cleanup() {
        partials = new DefaultDataBag();
    }
}
