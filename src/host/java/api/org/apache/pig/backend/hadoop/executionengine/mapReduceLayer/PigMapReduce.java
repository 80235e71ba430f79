package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

/** The name by which functions know its superclass. */
public class PigMapReduce extends PigGenericMapReduce {}
