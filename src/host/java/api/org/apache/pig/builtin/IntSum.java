package org.apache.pig.builtin;

/** The sum of a bag of ints. */
public class IntSum extends LongSum {}
