package org.apache.pig.data;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.backend.executionengine.ExecException;

/** A tuple in a list. */
public class DefaultTuple extends AbstractTuple {
    private static final long serialVersionUID = 2L;

    protected List<Object> mFields;

    public DefaultTuple() {
        this(new ArrayList<>());
    }

    DefaultTuple(List<Object> fields) {
        mFields = fields;
    }

    @Override
    public int size() {
        return mFields.size();
    }

    @Override
    public Object get(int field) throws ExecException {
        return mFields.get(field);
    }

    @Override
    public List<Object> getAll() {
        return mFields;
    }

    @Override
    public void set(int field, Object value) throws ExecException {
        mFields.set(field, value);
    }

    @Override
    public void append(Object value) {
        mFields.add(value);
    }

    @Override
    public long getMemorySize() {
        long size = 64;
        for (Object value : mFields)
            size += SizeUtil.getPigObjMemSize(value);
        return size;
    }

    /** A shorter tuple comes first, whatever it holds. */
    @Override
    public int compareTo(Object other) {
        if (!(other instanceof Tuple))
            return DataType.compare(this, other);
        List<Object> fields = ((Tuple) other).getAll();
        int order = Integer.compare(mFields.size(), fields.size());
        for (int i = 0; order == 0 && i < fields.size(); i++)
            order = DataType.compare(mFields.get(i), fields.get(i));
        return order;
    }

    /** Apache Pig's value, as it decides the order in which functions walk their hash tables. */
    @Override
    public int hashCode() {
        int hash = 17;
        for (Object value : mFields) {
            if (value != null)
                hash = 31 * hash + value.hashCode();
        }
        return hash;
    }

    @Override
    public void write(DataOutput out) throws IOException {
        DataReaderWriter.writeDatum(out, this);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
        mFields = ((Tuple) DataReaderWriter.readDatum(in)).getAll();
    }
}
