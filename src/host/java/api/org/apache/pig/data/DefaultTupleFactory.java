package org.apache.pig.data;

/** The older name of the usual factory. */
public class DefaultTupleFactory extends BinSedesTupleFactory {}
