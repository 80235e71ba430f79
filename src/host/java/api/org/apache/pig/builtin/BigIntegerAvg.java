package org.apache.pig.builtin;

/** The average of a bag of bigintegers. */
public class BigIntegerAvg extends BigDecimalAvg {
    public static class Initial extends BigDecimalAvg.Initial {}

    public static class Intermediate extends BigDecimalAvg.Intermediate {}

    public static class Final extends BigDecimalAvg.Final {}
}
