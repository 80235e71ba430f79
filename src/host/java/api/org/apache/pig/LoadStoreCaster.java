package org.apache.pig;

/** Casts in both directions. */
public interface LoadStoreCaster extends LoadCaster, StoreCaster {}
