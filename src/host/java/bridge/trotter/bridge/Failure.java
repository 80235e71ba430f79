package trotter.bridge;

import java.lang.reflect.InvocationTargetException;

/** A failure in the three parts of Trotter's errors. Those that blame the user's code have a detail. */
final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int MOST_FRAMES = 6;
    private static final int MOST_CAUSES = 5;

    String detail;
    String hint;

    Failure(String message) {
        this(message, "", "");
    }

    Failure(String message, String detail, String hint) {
        super(message);
        this.detail = detail;
        this.hint = hint;
    }

    static Failure of(Throwable thrown) {
        while ((thrown instanceof InvocationTargetException
                || thrown instanceof ExceptionInInitializerError) && thrown.getCause() != null)
            thrown = thrown.getCause();
        if (thrown instanceof Failure)
            return (Failure) thrown;
        Failure failure = new Failure(firstLine(thrown.toString()), "", "");
        StringBuilder detail = new StringBuilder(frames(thrown.getStackTrace()));
        Throwable cause = thrown;
        for (int i = 0; i < MOST_CAUSES && cause != null; i++, cause = cause.getCause()) {
            if (i > 0)
                detail.append("\nCaused by ").append(firstLine(cause.toString()))
                    .append(". ").append(frames(cause.getStackTrace()));
            if (failure.hint.isEmpty())
                failure.hint = hintFor(cause);
        }
        failure.detail = detail.toString();
        return failure;
    }

    private static String firstLine(String text) {
        return text.replace('\n', ' ').trim();
    }

    /** The frames above the bridge's, which are the user's own and what those called. */
    static String frames(StackTraceElement[] stack) {
        StringBuilder out = new StringBuilder("It happened in Java");
        int shown = 0;
        for (StackTraceElement frame : stack) {
            String name = frame.getClassName();
            boolean isOurs = name.startsWith("trotter.bridge.") || name.startsWith("java.")
                             || name.startsWith("jdk.") || name.startsWith("sun.");
            if (!isOurs && shown++ < MOST_FRAMES)
                out.append("\n    at ").append(frame);
        }
        return out.append(shown == 0 ? "." : "").toString();
    }

    private static String hintFor(Throwable thrown) {
        if (thrown instanceof OutOfMemoryError)
            return "The JVM's heap is as large as --memory. Raise that, or have the function hold less.";
        String name = String.valueOf(thrown.getMessage()).replace('/', '.');
        if (!(thrown instanceof LinkageError || thrown instanceof ClassNotFoundException))
            return "";
        if (thrown instanceof UnsupportedClassVersionError)
            return "Set JAVA_HOME to a newer Java.";
        if (name.contains("org.apache.hadoop."))
            return "This needs Hadoop's client jars. Name them in HADOOP_CLASSPATH, as with "
                   + "HADOOP_CLASSPATH=$(hadoop classpath).";
        if (name.contains("org.apache.pig."))
            return "Trotter's version of Apache Pig's API lacks that class or method.";
        return "REGISTER the jar that holds it.";
    }
}
