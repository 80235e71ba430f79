package org.apache.pig.data;

import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Makes bags. */
public abstract class BagFactory {
    private static final class Shared {
        static final BagFactory INSTANCE = new DefaultBagFactory();
    }

    protected BagFactory() {}

    public static BagFactory getInstance() {
        return Shared.INSTANCE;
    }

    public static void resetSelf() {}

    public abstract DataBag newDefaultBag();
    public abstract DataBag newDefaultBag(List<Tuple> tuples);
    public abstract DataBag newSortedBag(Comparator<Tuple> order);
    public abstract DataBag newDistinctBag();
    public abstract DataBag newLimitedSortedBag(Comparator<Tuple> order, long limit);

    public DataBag newDistinctBag(Set<Tuple> tuples) {
        DataBag bag = newDistinctBag();
        tuples.forEach(bag::add);
        return bag;
    }

    protected void registerBag(DataBag bag) {}
}
