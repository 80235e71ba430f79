package trotter.bridge;

import java.io.IOException;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Opens a connection for each request on the first pair of pipes, and ends the JVM with them. */
public final class Server implements Runnable {
    private static final long STACK_SIZE = 8 << 20;
    private static final Set<Connection> OPEN = Collections.newSetFromMap(new ConcurrentHashMap<>());

    private final Input input;
    private final Output output;

    public Server(String requests, String replies) throws IOException {
        input = new Input("/proc/self/fd/" + requests, null);
        output = new Output("/proc/self/fd/" + replies);
    }

    static void forget(Connection connection) {
        OPEN.remove(connection);
    }

    @Override
    public void run() {
        /* Without this, commons-logging spends the start in a search for other loggers. */
        System.getProperties().putIfAbsent("org.apache.commons.logging.Log",
                                           "org.apache.commons.logging.impl.SimpleLog");
        /* Hadoop reports each step of a task, and warns that it has no native library. */
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.org.apache.hadoop", "error");
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                for (Connection connection : OPEN)
                    connection.reportExit();
            }
        });
        while (input.hasMore()) {
            try {
                Connection connection = new Connection(input.text(), input.text(), STACK_SIZE);
                OPEN.add(connection);
                connection.start();
                output.value(null);
            } catch (IOException | OutOfMemoryError e) {
                output.failure(Failure.of(e));
            }
            output.flush();
        }
        OPEN.clear();
        System.exit(0);
    }
}
