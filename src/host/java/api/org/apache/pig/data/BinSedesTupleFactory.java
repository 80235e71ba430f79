package org.apache.pig.data;

import java.util.ArrayList;
import java.util.List;

/** The factory that TupleFactory.getInstance() gives. */
@SuppressWarnings({"rawtypes", "unchecked"})
public class BinSedesTupleFactory extends TupleFactory {
    @Override
    public Tuple newTuple() {
        return new BinSedesTuple(new ArrayList<>());
    }

    @Override
    public Tuple newTuple(int size) {
        List<Object> fields = new ArrayList<>(size);
        for (int i = 0; i < size; i++)
            fields.add(null);
        return new BinSedesTuple(fields);
    }

    @Override
    public Tuple newTuple(List fields) {
        return new BinSedesTuple(new ArrayList<Object>(fields));
    }

    @Override
    public Tuple newTupleNoCopy(List fields) {
        return new BinSedesTuple(fields);
    }

    @Override
    public Tuple newTuple(Object field) {
        List<Object> fields = new ArrayList<>(1);
        fields.add(field);
        return new BinSedesTuple(fields);
    }

    @Override
    public Class<? extends Tuple> tupleClass() {
        return BinSedesTuple.class;
    }

    @Override
    public boolean isFixedSize() {
        return false;
    }
}
