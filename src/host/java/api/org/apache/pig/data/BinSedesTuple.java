package org.apache.pig.data;

import java.util.List;

/** The class of the tuples that the factory makes. */
public class BinSedesTuple extends DefaultTuple {
    private static final long serialVersionUID = 1L;

    public BinSedesTuple() {}

    BinSedesTuple(List<Object> fields) {
        super(fields);
    }
}
