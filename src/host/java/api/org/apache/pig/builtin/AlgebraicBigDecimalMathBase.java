package org.apache.pig.builtin;

import java.io.IOException;
import java.math.BigDecimal;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;

/** Aggregates that give a BigDecimal. */
public abstract class AlgebraicBigDecimalMathBase extends AlgebraicMathBase<BigDecimal> {
    public abstract static class Intermediate extends AlgebraicMathBase.Intermediate {
        public Intermediate() {
            super(DataType.BIGDECIMAL);
        }
    }

    public abstract static class Final extends AlgebraicMathBase.Final<BigDecimal> {
        @Override
        public BigDecimal exec(Tuple input) throws IOException {
            return (BigDecimal) fold(null, input, getOp(), DataType.BIGDECIMAL);
        }
    }

    @Override
    public BigDecimal exec(Tuple input) throws IOException {
        return (BigDecimal) fold(null, input);
    }

    @Override
    public BigDecimal getValue() {
        return (BigDecimal) total;
    }
}
