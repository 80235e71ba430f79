package org.apache.pig.builtin;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.PigWarning;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.util.CastUtils;
import org.apache.pig.impl.util.Utils;

/** What the builtin classes share. */
final class Builtins {
    private Builtins() {}

    static Tuple tuple(Object... fields) {
        return TupleFactory.getInstance().newTuple(Arrays.asList(fields));
    }

    static Iterable<Tuple> rows(Tuple input) throws ExecException {
        return input.get(0) == null ? Collections.emptyList() : (DataBag) input.get(0);
    }

    static Object convert(Object value, byte type) throws ExecException {
        switch (type) {
            case DataType.INTEGER:
                return DataType.toInteger(value);
            case DataType.LONG:
                return DataType.toLong(value);
            case DataType.FLOAT:
                return DataType.toFloat(value);
            case DataType.BIGINTEGER:
                return DataType.toBigInteger(value);
            case DataType.BIGDECIMAL:
                return DataType.toBigDecimal(value);
            case DataType.DOUBLE:
                return value instanceof DataByteArray ? CastUtils.stringToDouble(value.toString())
                                                      : DataType.toDouble(value);
            default:
                return value;
        }
    }

    static Object add(Object a, Object b) {
        if (a instanceof Long)
            return (Long) a + (Long) b;
        if (a instanceof Double)
            return (Double) a + (Double) b;
        return a instanceof BigInteger ? ((BigInteger) a).add((BigInteger) b)
                                       : ((BigDecimal) a).add((BigDecimal) b);
    }

    /** The overloads of a class, each given as a list of types. */
    static List<FuncSpec> overloads(Object function, String... signatures)
            throws FrontendException {
        List<FuncSpec> specs = new ArrayList<>();
        for (String types : signatures)
            specs.add(
                    new FuncSpec(function.getClass().getName(), Utils.getSchemaFromString(types)));
        return specs;
    }

    /** The overloads of an aggregate such as MAX, which are IntMax, LongMax and so on. */
    static List<FuncSpec> byType(Object untyped, String suffix, String... prefixes)
            throws FrontendException {
        List<FuncSpec> specs = overloads(untyped, "{(bytearray)}");
        for (String prefix : prefixes) {
            String type = prefix.equals("String") ? "chararray" : prefix;
            specs.add(new FuncSpec("org.apache.pig.builtin." + prefix + suffix,
                    Utils.getSchemaFromString("{(" + type + ")}")));
        }
        return specs;
    }

    /** Applies a function of text. Arguments that it cannot take give null and a warning. */
    static <T> T attempt(EvalFunc<T> function, Tuple input, TextFunction<T> body)
            throws ExecException {
        if (input == null || input.size() == 0 || input.isNull(0))
            return null;
        try {
            return body.apply((String) input.get(0));
        } catch (RuntimeException e) {
            function.warn(e.toString(), PigWarning.UDF_WARNING_1);
            return null;
        }
    }

    interface TextFunction<T> {
        T apply(String text) throws ExecException;
    }
}
