package org.apache.pig.builtin;

/** The least of a bag of bigdecimals. */
public class BigDecimalMin extends AlgebraicBigDecimalMathBase {
    public static class Intermediate extends AlgebraicBigDecimalMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public static class Final extends AlgebraicBigDecimalMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public BigDecimalMin() {
        setOp(KNOWN_OP.MIN);
    }
}
