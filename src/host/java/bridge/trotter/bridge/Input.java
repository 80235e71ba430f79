package trotter.bridge;

import java.io.FileInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** Reads values in the row encoding; see value/encode/row.h. */
final class Input {
    private static final TupleFactory TUPLES = TupleFactory.getInstance();
    private static final int USUAL_ROWS = 1024;

    private final FileInputStream pipe;
    private final Connection connection;
    private byte[] bytes = new byte[1 << 16];
    private ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    private int next;
    private int end;
    long received; /* Bytes, since the start. */

    Input(String path, Connection connection) throws IOException {
        pipe = new FileInputStream(path);
        this.connection = connection;
    }

    void close() throws IOException {
        pipe.close();
    }

    boolean hasMore() {
        return fill(1);
    }

    private boolean fill(int count) {
        if (end - next >= count)
            return true;
        byte[] room = count > bytes.length ? new byte[count] : bytes;
        System.arraycopy(bytes, next, room, 0, end - next);
        if (room != bytes)
            words = ByteBuffer.wrap(room).order(ByteOrder.LITTLE_ENDIAN);
        bytes = room;
        end -= next;
        next = 0;
        try {
            for (int got; end < count && (got = pipe.read(bytes, end, bytes.length - end)) > 0;) {
                end += got;
                received += got;
            }
        } catch (IOException e) {
            return false;
        }
        return end >= count;
    }

    /** Passes some bytes, and returns where they start. */
    private int take(int count) {
        if (end - next < count && !fill(count))
            throw new Connection.Closed();
        next += count;
        return next - count;
    }

    private long number(int size) {
        if (end - next < Long.BYTES)
            return lastNumber(size);
        long word = words.getLong(next);
        next += size;
        return size == Long.BYTES ? word : word & (1L << 8 * size) - 1;
    }

    /** Near the end of what has come, a whole word cannot be read. */
    private long lastNumber(int size) {
        int start = take(size);
        long number = 0;
        for (int i = size - 1; i >= 0; i--)
            number = number << 8 | bytes[start + i] & 0xFF;
        return number;
    }

    private int head() {
        int at = take(1);
        return bytes[at] & 0xFF;
    }

    private String string(int length) {
        int start = take(length);
        return new String(bytes, start, length, StandardCharsets.UTF_8);
    }

    String text() {
        return (String) value();
    }

    /** The values up to a null. */
    <T> List<T> list(Class<T> type) {
        List<T> values = new ArrayList<>();
        for (Object value; (value = value()) != null;)
            values.add(type.cast(value));
        return values;
    }

    /** The tuples up to a null. It is apart from value(), so that that is compiled for their fields. */
    List<Tuple> rows() {
        List<Tuple> rows = new ArrayList<>(USUAL_ROWS);
        for (int head; (head = head()) != 0;)
            rows.add(tuple((int) number(head & 15)));
        return rows;
    }

    Object value() {
        int head = head();
        long number = number(head & 15);
        long signed = number >>> 1 ^ -(number & 1);
        switch (head >> 4) {
        case Code.NULL:
            return null;
        case Code.BOOLEAN:
            return signed != 0;
        case Code.INT:
            return (int) signed;
        case Code.LONG:
            return signed;
        case Code.FLOAT:
            return (float) Double.longBitsToDouble(signed);
        case Code.DOUBLE:
            return Double.longBitsToDouble(signed);
        case Code.CHARARRAY:
            return string((int) number);
        case Code.TUPLE:
            return tuple((int) number);
        case Code.DATETIME:
            return Dates.read(signed, (int) number(head() & 15));
        default:
            return rareValue(head >> 4, number);
        }
    }

    private Tuple tuple(int count) {
        List<Object> fields = new ArrayList<>(count);
        for (int i = 0; i < count; i++)
            fields.add(value());
        return TUPLES.newTupleNoCopy(fields);
    }

    private Object rareValue(int code, long number) {
        int count = (int) number;
        switch (code) {
        case Code.BYTEARRAY:
            int start = take(count);
            return new DataByteArray(bytes, start, start + count);
        case Code.BIGINTEGER:
            return new BigInteger(string(count));
        case Code.BIGDECIMAL:
            return new BigDecimal(string(count));
        case Code.MAP:
            Map<String, Object> map = new HashMap<>();
            for (int i = 0; i < count; i += 2)
                map.put(text(), value());
            return map;
        case Code.BAG:
            List<Tuple> tuples = new ArrayList<>(count);
            for (int i = 0; i < count; i++)
                tuples.add((Tuple) value());
            return BagFactory.getInstance().newDefaultBag(tuples);
        default:
            return connection.newLargeBag(number);
        }
    }
}
