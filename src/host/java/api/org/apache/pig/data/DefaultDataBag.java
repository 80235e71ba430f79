package org.apache.pig.data;

import java.util.ArrayList;
import java.util.List;

/** A bag that keeps the order of adding. */
public class DefaultDataBag extends DefaultAbstractBag {
    private static final long serialVersionUID = 2L;

    public DefaultDataBag() {
        this(new ArrayList<>());
    }

    /** Shares the list. */
    public DefaultDataBag(List<Tuple> tuples) {
        mContents = tuples;
    }
}
