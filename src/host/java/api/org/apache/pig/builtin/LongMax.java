package org.apache.pig.builtin;

/** The greatest of a bag of longs. */
public class LongMax extends AlgebraicLongMathBase {
    public static class Intermediate extends AlgebraicLongMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public static class Final extends AlgebraicLongMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public LongMax() {
        setOp(KNOWN_OP.MAX);
    }
}
