package trotter.bridge;

import java.io.IOException;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/**
 * The three stages of an Algebraic function. An item is a tuple of its bag, or a bag that holds one
 * partial result.
 */
final class Stages {
    private static final int MOST_PARTIALS = 4096;

    private final EvalFunc<?> whole;
    private final EvalFunc<?> initial;
    private final EvalFunc<?> intermediate;
    private final EvalFunc<?> last;
    private final Output encoder = new Output((String) null);

    Stages(Algebraic function, Instance instance) throws IOException, ReflectiveOperationException {
        whole = (EvalFunc<?>) function;
        initial = instance.make(function.getInitial());
        intermediate = instance.make(function.getIntermed());
        last = instance.make(function.getFinal());
    }

    private static DataBag bagOf(Object tuple) {
        DataBag bag = BagFactory.getInstance().newDefaultBag();
        bag.add((Tuple) tuple);
        return bag;
    }

    private static Object run(EvalFunc<?> stage, Object bag) throws IOException {
        Tuple arguments = TupleFactory.getInstance().newTuple(bag);
        return stage.exec(((Connection) Thread.currentThread()).arguments = arguments);
    }

    private DataBag partials(Iterable<?> items) throws IOException {
        DataBag partials = BagFactory.getInstance().newDefaultBag();
        for (Object item : items) {
            if (partials.size() == MOST_PARTIALS)
                partials = bagOf(run(intermediate, partials));
            if (item instanceof DataBag)
                partials.addAll((DataBag) item);
            else
                partials.add((Tuple) run(initial, bagOf(item)));
        }
        return partials;
    }

    /** Returns one item, encoded. */
    byte[] combine(Iterable<?> items) throws IOException {
        encoder.value(bagOf(run(intermediate, partials(items))));
        return encoder.take();
    }

    /** Apache Pig never gives the stages an empty bag. */
    Object conclude(Iterable<?> items) throws IOException {
        DataBag partials = partials(items);
        return run(partials.size() == 0 ? whole : last, partials);
    }
}
