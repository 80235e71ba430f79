package org.apache.pig.builtin;

/** The least of a bag of chararrays. */
public class StringMin extends AlgebraicStringMathBase {
    public static class Initial extends AlgebraicMathBase.Initial {}

    public static class Intermediate extends AlgebraicStringMathBase.Intermediate {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public static class Final extends AlgebraicStringMathBase.Final {
        @Override
        public KNOWN_OP getOp() {
            return KNOWN_OP.MIN;
        }
    }

    public StringMin() {
        setOp(KNOWN_OP.MIN);
    }
}
