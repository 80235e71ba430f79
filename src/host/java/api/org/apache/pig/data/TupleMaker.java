package org.apache.pig.data;

/** Makes tuples of one class. */
public interface TupleMaker<A extends Tuple> {
    A newTuple();
    A newTuple(int size);
}
