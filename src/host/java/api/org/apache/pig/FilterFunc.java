package org.apache.pig;

/** A function that gives a condition. */
public abstract class FilterFunc extends EvalFunc<Boolean> {}
