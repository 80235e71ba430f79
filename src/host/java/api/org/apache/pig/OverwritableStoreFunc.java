package org.apache.pig;

/**
 * A storer that may replace an earlier output. Trotter removes that itself, when the new one is
 * whole.
 */
public interface OverwritableStoreFunc {
    boolean shouldOverwrite();
}
