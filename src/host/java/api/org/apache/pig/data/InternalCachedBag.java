package org.apache.pig.data;

/** It spills like any DefaultDataBag, whatever share of the heap it is given. */
public class InternalCachedBag extends DefaultDataBag {
    private static final long serialVersionUID = 1L;

    public InternalCachedBag() {}

    public InternalCachedBag(int bags) {}

    public InternalCachedBag(int bags, float share) {}
}
