package org.apache.pig.builtin;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.Tuple;

/** The number of a bag's tuples whose first field is not null. */
public class COUNT extends Aggregate<Long> {
    public static class Initial extends EvalFunc<Tuple> {
        @Override
        public Tuple exec(Tuple input) throws IOException {
            return Builtins.tuple(count(input));
        }
    }

    public static class Intermediate extends EvalFunc<Tuple> {
        @Override
        public Tuple exec(Tuple input) throws IOException {
            return Builtins.tuple(sum(input));
        }
    }

    public static class Final extends EvalFunc<Long> {
        @Override
        public Long exec(Tuple input) throws IOException {
            return sum(input);
        }
    }

    private long total;

    static long count(Tuple input) throws ExecException {
        long count = 0;
        for (Tuple row : Builtins.rows(input)) {
            if (row != null && row.size() > 0 && !row.isNull(0))
                count++;
        }
        return count;
    }

    protected static Long sum(Tuple input) throws ExecException, NumberFormatException {
        long sum = 0;
        for (Tuple row : Builtins.rows(input))
            sum += (Long) row.get(0);
        return sum;
    }

    @Override
    public Long exec(Tuple input) throws IOException {
        return input.isNull(0) ? null : count(input);
    }

    @Override
    public void accumulate(Tuple piece) throws IOException {
        total += count(piece);
    }

    @Override
    public Long getValue() {
        return total;
    }

    @Override
    public void cleanup() {
        total = 0;
    }
}
