package org.apache.pig.data;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** A bag that drops duplicates. Once it has spilled, it finds them by merging sorted runs. */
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

    @Override
    public long size() {
        if (spilled == null)
            return super.size();
        long size = 0;
        for (Iterator<Tuple> tuples = iterator(); tuples.hasNext(); tuples.next())
            size++;
        return size;
    }

    @Override
    Collection<Tuple> asRun() {
        List<Tuple> run = new ArrayList<>(mContents);
        run.sort(DataType::compare);
        return run;
    }

    @Override
    public Iterator<Tuple> iterator() {
        if (spilled == null)
            return mContents.iterator();
        Iterator<Tuple> all = spilled.merge(asRun().iterator(), DataType::compare);
        return new Iterator<Tuple>() {
            private boolean more = true;
            private Tuple ahead = all.next();

            @Override
            public boolean hasNext() {
                return more;
            }

            @Override
            public Tuple next() {
                Tuple given = ahead;
                more = false;
                while (!more && all.hasNext()) {
                    ahead = all.next();
                    more = DataType.compare(ahead, given) != 0;
                }
                return given;
            }
        };
    }
}
