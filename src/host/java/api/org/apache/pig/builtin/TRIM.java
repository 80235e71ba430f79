package org.apache.pig.builtin;

import java.io.IOException;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** Text without the white space at its ends. */
public class TRIM extends EvalFunc<String> {
    @Override
    public String exec(Tuple input) throws IOException {
        return Builtins.attempt(this, input, text -> text.trim());
    }

    @Override
    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return Builtins.overloads(this, "chararray");
    }
}
