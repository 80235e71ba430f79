package org.apache.pig.builtin;

/** The sum of a bag of bigdecimals. */
public class BigDecimalSum extends AlgebraicBigDecimalMathBase {
    public static class Intermediate extends AlgebraicBigDecimalMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.SUM;
        }
    }

    public static class Final extends AlgebraicBigDecimalMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.SUM;
        }
    }

    public BigDecimalSum() {
        setOp(KNOWN_OP.SUM);
    }
}
