package org.apache.pig.builtin;

/** The sum of a bag of doubles. */
public class DoubleSum extends AlgebraicDoubleMathBase {
    public static class Intermediate extends AlgebraicDoubleMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.SUM;
        }
    }

    public static class Final extends AlgebraicDoubleMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.SUM;
        }
    }

    public DoubleSum() {
        setOp(KNOWN_OP.SUM);
    }
}
