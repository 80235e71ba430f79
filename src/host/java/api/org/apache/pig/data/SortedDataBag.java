package org.apache.pig.data;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/** A bag that is walked in order. */
public class SortedDataBag extends DefaultAbstractBag {
    private static final long serialVersionUID = 2L;

    private final transient Comparator<Tuple> order;
    private boolean inOrder;

    /** Null stands for the tuples' own order. */
    public SortedDataBag(Comparator<Tuple> order) {
        this.order = order;
        mContents = new ArrayList<>();
    }

    @Override
    public boolean isSorted() {
        return true;
    }

    @Override
    public void add(Tuple tuple) {
        super.add(tuple);
        inOrder = false;
    }

    @Override
    public Iterator<Tuple> iterator() {
        sort();
        if (spilled == null)
            return super.iterator();
        return spilled.merge(new ArrayList<>(mContents).iterator(), order == null ? DataType::compare : order);
    }

    @Override
    Collection<Tuple> asRun() {
        sort();
        return mContents;
    }

    void sort() {
        if (!inOrder)
            ((List<Tuple>) mContents).sort(order);
        inOrder = true;
    }
}
