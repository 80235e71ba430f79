package org.apache.pig.builtin;

/** Aggregates of untyped fields, which are read as doubles. */
public abstract class AlgebraicByteArrayMathBase extends AlgebraicDoubleMathBase {
    public static class Initial extends AlgebraicMathBase.Initial {}

    public abstract static class Intermediate extends AlgebraicDoubleMathBase.Intermediate {}

    public abstract static class Final extends AlgebraicDoubleMathBase.Final {}
}
