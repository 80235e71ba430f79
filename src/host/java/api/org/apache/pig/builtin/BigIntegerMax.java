package org.apache.pig.builtin;

/** The greatest of a bag of bigintegers. */
public class BigIntegerMax extends AlgebraicBigIntegerMathBase {
    public static class Intermediate extends AlgebraicBigIntegerMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public static class Final extends AlgebraicBigIntegerMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public BigIntegerMax() {
        setOp(KNOWN_OP.MAX);
    }
}
