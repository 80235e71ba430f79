package org.apache.pig.builtin;

/** The greatest of a bag of doubles. */
public class DoubleMax extends AlgebraicDoubleMathBase {
    public static class Intermediate extends AlgebraicDoubleMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public static class Final extends AlgebraicDoubleMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public DoubleMax() {
        setOp(KNOWN_OP.MAX);
    }
}
