package org.apache.pig.builtin;

/** The least of a bag of doubles. */
public class DoubleMin extends AlgebraicDoubleMathBase {
    public static class Intermediate extends AlgebraicDoubleMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public static class Final extends AlgebraicDoubleMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public DoubleMin() {
        setOp(KNOWN_OP.MIN);
    }
}
