package trotter.bridge;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pig.Accumulator;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.IteratingAccumulatorEvalFunc;
import org.apache.pig.TerminatingAccumulator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigLogger;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigProgressable;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.util.UDFContext;

/** A function that is running. It serves one connection at a time, though not always the same. */
final class Instance implements PigLogger, PigProgressable {
    private static final Map<Long, Instance> OPEN = new ConcurrentHashMap<>();
    private static final AtomicLong NUMBERS = new AtomicLong();
    /** An Accumulator's piece is as long as Apache Pig's, unless its tuples are large. */
    private static final int PIECE_TUPLES = 20000;
    private static final long PIECE_BYTES = 8 << 20;

    final long number = NUMBERS.incrementAndGet();
    private final Site site;
    private final UDFContext context;
    private final List<EvalFunc<?>> made = new ArrayList<>();
    private final EvalFunc<?> function;
    private final Stages stages;
    private Connection connection;

    Instance(Site site, Connection connection) throws IOException, ReflectiveOperationException {
        this.site = site;
        this.connection = connection;
        site.checkOnce();
        context = site.spec.enter(true, site.task);
        function = make(site.spec.name);
        new Links(function.getCacheFiles(), function.getShipFiles()).require();
        stages = function instanceof Algebraic ? new Stages((Algebraic) function, this) : null;
        OPEN.put(number, this);
    }

    static Instance find(long number) {
        Instance instance = OPEN.get(number);
        if (instance == null)
            throw new Failure("its JVM has ended, or has run out of memory");
        return instance;
    }

    /** Any function may be the one that holds the memory. */
    static void dropIfHeapIsFull(Throwable thrown) {
        if (thrown instanceof OutOfMemoryError)
            OPEN.clear();
    }

    EvalFunc<?> make(String name) throws IOException, ReflectiveOperationException {
        EvalFunc<?> result = site.introduce(site.spec.function(name));
        result.setPigLogger(this);
        result.setReporter(this);
        made.add(result);
        return result;
    }

    synchronized void perform(String verb, Connection asking) throws IOException {
        connection = asking;
        UDFContext.setUdfContext(context);
        switch (verb) {
        case "call":
            callAll(connection.input.rows());
            break;
        case "combine":
            connection.answer(stages.combine(connection.input.list(Object.class)));
            break;
        case "final":
            connection.answer(stages.conclude(connection.input.list(Object.class)));
            break;
        default:
            OPEN.remove(number);
            for (EvalFunc<?> each : made)
                each.finish();
            connection.answer(null);
        }
    }

    private void callAll(List<Tuple> rows) throws IOException {
        boolean takesBags = stages != null || function instanceof Accumulator;
        Output output = connection.output;
        for (int i = 0, last = rows.size() - 1; i <= last; i++) {
            Tuple row = connection.arguments = rows.set(i, null);
            int bag = takesBags ? firstBag(row) : -1;
            boolean combines = bag == 0 && stages != null && row.size() == 1;
            boolean accumulates = bag >= 0 && !combines && function instanceof Accumulator
                                  && !(function instanceof IteratingAccumulatorEvalFunc);
            Object result = combines ? stages.conclude((DataBag) row.get(0))
                            : accumulates ? accumulate(row, bag) : function.exec(row);
            if (i == last)
                connection.sendCounters();
            output.beginAnswer(result);
            if (accumulates)
                ((Accumulator<?>) function).cleanup();
            output.endAnswer();
        }
    }

    private static int firstBag(Tuple row) throws IOException {
        for (int i = 0; i < row.size(); i++) {
            if (row.get(i) instanceof DataBag)
                return i;
        }
        return -1;
    }

    /** Only a sole bag is cut, as a function of several may need one of them whole. */
    private Object accumulate(Tuple row, int place) throws IOException {
        Accumulator<?> accumulator = (Accumulator<?>) function;
        boolean cuts = row.get(place) instanceof LargeBag;
        for (int i = place + 1; i < row.size(); i++)
            cuts &= !(row.get(i) instanceof DataBag);
        if (!cuts) {
            accumulator.accumulate(row);
            return accumulator.getValue();
        }
        Iterator<Tuple> tuples = ((DataBag) row.get(place)).iterator();
        while (tuples.hasNext() && !(accumulator instanceof TerminatingAccumulator
                                     && ((TerminatingAccumulator<?>) accumulator).isFinished())) {
            Tuple piece = TupleFactory.getInstance().newTuple(row.getAll());
            piece.set(place, nextPiece(tuples));
            accumulator.accumulate(piece);
        }
        return accumulator.getValue();
    }

    private DataBag nextPiece(Iterator<Tuple> tuples) {
        List<Tuple> piece = new ArrayList<>();
        long enough = connection.input.received + PIECE_BYTES;
        for (int i = 0; i < PIECE_TUPLES && connection.input.received < enough && tuples.hasNext(); i++)
            piece.add(tuples.next());
        return BagFactory.getInstance().newDefaultBag(piece);
    }

    @Override
    public void warn(Object source, String message, Enum<?> kind) {
        connection.warn(String.valueOf(kind), message);
    }

    @Override
    public void progress() {}

    @Override
    public void progress(String message) {}
}
