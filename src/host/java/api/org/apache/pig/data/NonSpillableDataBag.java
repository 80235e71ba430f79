package org.apache.pig.data;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** A bag that is known to be small. */
public class NonSpillableDataBag extends DefaultAbstractBag {
    private static final long serialVersionUID = 1L;

    public NonSpillableDataBag() {
        this(1);
    }

    public NonSpillableDataBag(int capacity) {
        this(new ArrayList<>(capacity));
    }

    public NonSpillableDataBag(List<Tuple> tuples) {
        mContents = tuples;
    }

    @Override
    Collection<Tuple> asRun() {
        return null;
    }
}
