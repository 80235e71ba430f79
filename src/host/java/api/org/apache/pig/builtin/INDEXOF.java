package org.apache.pig.builtin;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** Where one text first stands in another, or -1. */
public class INDEXOF extends EvalFunc<Integer> {
    @Override
    public Integer exec(Tuple input) throws IOException {
        return Builtins.attempt(this, input,
                text
                -> text.indexOf(
                        (String) input.get(1), input.size() > 2 ? (Integer) input.get(2) : 0));
    }
}
