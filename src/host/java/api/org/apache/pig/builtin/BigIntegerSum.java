package org.apache.pig.builtin;

/** The sum of a bag of bigintegers. */
public class BigIntegerSum extends AlgebraicBigIntegerMathBase {
    public static class Intermediate extends AlgebraicBigIntegerMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.SUM;
        }
    }

    public static class Final extends AlgebraicBigIntegerMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.SUM;
        }
    }

    public BigIntegerSum() {
        setOp(KNOWN_OP.SUM);
    }
}
