package org.apache.pig.data;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import org.apache.pig.impl.util.BagFormat;

/** A bag in the heap, which spills when it has grown to an eighth of that. All but adding and clearing goes through size() and iterator(). */
@SuppressWarnings("serial")
public abstract class DefaultAbstractBag implements DataBag {
    private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 8;

    protected Collection<Tuple> mContents;
    SpilledTuples spilled; /* Null until then. They come before mContents. */
    private long bytes;    /* Of the tuples that have been added since. */

    @Override
    public long size() {
        return spilledCount() + mContents.size();
    }

    private long spilledCount() {
        return spilled == null ? 0 : spilled.count;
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
        if (!(mContents instanceof RandomAccess) && spilled == null)
            return mContents.iterator();
        return new Iterator<Tuple>() {
            private long next;
            private SpilledTuples.Reader reader;
            private Iterator<Tuple> rest; /* Of contents that cannot be read by index. */

            @Override
            public boolean hasNext() {
                return next < spilledCount() + mContents.size();
            }

            @Override
            public Tuple next() {
                if (!hasNext())
                    return null;
                long index = next++ - spilledCount();
                if (index >= 0 && mContents instanceof RandomAccess)
                    return ((List<Tuple>) mContents).get((int) index);
                if (index >= 0)
                    return (rest == null ? rest = mContents.iterator() : rest).next();
                reader = reader == null ? spilled.reader() : reader;
                while (reader.passed < next - 1)
                    reader.next();
                return reader.next();
            }
        };
    }

    @Override
    public void add(Tuple tuple) {
        if (bytes > MOST_BYTES)
            spill();
        if (mContents.add(tuple))
            bytes += SizeUtil.getPigObjMemSize(tuple);
    }

    @Override
    public void addAll(DataBag bag) {
        addAll((Iterable<Tuple>) bag);
    }

    public void addAll(Collection<Tuple> tuples) {
        addAll((Iterable<Tuple>) tuples);
    }

    public void addAll(Iterable<Tuple> tuples) {
        if (tuples == this) {
            DefaultDataBag copy = new DefaultDataBag();
            copy.addAll(tuples);
            tuples = copy;
        }
        for (Tuple tuple : tuples)
            add(tuple);
    }

    @Override
    public void clear() {
        mContents.clear();
        bytes = 0;
        try {
            if (spilled != null)
                spilled.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        spilled = null;
    }

    @Override
    public void markStale(boolean stale) {}

    /** The contents, in the order in which they go to disk; or null if they must stay. */
    Collection<Tuple> asRun() {
        return mContents;
    }

    /** Returns the number of tuples that went to disk. */
    @Override
    public long spill() {
        bytes = 0;
        Collection<Tuple> run = asRun();
        if (run == null || run.isEmpty())
            return 0;
        try {
            spilled = spilled == null ? new SpilledTuples() : spilled;
            spilled.add(run);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot spill a bag: " + e.getMessage(), e);
        }
        long count = run.size();
        mContents.clear();
        return count;
    }

    @Override
    public long getMemorySize() {
        if (mContents == null || mContents.isEmpty())
            return 64;
        return 64 + Math.max(bytes, mContents.size() * SizeUtil.getPigObjMemSize(mContents.iterator().next()));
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
