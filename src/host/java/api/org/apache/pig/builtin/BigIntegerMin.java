package org.apache.pig.builtin;

/** The least of a bag of bigintegers. */
public class BigIntegerMin extends AlgebraicBigIntegerMathBase {
    public static class Intermediate extends AlgebraicBigIntegerMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public static class Final extends AlgebraicBigIntegerMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public BigIntegerMin() {
        setOp(KNOWN_OP.MIN);
    }
}
