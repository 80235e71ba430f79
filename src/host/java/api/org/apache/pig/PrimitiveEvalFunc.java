package org.apache.pig;

import java.io.IOException;
import org.apache.pig.data.Tuple;

/** A function of one argument. Null gives null. */
public abstract class PrimitiveEvalFunc<IN, OUT> extends TypedOutputEvalFunc<OUT> {
    protected Class<IN> inTypeClass;

    @SuppressWarnings("unchecked")
    public PrimitiveEvalFunc() {
        inTypeClass = (Class<IN>) getTypeArguments(PrimitiveEvalFunc.class, getClass()).get(0);
    }

    @SuppressWarnings({"rawtypes", "unchecked"})
    public PrimitiveEvalFunc(Class in, Class out) {
        inTypeClass = in;
        outTypeClass = out;
    }

    public Class<IN> getInputTypeClass() {
        return inTypeClass;
    }

    @Override
    @SuppressWarnings("unchecked")
    public OUT exec(Tuple input) throws IOException {
        verifyInput(input, 1);
        return input.isNull(0) ? null : exec((IN) input.get(0));
    }

    public abstract OUT exec(IN input) throws IOException;
}
