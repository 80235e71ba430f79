package org.apache.pig.builtin;

import java.io.IOException;
import java.util.Map;
import org.apache.pig.FilterFunc;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;

/** Whether a bag or a map holds nothing. */
public class IsEmpty extends FilterFunc {
    @Override
    public Boolean exec(Tuple input) throws IOException {
        Object value = input.get(0);
        if (value instanceof Map)
            return ((Map<?, ?>) value).isEmpty();
        if (!(value instanceof DataBag))
            throw new ExecException("IsEmpty takes a bag or a map, not a " + DataType.findTypeName(value), 2102);
        return ((DataBag) value).size() == 0;
    }
}
