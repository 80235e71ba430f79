package org.apache.pig.builtin;

import java.io.IOException;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** The part of a text between two positions. */
public class SUBSTRING extends EvalFunc<String> {
    @Override
    public String exec(Tuple input) throws IOException {
        return Builtins.attempt(this, input,
                text
                -> text.substring(
                        (Integer) input.get(1), Math.min(text.length(), (Integer) input.get(2))));
    }

    @Override
    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return Builtins.overloads(this, "chararray, int, int");
    }
}
