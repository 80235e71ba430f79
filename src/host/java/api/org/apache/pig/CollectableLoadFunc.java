package org.apache.pig;

import java.io.IOException;

/** A loader for GROUP USING 'collected', which Trotter runs as any other GROUP. */
public interface CollectableLoadFunc {
    void ensureAllKeyInstancesInSameSplit() throws IOException;
}
