package org.apache.pig.builtin;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;

/** Averages. A partial result is the tuple (sum, count). */
abstract class AverageBase<T> extends Aggregate<T> {
    private final byte type;
    Tuple total = Builtins.tuple(null, 0L);

    AverageBase(byte type) {
        this.type = type;
    }

    static Tuple ofRows(Tuple input, byte type) throws ExecException {
        Tuple total = Builtins.tuple(null, 0L);
        for (Tuple row : Builtins.rows(input))
            add(total, Builtins.convert(row.get(0), type), 1);
        return total;
    }

    static Tuple ofPartials(Tuple input) throws ExecException {
        Tuple total = Builtins.tuple(null, 0L);
        for (Tuple row : Builtins.rows(input))
            add(total, row.get(0), (Long) row.get(1));
        return total;
    }

    protected static Tuple combine(DataBag partials) throws ExecException {
        return ofPartials(Builtins.tuple(partials));
    }

    protected static long count(Tuple input) throws ExecException {
        return COUNT.count(input);
    }

    private static void add(Tuple total, Object sum, long count) throws ExecException {
        if (sum == null)
            return;
        total.set(0, total.isNull(0) ? sum : Builtins.add(total.get(0), sum));
        total.set(1, (Long) total.get(1) + count);
    }

    static Double toDouble(Tuple total) {
        List<Object> parts = total.getAll();
        return parts.get(0) == null ? null
                                    : ((Number) parts.get(0)).doubleValue() / (Long) parts.get(1);
    }

    static BigDecimal toBigDecimal(Tuple total) {
        List<Object> parts = total.getAll();
        return parts.get(0) == null
                ? null
                : ((BigDecimal) parts.get(0))
                          .divide(BigDecimal.valueOf((Long) parts.get(1)), MathContext.DECIMAL128);
    }

    @Override
    public void accumulate(Tuple piece) throws IOException {
        Tuple more = ofRows(piece, type);
        add(total, more.get(0), (Long) more.get(1));
    }

    @Override
    public void cleanup() {
        total = Builtins.tuple(null, 0L);
    }
}
