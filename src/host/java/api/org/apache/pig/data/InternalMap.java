package org.apache.pig.data;

import java.util.HashMap;

/** A map whose keys may have any type. */
public class InternalMap extends HashMap<Object, Object> {
    private static final long serialVersionUID = 1L;

    public InternalMap() {}

    public InternalMap(int capacity) {
        super(capacity);
    }
}
