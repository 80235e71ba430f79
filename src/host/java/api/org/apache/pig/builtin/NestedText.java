package org.apache.pig.builtin;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.LoadCaster;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataType;
import org.apache.pig.data.DefaultDataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.util.CastUtils;

/** Reads the text of a tuple, a bag or a map. */
final class NestedText {
    private NestedText() {}

    /** Returns null, with a warning, if the text is not of that type. */
    static Object parse(LoadCaster caster, String text, byte type, ResourceFieldSchema field)
            throws IOException {
        if (text == null)
            return null;
        String brackets = type == DataType.TUPLE ? "()" : type == DataType.BAG ? "{}" : "[]";
        List<String> items = items(text.trim(), brackets);
        if (items == null)
            return CastUtils.discard(text);
        ResourceFieldSchema[] inner = field == null || field.getSchema() == null
                ? new ResourceFieldSchema[0]
                : field.getSchema().getFields();
        ResourceFieldSchema first = inner.length == 0 ? null : inner[0];
        if (type == DataType.TUPLE) {
            Tuple tuple = TupleFactory.getInstance().newTuple(
                    inner.length == 0 ? items.size() : inner.length);
            for (int i = 0; i < tuple.size() && i < items.size(); i++)
                tuple.set(i, value(caster, items.get(i), first == null ? null : inner[i]));
            return tuple;
        }
        if (type == DataType.BAG) {
            DataBag bag = new DefaultDataBag();
            for (String item : items) {
                Object tuple = parse(caster, item, DataType.TUPLE, first);
                if (tuple == null)
                    return null;
                bag.add((Tuple) tuple);
            }
            return bag;
        }
        Map<String, Object> map = new HashMap<>();
        for (String item : items) {
            int mark = item.indexOf('#');
            if (mark < 1)
                return CastUtils.discard(text);
            map.put(item.substring(0, mark), value(caster, item.substring(mark + 1), first));
        }
        return map;
    }

    private static Object value(LoadCaster caster, String text, ResourceFieldSchema field)
            throws IOException {
        return text.isEmpty() ? null
                              : CastUtils.convertToType(caster, DataType.toBytes(text), field,
                                      field == null ? DataType.BYTEARRAY : field.getType());
    }

    /**
     * Splits what lies between the brackets at its outermost commas. Null if they are not there.
     */
    private static List<String> items(String text, String brackets) {
        int end = text.length() - 1;
        if (end < 1 || text.charAt(0) != brackets.charAt(0)
                || text.charAt(end) != brackets.charAt(1))
            return null;
        List<String> items = new ArrayList<>();
        int start = 1;
        int depth = 0;
        for (int i = 1; i < end; i++) {
            char c = text.charAt(i);
            if ("({[".indexOf(c) >= 0) {
                depth++;
            } else if (")}]".indexOf(c) >= 0 && depth > 0) {
                depth--;
            } else if (c == ',' && depth == 0) {
                items.add(text.substring(start, i));
                start = i + 1;
            }
        }
        if (end > 1)
            items.add(text.substring(start, end));
        return items;
    }
}
