package org.apache.pig.builtin;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** Text in small letters. */
public class LOWER extends EvalFunc<String> {
    @Override
    public String exec(Tuple input) throws IOException {
        return Builtins.attempt(this, input, text -> text.toLowerCase(Locale.ROOT));
    }

    @Override
    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return Builtins.overloads(this, "chararray");
    }
}
