package trotter.bridge;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/**
 * One call in a script: a Spec, the call's number, its arguments' fields, whether those are unknown, and
 * the task that an instance is for.
 */
final class Site {
    /** The signatures, under which functions keep their notes, of the calls that have been checked. */
    private static final Map<String, String> SIGNATURES = new ConcurrentHashMap<>();

    final Spec spec;
    final int task;
    private final Tuple fields;
    private final boolean ragged;
    private final String key;

    Site(Input input) throws IOException {
        spec = new Spec(input);
        Object number = input.value();
        fields = (Tuple) input.value();
        ragged = (Boolean) input.value();
        task = (Integer) input.value();
        key = number + " " + spec + fields.getAll();
    }

    /** A new one each time, as functions change what they are given. */
    private Schema inputSchema() throws IOException {
        return ragged || fields.size() == 3 ? null : Schemas.members(fields);
    }

    <T extends EvalFunc<?>> T introduce(T function) throws IOException {
        function.setUDFContextSignature(SIGNATURES.get(key));
        function.setInputSchema(inputSchema());
        return function;
    }

    /** Does what Apache Pig does while it reads a script, and returns the result's field. */
    FieldSchema check() throws IOException, ReflectiveOperationException {
        synchronized (SIGNATURES) {
            SIGNATURES.putIfAbsent(key, "call-" + SIGNATURES.size());
            spec.enter(false);
            EvalFunc<?> function = introduce(spec.function());
            Schema schema = function.outputSchema(inputSchema());
            if (schema == null)
                return new FieldSchema(null, DataType.findType(function.getReturnType()));
            FieldSchema field = schema.size() == 1 ? schema.getField(0)
                                                   : new FieldSchema(null, schema, DataType.TUPLE);
            /* Many that pick one tuple of a bag declare the bag. Apache Pig goes by the value. */
            if (field != null && field.type == DataType.BAG && function.getReturnType() == Tuple.class)
                return new FieldSchema(field.alias, Schemas.tupleOf(field).schema, DataType.TUPLE);
            return field;
        }
    }

    /** A cluster's task, or a JVM that has replaced another, has not seen the script checked. */
    void checkOnce() throws IOException, ReflectiveOperationException {
        synchronized (SIGNATURES) {
            if (!SIGNATURES.containsKey(key))
                check();
        }
    }
}
