package org.apache.pig.data;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.pig.impl.util.BagFormat;

/** A bag in the heap. All but adding and clearing goes through size() and iterator(). */
@SuppressWarnings("serial")
public abstract class DefaultAbstractBag implements DataBag {
    protected Collection<Tuple> mContents;

    @Override
    public long size() {
        return mContents.size();
    }

    @Override
    public boolean isSorted() {
        return false;
    }

    @Override
    public boolean isDistinct() {
        return false;
    }

    /** Tuples that are added during the walk are part of it. */
    @Override
    public Iterator<Tuple> iterator() {
        if (!(mContents instanceof ArrayList))
            return mContents.iterator();
        List<Tuple> list = (List<Tuple>) mContents;
        return new Iterator<Tuple>() {
            private int next;

            @Override
            public boolean hasNext() {
                return next < list.size();
            }
            @Override
            public Tuple next() {
                return hasNext() ? list.get(next++) : null;
            }
        };
    }

    @Override
    public void add(Tuple tuple) {
        mContents.add(tuple);
    }

    @Override
    public void addAll(DataBag bag) {
        addAll((Iterable<Tuple>) bag);
    }

    public void addAll(Collection<Tuple> tuples) {
        addAll((Iterable<Tuple>) tuples);
    }

    public void addAll(Iterable<Tuple> tuples) {
        for (Tuple tuple : tuples == this ? new ArrayList<>(mContents) : tuples)
            add(tuple);
    }

    @Override
    public void clear() {
        mContents.clear();
    }

    @Override
    public void markStale(boolean stale) {}

    /** Returns 0, the number of tuples that went to disk. */
    @Override
    public long spill() {
        return 0;
    }

    @Override
    public long getMemorySize() {
        Tuple sample = size() == 0 ? null : iterator().next();
        return 64 + size() * SizeUtil.getPigObjMemSize(sample);
    }

    protected void reportProgress() {}

    /** Bags are ordered by size, then by their sorted tuples. */
    @Override
    public int compareTo(Object other) {
        if (!(other instanceof DataBag))
            return DataType.compare(this, other);
        DataBag that = (DataBag) other;
        if (size() != that.size())
            return Long.compare(size(), that.size());
        Iterator<Tuple> theirs = sorted(that).iterator();
        for (Tuple tuple : sorted(this)) {
            int order = DataType.compare(tuple, theirs.next());
            if (order != 0)
                return order;
        }
        return 0;
    }

    private static DataBag sorted(DataBag bag) {
        DataBag copy = new SortedDataBag(null);
        copy.addAll(bag);
        return copy;
    }

    @Override
    public boolean equals(Object other) {
        return compareTo(other) == 0;
    }

    @Override
    public int hashCode() {
        int hash = 0;
        for (Tuple tuple : this)
            hash += Objects.hashCode(tuple);
        return hash;
    }

    @Override
    public String toString() {
        return BagFormat.format(this);
    }

    @Override
    public void write(DataOutput out) throws IOException {
        out.writeLong(size());
        for (Tuple tuple : this)
            DataReaderWriter.writeDatum(out, tuple);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
        for (long left = in.readLong(); left > 0; left--)
            add((Tuple) DataReaderWriter.readDatum(in));
    }
}
