package org.apache.pig.builtin;

/** The greatest of a bag of chararrays. */
public class StringMax extends AlgebraicStringMathBase {
    public static class Initial extends AlgebraicMathBase.Initial {}

    public static class Intermediate extends AlgebraicStringMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public static class Final extends AlgebraicStringMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MAX;
        }
    }

    public StringMax() {
        setOp(KNOWN_OP.MAX);
    }
}
