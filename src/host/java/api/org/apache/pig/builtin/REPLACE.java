package org.apache.pig.builtin;

import java.io.IOException;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** Text with each match of a pattern replaced. */
public class REPLACE extends EvalFunc<String> {
    @Override
    public String exec(Tuple input) throws IOException {
        return Builtins.attempt(
                this, input, text -> text.replaceAll((String) input.get(1), (String) input.get(2)));
    }

    @Override
    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return Builtins.overloads(this, "chararray, chararray, chararray");
    }
}
