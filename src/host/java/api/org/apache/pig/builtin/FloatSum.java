package org.apache.pig.builtin;

/** The sum of a bag of floats. */
public class FloatSum extends DoubleSum {}
