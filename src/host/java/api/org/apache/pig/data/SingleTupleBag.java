package org.apache.pig.data;

import java.util.Collection;
import java.util.Collections;

/** A bag of one tuple. */
public class SingleTupleBag extends DefaultAbstractBag {
    private static final long serialVersionUID = 1L;

    public SingleTupleBag(Tuple tuple) {
        mContents = Collections.singletonList(tuple);
    }

    @Override
    Collection<Tuple> asRun() {
        return null;
    }
}
