package org.apache.pig.builtin;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;

/** The average of a bag, as a Double. */
public class DoubleAvg extends AverageBase<Double> {
    public static class Initial extends EvalFunc<Tuple> {
        @Override
        public Tuple exec(Tuple input) throws IOException {
            return ofRows(input, DataType.DOUBLE);
        }
    }

    public static class Intermediate extends EvalFunc<Tuple> {
        @Override
        public Tuple exec(Tuple input) throws IOException {
            return ofPartials(input);
        }
    }

    public static class Final extends EvalFunc<Double> {
        @Override
        public Double exec(Tuple input) throws IOException {
            return toDouble(ofPartials(input));
        }
    }

    public DoubleAvg() {
        super(DataType.DOUBLE);
    }

    @Override
    public Double exec(Tuple input) throws IOException {
        return toDouble(ofRows(input, DataType.DOUBLE));
    }

    @Override
    public Double getValue() {
        return toDouble(total);
    }
}
