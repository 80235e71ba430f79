package org.apache.pig.data;

import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A bytearray. Text is UTF-8. */
@SuppressWarnings("rawtypes")
public class DataByteArray implements Comparable, Serializable {
    private static final long serialVersionUID = 1L;

    private byte[] bytes;

    public DataByteArray() {}

    public DataByteArray(byte[] bytes) {
        this.bytes = bytes;
    }

    public DataByteArray(DataByteArray first, DataByteArray second) {
        append(first).append(second);
    }

    public DataByteArray(byte[] source, int start, int end) {
        bytes = Arrays.copyOfRange(source, start, end);
    }

    public DataByteArray(String text) {
        set(text);
    }

    public int size() {
        return bytes.length;
    }

    public byte[] get() {
        return bytes;
    }

    public void set(byte[] value) {
        bytes = value;
    }

    public void set(String text) {
        bytes = text.getBytes(StandardCharsets.UTF_8);
    }

    public DataByteArray append(DataByteArray more) {
        return more == null ? this : append(more.get());
    }

    public DataByteArray append(byte[] more) {
        return more == null ? this : append(more, 0, more.length);
    }

    public DataByteArray append(byte[] more, int start, int length) {
        int old = bytes == null ? 0 : bytes.length;
        bytes = old == 0 ? new byte[length] : Arrays.copyOf(bytes, old + length);
        System.arraycopy(more, start, bytes, old, length);
        return this;
    }

    public DataByteArray append(String text) {
        return append(text.getBytes(StandardCharsets.UTF_8));
    }

    @Override
    public String toString() {
        return bytes == null ? "" : new String(bytes, StandardCharsets.UTF_8);
    }

    @Override
    public int compareTo(Object other) {
        return other instanceof DataByteArray ? compare(bytes, ((DataByteArray) other).bytes)
                                              : DataType.compare(this, other);
    }

    public static int compare(byte[] a, byte[] b) {
        for (int i = 0; i < a.length && i < b.length; i++) {
            if (a[i] != b[i])
                return Integer.compare(a[i] & 0xff, b[i] & 0xff);
        }
        return Integer.compare(a.length, b.length);
    }

    @Override
    public boolean equals(Object other) {
        return compareTo(other) == 0;
    }

    @Override
    public int hashCode() {
        return hashCode(bytes);
    }

    public static int hashCode(byte[] bytes) {
        return Arrays.hashCode(bytes);
    }
}
