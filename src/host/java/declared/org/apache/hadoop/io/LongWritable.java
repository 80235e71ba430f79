package org.apache.hadoop.io;

public class LongWritable {}
