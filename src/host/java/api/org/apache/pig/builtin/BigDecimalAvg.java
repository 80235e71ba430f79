package org.apache.pig.builtin;

import java.io.IOException;
import java.math.BigDecimal;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;

/** The average of a bag, as a BigDecimal. */
public class BigDecimalAvg extends AverageBase<BigDecimal> {
    public static class Initial extends EvalFunc<Tuple> {
        @Override
        public Tuple exec(Tuple input) throws IOException {
            return ofRows(input, DataType.BIGDECIMAL);
        }
    }

    public static class Intermediate extends EvalFunc<Tuple> {
        @Override
        public Tuple exec(Tuple input) throws IOException {
            return ofPartials(input);
        }
    }

    public static class Final extends EvalFunc<BigDecimal> {
        @Override
        public BigDecimal exec(Tuple input) throws IOException {
            return toBigDecimal(ofPartials(input));
        }
    }

    public BigDecimalAvg() {
        super(DataType.BIGDECIMAL);
    }

    @Override
    public BigDecimal exec(Tuple input) throws IOException {
        return toBigDecimal(ofRows(input, DataType.BIGDECIMAL));
    }

    @Override
    public BigDecimal getValue() {
        return toBigDecimal(total);
    }
}
