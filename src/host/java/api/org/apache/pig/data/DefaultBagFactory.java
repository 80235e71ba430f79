package org.apache.pig.data;

import java.util.Comparator;
import java.util.List;

/** The factory that BagFactory.getInstance() gives. */
public class DefaultBagFactory extends BagFactory {
    @Override
    public DataBag newDefaultBag() {
        return new DefaultDataBag();
    }

    @Override
    public DataBag newDefaultBag(List<Tuple> tuples) {
        return new DefaultDataBag(tuples);
    }

    @Override
    public DataBag newSortedBag(Comparator<Tuple> order) {
        return new SortedDataBag(order);
    }

    @Override
    public DataBag newDistinctBag() {
        return new DistinctDataBag();
    }
}
