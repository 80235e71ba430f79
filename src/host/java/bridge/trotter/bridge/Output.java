package trotter.bridge;

import java.io.FileOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Map;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;

/**
 * Writes values in the row encoding. Only whole messages are sent, so a failure or a fetch can come
 * in the middle of making one. The start of a long one waits in a nameless file.
 */
final class Output {
    private static final int USUAL_SIZE = 1 << 16;
    private static final int LARGEST_HELD = 1 << 20;
    private static final int DEEPEST = 100;

    private final FileOutputStream pipe;
    private byte[] bytes = new byte[USUAL_SIZE];
    private int length;
    private int whole; /* The length at the last message's end. */
    private FileChannel overflow; /* Null, or what comes before `bytes`, */
    private long overflowed;      /* and its length. */

    /** With no path, it only gathers bytes. */
    Output(String path) throws IOException {
        pipe = path == null ? null : new FileOutputStream(path);
    }

    private Output(FileOutputStream pipe) {
        this.pipe = pipe;
    }

    /** For messages that overtake the one in hand. */
    Output aside() {
        return new Output(pipe);
    }

    void close() throws IOException {
        pipe.close();
    }

    byte[] take() {
        byte[] taken = Arrays.copyOf(bytes, length);
        length = 0;
        return taken;
    }

    void beginAnswer(Object value) {
        head(Code.NULL, 0);
        value(value);
    }

    void endAnswer() {
        whole = length;
        if (length >= USUAL_SIZE / 2 || overflow != null)
            flush();
    }

    /** Takes the place of an unfinished message. */
    void failure(Failure failure) {
        length = whole;
        dropOverflow();
        head(Code.TUPLE, 3);
        value(failure.getMessage());
        value(failure.detail);
        value(failure.hint);
    }

    void flush() {
        try {
            for (long sent = 0; sent < overflowed;)
                sent += overflow.transferTo(sent, overflowed - sent, pipe.getChannel());
            pipe.write(bytes, 0, length);
        } catch (IOException e) {
            throw new Connection.Closed();
        } finally {
            dropOverflow();
        }
        whole = length = 0;
        if (bytes.length > 16 * USUAL_SIZE)
            bytes = new byte[USUAL_SIZE];
    }

    private void writeOverflow(byte[] content, int count, long offset) {
        try {
            if (overflow == null)
                overflow = FileChannel.open(Files.createTempFile("trotter-result-", ""), StandardOpenOption.READ,
                                            StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
            for (ByteBuffer rest = ByteBuffer.wrap(content, 0, count); rest.hasRemaining();)
                offset += overflow.write(rest, offset);
        } catch (IOException e) {
            throw new Failure("cannot spill the bag that it returned: " + e.getMessage());
        }
    }

    private void dropOverflow() {
        try {
            if (overflow != null)
                overflow.close();
        } catch (IOException e) {
            /* Nothing in it is needed any more. */
        }
        overflow = null;
        overflowed = 0;
    }

    private void reserve(int more) {
        if (bytes.length - length < more)
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(length, more), 2 * length));
    }

    void head(int code, long number) {
        reserve(9);
        int size = (71 - Long.numberOfLeadingZeros(number)) >> 3;
        byte[] out = bytes;
        int at = length;
        out[at++] = (byte) (code << 4 | size);
        for (; number != 0; number >>>= 8)
            out[at++] = (byte) number;
        length = at;
    }

    void signed(int code, long number) {
        head(code, number << 1 ^ number >> 63);
    }

    private void text(int code, byte[] text) {
        head(code, text.length);
        reserve(text.length);
        System.arraycopy(text, 0, bytes, length, text.length);
        length += text.length;
    }

    void value(Object value) {
        value(value, 0);
    }

    private void value(Object value, int depth) {
        if (value == null)
            head(Code.NULL, 0);
        else if (value instanceof String)
            text(Code.CHARARRAY, ((String) value).getBytes(StandardCharsets.UTF_8));
        else if (value instanceof Long)
            signed(Code.LONG, (Long) value);
        else if (value instanceof Integer)
            signed(Code.INT, (Integer) value);
        else if (value instanceof Double)
            signed(Code.DOUBLE, Double.doubleToLongBits((Double) value));
        else if (value instanceof Boolean)
            signed(Code.BOOLEAN, (Boolean) value ? 1 : 0);
        else if (value instanceof Float)
            signed(Code.FLOAT, Double.doubleToLongBits((Float) value));
        else if (value instanceof DataByteArray)
            bytearray(((DataByteArray) value).get());
        else if (depth < DEEPEST)
            rareValue(value, depth + 1);
        else
            throw new Failure("it returned values nested more than " + DEEPEST + " deep");
    }

    private void bytearray(byte[] content) {
        if (content == null)
            head(Code.NULL, 0);
        else
            text(Code.BYTEARRAY, content);
    }

    private void rareValue(Object value, int depth) {
        if (value instanceof Tuple) {
            Object[] fields = ((Tuple) value).getAll().toArray();
            head(Code.TUPLE, fields.length);
            for (Object field : fields)
                value(field, depth);
        } else if (value instanceof DataBag) {
            bag((DataBag) value, depth);
        } else if (value instanceof Map) {
            Object[] entries = ((Map<?, ?>) value).entrySet().toArray();
            head(Code.MAP, 2L * entries.length);
            for (Object entry : entries) {
                value(String.valueOf(((Map.Entry<?, ?>) entry).getKey()));
                value(((Map.Entry<?, ?>) entry).getValue(), depth);
            }
        } else if (value instanceof BigInteger || value instanceof BigDecimal) {
            text(value instanceof BigInteger ? Code.BIGINTEGER : Code.BIGDECIMAL,
                 value.toString().getBytes(StandardCharsets.US_ASCII));
        } else if (value instanceof byte[]) {
            bytearray((byte[]) value);
        } else if (value instanceof Byte) {
            signed(Code.INT, (Byte) value);
        } else if (!Dates.write(value, this)) {
            throw new Failure("it returned a " + value.getClass().getName()
                              + ", which is no type of Pig Latin");
        }
    }

    /** A user's own bag may not know its size, so the tuples are counted as they are written. */
    private void bag(DataBag bag, int depth) {
        long place = overflowed + length + 1;
        head(Code.BAG, 1L << 24);
        int count = 0;
        for (Tuple tuple : bag) {
            value(tuple, depth);
            count++;
            if (length > LARGEST_HELD && pipe != null) {
                writeOverflow(bytes, length, overflowed);
                overflowed += length;
                whole = length = 0;
            }
        }
        byte[] size = {(byte) count, (byte) (count >> 8), (byte) (count >> 16), (byte) (count >> 24)};
        if (place < overflowed)
            writeOverflow(size, size.length, place);
        else
            System.arraycopy(size, 0, bytes, (int) (place - overflowed), size.length);
    }
}
