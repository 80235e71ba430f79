package org.apache.pig.impl.util;

import java.util.Map;
import java.util.StringJoiner;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;

/** Writes values as DUMP does. */
public class TupleFormat {
    public static String format(Tuple tuple) {
        return text(tuple);
    }

    /** Trotter's own: the text of any value. Null is empty. */
    public static String text(Object value) {
        StringJoiner out;
        if (value instanceof Tuple || value instanceof DataBag) {
            out = value instanceof Tuple ? new StringJoiner(",", "(", ")")
                                         : new StringJoiner(",", "{", "}");
            for (Object item : (Iterable<?>) value)
                out.add(text(item));
        } else if (value instanceof Map) {
            out = new StringJoiner(",", "[", "]");
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet())
                out.add(entry.getKey() + "#" + text(entry.getValue()));
        } else {
            return value == null ? "" : value.toString();
        }
        return out.toString();
    }
}
