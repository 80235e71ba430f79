package org.apache.pig.data;

import java.util.Map;

/** Estimates how much heap a value takes. */
public class SizeUtil {
    public static long getPigObjMemSize(Object value) {
        if (value instanceof String)
            return 48 + 2L * ((String) value).length();
        if (value instanceof DataByteArray)
            return 40 + ((DataByteArray) value).size();
        if (value instanceof Tuple)
            return ((Tuple) value).getMemorySize();
        if (value instanceof DataBag)
            return ((DataBag) value).getMemorySize();
        if (!(value instanceof Map))
            return value == null ? 8 : 24;
        long size = 64;
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet())
            size += 40 + getPigObjMemSize(entry.getKey()) + getPigObjMemSize(entry.getValue());
        return size;
    }
}
