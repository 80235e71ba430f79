package org.apache.pig.builtin;

/** The least of a bag of floats. */
public class FloatMin extends AlgebraicFloatMathBase {
    public static class Intermediate extends AlgebraicFloatMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public static class Final extends AlgebraicFloatMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public FloatMin() {
        setOp(KNOWN_OP.MIN);
    }
}
