package org.apache.pig.builtin;

import java.io.IOException;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;

/** Aggregates that give a String. */
public abstract class AlgebraicStringMathBase extends AlgebraicMathBase<String> {
    public abstract static class Intermediate extends AlgebraicMathBase.Intermediate {
        public Intermediate() {
            super(DataType.CHARARRAY);
        }
    }

    public abstract static class Final extends AlgebraicMathBase.Final<String> {
        @Override
        public String exec(Tuple input) throws IOException {
            return (String) fold(null, input, getOp(), DataType.CHARARRAY);
        }
    }

    @Override
    public String exec(Tuple input) throws IOException {
        return (String) fold(null, input);
    }

    @Override
    public String getValue() {
        return (String) total;
    }
}
