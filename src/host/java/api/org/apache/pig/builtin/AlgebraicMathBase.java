package org.apache.pig.builtin;

import java.io.IOException;
import java.util.Iterator;
import org.apache.pig.EvalFunc;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;

/** Sums, minimums and maximums of a bag's first field. Nulls are skipped. */
abstract class AlgebraicMathBase<T> extends Aggregate<T> {
    protected enum KNOWN_OP { SUM, MIN, MAX }

    protected interface KnownOpProvider {
        KNOWN_OP getOp();
    }

    public static class Initial extends EvalFunc<Tuple> {
        @Override
        public Tuple exec(Tuple input) throws IOException {
            Iterator<Tuple> rows = ((DataBag) input.get(0)).iterator();
            return Builtins.tuple(rows.hasNext() ? rows.next().get(0) : null);
        }
    }

    public abstract static class Intermediate extends EvalFunc<Tuple> implements KnownOpProvider {
        private final byte type;

        Intermediate(byte type) {
            this.type = type;
        }

        @Override
        public Tuple exec(Tuple input) throws IOException {
            return Builtins.tuple(fold(null, input, getOp(), type));
        }
    }

    public abstract static class Final<T> extends EvalFunc<T> implements KnownOpProvider {}

    protected KnownOpProvider opProvider;
    Object total;

    protected void setOp(KNOWN_OP op) {
        opProvider = () -> op;
    }

    static Object fold(Object start, Tuple input, KNOWN_OP op, byte type) throws ExecException {
        Object total = start;
        for (Tuple row : Builtins.rows(input)) {
            Object value = Builtins.convert(row.get(0), type);
            if (value == null || total == null)
                total = total == null ? value : total;
            else if (op == KNOWN_OP.SUM)
                total = Builtins.add(total, value);
            else if (DataType.compare(value, total) < 0 == (op == KNOWN_OP.MIN))
                total = value;
        }
        return total;
    }

    Object fold(Object start, Tuple input) throws ExecException {
        return fold(start, input, opProvider.getOp(), DataType.findType(returnType));
    }

    @Override
    public void accumulate(Tuple piece) throws IOException {
        total = fold(total, piece);
    }

    @Override
    public void cleanup() {
        total = null;
    }
}
