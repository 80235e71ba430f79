package org.apache.pig.builtin;

/** The greatest of a bag of floats. */
public class FloatMax extends AlgebraicFloatMathBase {
    public static class Intermediate extends AlgebraicFloatMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public static class Final extends AlgebraicFloatMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public FloatMax() {
        setOp(KNOWN_OP.MAX);
    }
}
