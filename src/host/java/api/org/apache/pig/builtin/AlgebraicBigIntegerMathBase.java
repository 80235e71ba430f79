package org.apache.pig.builtin;

import java.io.IOException;
import java.math.BigInteger;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;

/** Aggregates that give a BigInteger. */
public abstract class AlgebraicBigIntegerMathBase extends AlgebraicMathBase<BigInteger> {
    public abstract static class Intermediate extends AlgebraicMathBase.Intermediate {
        public Intermediate() {
            super(DataType.BIGINTEGER);
        }
    }

    public abstract static class Final extends AlgebraicMathBase.Final<BigInteger> {
        @Override
        public BigInteger exec(Tuple input) throws IOException {
            return (BigInteger) fold(null, input, getOp(), DataType.BIGINTEGER);
        }
    }

    @Override
    public BigInteger exec(Tuple input) throws IOException {
        return (BigInteger) fold(null, input);
    }

    @Override
    public BigInteger getValue() {
        return (BigInteger) total;
    }
}
