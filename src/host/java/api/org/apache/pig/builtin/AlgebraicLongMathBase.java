package org.apache.pig.builtin;

import java.io.IOException;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;

/** Aggregates that give a Long. */
public abstract class AlgebraicLongMathBase extends AlgebraicMathBase<Long> {
    public abstract static class Intermediate extends AlgebraicMathBase.Intermediate {
        public Intermediate() {
            super(DataType.LONG);
        }
    }

    public abstract static class Final extends AlgebraicMathBase.Final<Long> {
        @Override
        public Long exec(Tuple input) throws IOException {
            return (Long) fold(null, input, getOp(), DataType.LONG);
        }
    }

    @Override
    public Long exec(Tuple input) throws IOException {
        return (Long) fold(null, input);
    }

    @Override
    public Long getValue() {
        return (Long) total;
    }
}
