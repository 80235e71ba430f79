package org.apache.pig.builtin;

/** The greatest of a bag of bigdecimals. */
public class BigDecimalMax extends AlgebraicBigDecimalMathBase {
    public static class Intermediate extends AlgebraicBigDecimalMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public static class Final extends AlgebraicBigDecimalMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public BigDecimalMax() {
        setOp(KNOWN_OP.MAX);
    }
}
