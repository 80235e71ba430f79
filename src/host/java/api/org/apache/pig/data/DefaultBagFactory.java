package org.apache.pig.data;

import java.util.Comparator;
import java.util.List;
import java.util.Set;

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

    @Override
    public DataBag newDistinctBag(Set<Tuple> tuples) {
        return new DistinctDataBag(tuples);
    }

    @Override
    public DataBag newLimitedSortedBag(Comparator<Tuple> order, long limit) {
        return new LimitedSortedDataBag(order, limit);
    }
}
