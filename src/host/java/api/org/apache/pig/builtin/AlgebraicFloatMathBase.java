package org.apache.pig.builtin;

import java.io.IOException;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;

/** Aggregates that give a Float. */
public abstract class AlgebraicFloatMathBase extends AlgebraicMathBase<Float> {
    public abstract static class Intermediate extends AlgebraicMathBase.Intermediate {
        public Intermediate() {
            super(DataType.FLOAT);
        }
    }

    public abstract static class Final extends AlgebraicMathBase.Final<Float> {
        @Override
        public Float exec(Tuple input) throws IOException {
            return (Float) fold(null, input, getOp(), DataType.FLOAT);
        }
    }

    @Override
    public Float exec(Tuple input) throws IOException {
        return (Float) fold(null, input);
    }

    @Override
    public Float getValue() {
        return (Float) total;
    }
}
