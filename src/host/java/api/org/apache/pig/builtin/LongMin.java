package org.apache.pig.builtin;

/** The least of a bag of longs. */
public class LongMin extends AlgebraicLongMathBase {
    public static class Intermediate extends AlgebraicLongMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public static class Final extends AlgebraicLongMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public LongMin() {
        setOp(KNOWN_OP.MIN);
    }
}
