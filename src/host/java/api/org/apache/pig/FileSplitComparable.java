package org.apache.pig;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.Objects;
import org.apache.hadoop.io.WritableComparable;

/** A place in a file. */
public class FileSplitComparable implements WritableComparable<FileSplitComparable>, Serializable {
    private static final long serialVersionUID = 1L;

    protected String filename;
    protected Long offset;

    public FileSplitComparable() {}

    public FileSplitComparable(String filename, long offset) {
        this.filename = filename;
        this.offset = offset;
    }

    @Override
    public int compareTo(FileSplitComparable other) {
        return filename.equals(other.filename) ? offset.compareTo(other.offset)
                                               : filename.compareTo(other.filename);
    }

    @Override
    public void write(DataOutput out) throws IOException {
        out.writeUTF(filename);
        out.writeLong(offset);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
        filename = in.readUTF();
        offset = in.readLong();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof FileSplitComparable && toString().equals(other.toString());
    }

    @Override
    public int hashCode() {
        return Objects.hash(filename, offset);
    }

    @Override
    public String toString() {
        return filename + " at " + offset;
    }
}
