package org.apache.pig.builtin;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;

/** The number of a bag's tuples. */
public class COUNT_STAR extends Aggregate<Long> {
    public static class Initial extends EvalFunc<Tuple> {
        @Override
        public Tuple exec(Tuple input) throws IOException {
            return Builtins.tuple(((DataBag) input.get(0)).size());
        }
    }

    public static class Intermediate extends COUNT.Intermediate {}

    public static class Final extends COUNT.Final {}

    private long total;

    @Override
    public Long exec(Tuple input) throws IOException {
        return ((DataBag) input.get(0)).size();
    }

    @Override
    public void accumulate(Tuple piece) throws IOException {
        total += ((DataBag) piece.get(0)).size();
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
