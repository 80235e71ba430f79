package org.apache.pig.data;

import java.util.HashSet;
import java.util.Set;

/** A bag that drops duplicates. */
public class DistinctDataBag extends DefaultAbstractBag {
    private static final long serialVersionUID = 2L;

    public DistinctDataBag() {
        this(new HashSet<>());
    }

    public DistinctDataBag(Set<Tuple> tuples) {
        mContents = tuples;
    }

    @Override
    public boolean isDistinct() {
        return true;
    }
}
