package org.apache.pig.builtin;

/** The sum of a bag of ints. */
public class IntSum extends AlgebraicLongMathBase {
    public static class Intermediate extends AlgebraicLongMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.SUM;
        }
    }

    public static class Final extends AlgebraicLongMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.SUM;
        }
    }

    public IntSum() {
        setOp(KNOWN_OP.SUM);
    }
}
