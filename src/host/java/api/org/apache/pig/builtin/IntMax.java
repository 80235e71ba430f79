package org.apache.pig.builtin;

/** The greatest of a bag of ints. */
public class IntMax extends AlgebraicIntMathBase {
    public static class Intermediate extends AlgebraicIntMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public static class Final extends AlgebraicIntMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public IntMax() {
        setOp(KNOWN_OP.MAX);
    }
}
