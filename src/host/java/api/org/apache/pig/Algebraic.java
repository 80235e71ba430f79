package org.apache.pig;

/** An aggregate in three steps, each named as a FuncSpec, so that rows combine as they arrive. */
public interface Algebraic {
    String getInitial();
    String getIntermed();
    String getFinal();
}
