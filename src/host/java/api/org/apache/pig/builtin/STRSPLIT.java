package org.apache.pig.builtin;

import java.io.IOException;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** The pieces of a text between the matches of a pattern. */
public class STRSPLIT extends EvalFunc<Tuple> {
    @Override
    public Tuple exec(Tuple input) throws IOException {
        return Builtins.attempt(this, input,
                text
                -> Builtins.tuple(
                        (Object[]) text.split(input.size() > 1 ? (String) input.get(1) : "\\s",
                                input.size() > 2 ? (Integer) input.get(2) : 0)));
    }

    @Override
    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return Builtins.overloads(
                this, "chararray", "chararray, chararray", "chararray, chararray, int");
    }
}
