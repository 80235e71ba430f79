package org.apache.pig.data;

import java.util.Iterator;
import java.util.Objects;
import java.util.StringJoiner;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.impl.util.TupleFormat;

/** What follows from a tuple's get, getAll and compareTo. */
@SuppressWarnings({"serial", "overrides"})
public abstract class AbstractTuple implements Tuple {
    @Override
    public Iterator<Object> iterator() {
        return getAll().iterator();
    }

    @Override
    public String toString() {
        return TupleFormat.format(this);
    }

    @Override
    public String toDelimitedString(String delimiter) throws ExecException {
        StringJoiner out = new StringJoiner(delimiter);
        for (Object value : this)
            out.add(Objects.toString(value, ""));
        return out.toString();
    }

    @Override
    public byte getType(int field) throws ExecException {
        return DataType.findType(get(field));
    }

    @Override
    public boolean isNull(int field) throws ExecException {
        return get(field) == null;
    }

    @Override
    @SuppressWarnings("unchecked")
    public boolean equals(Object other) {
        return compareTo(other) == 0;
    }

    @Override
    public void reference(Tuple other) {
        throw new UnsupportedOperationException("Apache Pig has withdrawn Tuple.reference");
    }
}
