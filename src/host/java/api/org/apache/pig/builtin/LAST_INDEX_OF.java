package org.apache.pig.builtin;

import java.io.IOException;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** Where one text last stands in another, or -1. */
public class LAST_INDEX_OF extends EvalFunc<Integer> {
    @Override
    public Integer exec(Tuple input) throws IOException {
        return Builtins.attempt(this, input, text -> text.lastIndexOf((String) input.get(1)));
    }

    @Override
    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return Builtins.overloads(this, "chararray, chararray");
    }
}
