package org.apache.pig.impl.util;

import org.apache.pig.data.DataBag;

/** Writes a bag as DUMP does. */
public class BagFormat {
    public static String format(DataBag bag) {
        return TupleFormat.text(bag);
    }
}
