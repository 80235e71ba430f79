package org.apache.pig.impl.util;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.io.Text;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** Delimited text, as PigStorage reads and writes it. */
public final class StorageUtil {
    private StorageUtil() {}

    public static byte parseFieldDel(String text) {
        if (text == null)
            throw new IllegalArgumentException("the delimiter is null");
        String bare = text.length() > 2 && text.startsWith("'") && text.endsWith("'")
                ? text.substring(1, text.length() - 1)
                : text;
        if (bare.length() == 1)
            return (byte) bare.charAt(0);
        if (bare.equals("\\t"))
            return '\t';
        if (bare.startsWith("\\x") || bare.startsWith("\\u"))
            return (byte) Integer.parseInt(bare.substring(2), bare.charAt(1) == 'x' ? 16 : 10);
        throw new IllegalArgumentException(
                "the delimiter must be a single character, not \"" + text + "\"");
    }

    public static void putField(OutputStream out, Object field) throws IOException {
        if (field != null)
            out.write(DataType.toBytes(field));
    }

    public static Tuple textToTuple(Text line, byte delimiter) {
        return bytesToTuple(line.getBytes(), 0, line.getLength(), delimiter);
    }

    public static Tuple bytesToTuple(byte[] bytes, int offset, int end, byte delimiter) {
        Tuple tuple = TupleFactory.getInstance().newTuple();
        int start = offset;
        for (int i = offset; i <= end; i++) {
            if (i == end || bytes[i] == delimiter) {
                tuple.append(i == start ? null : new DataByteArray(bytes, start, i));
                start = i + 1;
            }
        }
        return tuple;
    }
}
