package org.apache.pig.data;

import java.util.List;

/** Makes tuples. */
@SuppressWarnings("rawtypes")
public abstract class TupleFactory implements TupleMaker<Tuple> {
    private static final class Shared {
        static final TupleFactory INSTANCE = new BinSedesTupleFactory();
    }

    protected TupleFactory() {}

    public static TupleFactory getInstance() {
        return Shared.INSTANCE;
    }

    public static void resetSelf() {}

    @Override public abstract Tuple newTuple();
    @Override public abstract Tuple newTuple(int size);
    public abstract Tuple newTuple(List fields);
    public abstract Tuple newTupleNoCopy(List fields);
    public abstract Tuple newTuple(Object field);
    public abstract Class<? extends Tuple> tupleClass();
    public abstract boolean isFixedSize();
}
