package org.apache.pig.data;

import java.util.Comparator;

/** It spills like any SortedDataBag, whatever share of the heap it is given. */
public class InternalSortedBag extends SortedDataBag {
    private static final long serialVersionUID = 1L;

    public InternalSortedBag() {
        super(null);
    }

    public InternalSortedBag(Comparator<Tuple> order) {
        super(order);
    }

    public InternalSortedBag(int bags, Comparator<Tuple> order) {
        super(order);
    }

    public InternalSortedBag(int bags, float share, Comparator<Tuple> order) {
        super(order);
    }
}
