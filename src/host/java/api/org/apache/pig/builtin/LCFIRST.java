package org.apache.pig.builtin;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** Text with a small first letter. */
public class LCFIRST extends EvalFunc<String> {
    @Override
    public String exec(Tuple input) throws IOException {
        return Builtins.attempt(this, input,
                text
                -> text.isEmpty() ? text
                                  : Character.toLowerCase(text.charAt(0)) + text.substring(1));
    }
}
