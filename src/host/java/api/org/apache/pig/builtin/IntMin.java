package org.apache.pig.builtin;

/** The least of a bag of ints. */
public class IntMin extends AlgebraicIntMathBase {
    public static class Intermediate extends AlgebraicIntMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public static class Final extends AlgebraicIntMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public IntMin() {
        setOp(KNOWN_OP.MIN);
    }
}
