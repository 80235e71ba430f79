package org.apache.pig;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.pig.data.Tuple;

/** A loader for JOIN USING 'merge', which Trotter runs as any other JOIN. */
public interface IndexableLoadFunc {
    void initialize(Configuration conf) throws IOException;
    void seekNear(Tuple keys) throws IOException;
    void close() throws IOException;
}
