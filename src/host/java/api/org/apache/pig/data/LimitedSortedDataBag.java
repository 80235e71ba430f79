package org.apache.pig.data;

import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/** A sorted bag that keeps only its first tuples. */
public class LimitedSortedDataBag extends SortedDataBag {
    private static final long serialVersionUID = 1L;

    private final long limit;

    public LimitedSortedDataBag(Comparator<Tuple> order, long limit) {
        super(order);
        this.limit = limit;
    }

    @Override
    public void add(Tuple tuple) {
        super.add(tuple);
        if (mContents.size() / 2 > limit)
            trim();
    }

    private void trim() {
        sort();
        ((List<Tuple>) mContents).subList((int) size(), mContents.size()).clear();
    }

    @Override
    public long size() {
        return Math.min(super.size(), limit);
    }

    @Override
    public Iterator<Tuple> iterator() {
        trim();
        return super.iterator();
    }

    @Override
    Collection<Tuple> asRun() {
        return null;
    }
}
