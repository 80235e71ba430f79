package trotter.bridge;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/**
 * Answers one of Trotter's threads. A request is a verb and its values, and is read whole before any
 * of it is done. A list ends with null; SPEC is what {@link Spec} reads, and CALL what {@link Site} does.
 *
 * <pre>
 * list     SPEC               the listing of overloads
 * schema   CALL               the result's field
 * open     CALL               the number of a new instance
 * call     instance, rows     a result for each row
 * combine  instance, items    a partial result of an Algebraic function, as an item
 * final    instance, items    its result
 * close    instance           null
 * </pre>
 *
 * In place of a new number may come the {@link Links} that it needs. {@link Storage} has the other verbs.
 */
final class Connection extends Thread {
    /** Trotter has hung up. It is an Error so that a function does not swallow it. */
    static final class Closed extends Error {
        private static final long serialVersionUID = 1L;
    }

    private static final int SAYS_FETCH = 1, SAYS_WARNING = 2, SAYS_COUNTER = 3;

    final Input input;
    final Output output;
    private final Output aside;
    /** These number the requests, and each request's large bags and their iterators. */
    private long request;
    private int bags;
    private int iterators;
    /** Given up when the heap is full, to make room for saying so. */
    private byte[] reserve = new byte[1 << 18];
    /** The arguments in hand, for a failure's detail. */
    Tuple arguments;

    Connection(String requests, String replies, long stackSize) throws IOException {
        super(null, null, "trotter", stackSize);
        setDaemon(true);
        input = new Input(requests, this);
        output = new Output(replies);
        aside = output.aside();
    }

    @Override
    public void run() {
        try {
            while (input.hasMore() && serve())
                continue;
        } catch (Closed e) {
            /* Nobody is left to tell. */
        } finally {
            Server.forget(this);
            try {
                input.close();
                output.close();
            } catch (IOException e) {
                /* Likewise. */
            }
        }
    }

    /** A failure is the connection's last word. */
    private boolean serve() {
        bags = iterators = 0;
        try {
            perform(input.text());
        } catch (Closed e) {
            throw e;
        } catch (Links.Needed needed) {
            answer(needed.getMessage());
        } catch (Throwable thrown) {
            reserve = null;
            Instance.dropIfHeapIsFull(thrown);
            Failure failure = Failure.of(thrown);
            if (arguments != null)
                failure.detail = "The arguments were " + Excerpt.of(arguments) + ". " + failure.detail;
            output.failure(failure);
        }
        request++;
        arguments = null;
        output.flush();
        return reserve != null;
    }

    private void perform(String verb) throws Exception {
        switch (verb) {
        case "list":
            answer(Overloads.list(new Spec(input)));
            break;
        case "schema":
            answer(Schemas.write(new Site(input).check()));
            break;
        case "open":
            answer(new Instance(new Site(input), this).number);
            break;
        case "call":
        case "combine":
        case "final":
        case "close":
            Instance.find((Long) input.value()).perform(verb, this);
            break;
        default:
            Storage.perform(verb, this);
        }
    }

    /** For a request's last answer, ahead of which the counters go. */
    void answer(Object value) {
        sendCounters();
        output.beginAnswer(value);
        output.endAnswer();
    }

    void sendCounters() {
        for (Map.Entry<List<String>, Long> count :
             PigStatusReporter.getInstance().takeCounts().entrySet()) {
            List<String> name = count.getKey();
            say(SAYS_COUNTER, " counted " + name.get(0) + "." + name.get(1), count.getValue());
        }
    }

    void warn(String kind, String message) {
        say(SAYS_WARNING, " warned of " + kind, message);
    }

    /** It overtakes the answers that wait in `output`, so Trotter reads it ahead of one of them. */
    private void say(int what, Object first, Object second) {
        synchronized (aside) {
            aside.value(what);
            aside.value(first);
            aside.value(second);
            aside.flush();
        }
    }

    /* ---- Bags that stay in Trotter ---- */

    DataBag newLargeBag(long size) {
        return new LargeBag(this, request, bags++, size);
    }

    /** The next tuples of a bag. `iterator` holds its number, or -1 before the first fetch. */
    List<Tuple> fetch(long ofRequest, int bag, int[] iterator) {
        if (ofRequest != request)
            throw new Failure("it read a large bag after the call that was given it had returned", "",
                              "Copy the tuples that the function keeps.");
        synchronized (aside) {
            if (iterator[0] < 0)
                iterator[0] = iterators++;
            say(SAYS_FETCH, bag, iterator[0]);
            return input.list(Tuple.class);
        }
    }

    /** Runs as the JVM shuts down. */
    void reportExit() {
        StackTraceElement[] stack = getStackTrace();
        for (StackTraceElement frame : stack) {
            if (frame.getClassName().equals("java.lang.Runtime")
                && frame.getMethodName().equals("exit")) {
                aside.failure(new Failure("it called System.exit", Failure.frames(stack),
                                          "Have it throw an exception instead."));
                aside.flush();
                return;
            }
        }
    }
}
