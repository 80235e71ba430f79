package org.apache.pig.builtin;

/** The average of a bag of longs. */
public class LongAvg extends DoubleAvg {
    public static class Initial extends DoubleAvg.Initial {}

    public static class Intermediate extends DoubleAvg.Intermediate {}

    public static class Final extends DoubleAvg.Final {}
}
