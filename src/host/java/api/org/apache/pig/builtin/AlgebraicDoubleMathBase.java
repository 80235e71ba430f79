package org.apache.pig.builtin;

import java.io.IOException;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;

/** Aggregates that give a Double. */
public abstract class AlgebraicDoubleMathBase extends AlgebraicMathBase<Double> {
    public abstract static class Intermediate extends AlgebraicMathBase.Intermediate {
        public Intermediate() {
            super(DataType.DOUBLE);
        }
    }

    public abstract static class Final extends AlgebraicMathBase.Final<Double> {
        @Override
        public Double exec(Tuple input) throws IOException {
            return (Double) fold(null, input, getOp(), DataType.DOUBLE);
        }
    }

    @Override
    public Double exec(Tuple input) throws IOException {
        return (Double) fold(null, input);
    }

    @Override
    public Double getValue() {
        return (Double) total;
    }
}
