package org.apache.pig.builtin;

import java.io.IOException;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;

/** Aggregates that give a Integer. */
public abstract class AlgebraicIntMathBase extends AlgebraicMathBase<Integer> {
    public abstract static class Intermediate extends AlgebraicMathBase.Intermediate {
        public Intermediate() {
            super(DataType.INTEGER);
        }
    }

    public abstract static class Final extends AlgebraicMathBase.Final<Integer> {
        @Override
        public Integer exec(Tuple input) throws IOException {
            return (Integer) fold(null, input, getOp(), DataType.INTEGER);
        }
    }

    @Override
    public Integer exec(Tuple input) throws IOException {
        return (Integer) fold(null, input);
    }

    @Override
    public Integer getValue() {
        return (Integer) total;
    }
}
