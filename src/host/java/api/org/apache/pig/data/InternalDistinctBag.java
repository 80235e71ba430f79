package org.apache.pig.data;

/** It spills like any DistinctDataBag, whatever share of the heap it is given. */
public class InternalDistinctBag extends DistinctDataBag {
    private static final long serialVersionUID = 1L;

    public InternalDistinctBag() {}

    public InternalDistinctBag(int bags) {}

    public InternalDistinctBag(int bags, float share) {}
}
