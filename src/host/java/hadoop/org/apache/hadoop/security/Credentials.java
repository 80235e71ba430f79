package org.apache.hadoop.security;

/** Named by EvalFunc.addCredentials, which is never called without a Hadoop cluster. */
public class Credentials {}
