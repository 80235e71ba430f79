package trotter.bridge;

import java.util.Map;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;

/** A value's start, for a message. */
final class Excerpt {
    private static final int LONGEST = 200;

    private Excerpt() {}

    static String of(Tuple tuple) {
        StringBuilder out = new StringBuilder();
        add(out, tuple);
        return out.length() > LONGEST ? out.substring(0, LONGEST) + "..." : out.toString();
    }

    private static void add(StringBuilder out, Object value) {
        if (value instanceof LargeBag)
            out.append("{a bag of ").append(((DataBag) value).size()).append(" tuples}");
        else if (value instanceof DataBag)
            addAll(out, '{', (DataBag) value, '}');
        else if (value instanceof Tuple)
            addAll(out, '(', ((Tuple) value).getAll(), ')');
        else if (value instanceof Map)
            addAll(out, '[', ((Map<?, ?>) value).keySet(), ']');
        else if (value != null)
            out.append(value);
    }

    private static void addAll(StringBuilder out, char open, Iterable<?> members, char close) {
        out.append(open);
        String joint = "";
        for (Object member : members) {
            if (out.length() > LONGEST)
                break;
            add(out.append(joint), member);
            joint = ",";
        }
        out.append(close);
    }
}
