package org.apache.pig.data;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import org.apache.hadoop.io.WritableComparable;
import org.apache.pig.PigException;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.impl.logicalLayer.schema.SchemaMergeException;
import org.apache.pig.impl.util.TupleFormat;
import org.joda.time.DateTime;
import org.joda.time.format.ISODateTimeFormat;

/** The type codes, and conversions between the Java classes that stand for them. */
public class DataType {
    public static final byte UNKNOWN = 0;
    public static final byte NULL = 1;
    public static final byte BOOLEAN = 5;
    public static final byte BYTE = 6;
    public static final byte INTEGER = 10;
    public static final byte LONG = 15;
    public static final byte FLOAT = 20;
    public static final byte DOUBLE = 25;
    public static final byte DATETIME = 30;
    public static final byte BYTEARRAY = 50;
    public static final byte CHARARRAY = 55;
    public static final byte BIGINTEGER = 65;
    public static final byte BIGDECIMAL = 70;
    public static final byte BIGCHARARRAY = 60;
    public static final byte MAP = 100;
    public static final byte TUPLE = 110;
    public static final byte BAG = 120;
    public static final byte GENERIC_WRITABLECOMPARABLE = 123;
    public static final byte INTERNALMAP = 127;
    public static final byte ERROR = -1;

    private static final byte[] TYPES = {BAG, BIGCHARARRAY, BOOLEAN, BYTE, BYTEARRAY, CHARARRAY,
            DOUBLE, FLOAT, DATETIME, GENERIC_WRITABLECOMPARABLE, INTEGER, INTERNALMAP, LONG, MAP,
            TUPLE, BIGINTEGER, BIGDECIMAL};

    public static byte findType(Object o) {
        if (o == null)
            return NULL;
        if (o instanceof String)
            return CHARARRAY;
        if (o instanceof Long)
            return LONG;
        if (o instanceof Integer)
            return INTEGER;
        if (o instanceof Double)
            return DOUBLE;
        if (o instanceof DataByteArray)
            return BYTEARRAY;
        if (o instanceof Float)
            return FLOAT;
        if (o instanceof Boolean)
            return BOOLEAN;
        if (o instanceof Tuple)
            return TUPLE;
        if (o instanceof DataBag)
            return BAG;
        if (o instanceof InternalMap)
            return INTERNALMAP;
        if (o instanceof Map)
            return MAP;
        if (o instanceof BigInteger)
            return BIGINTEGER;
        if (o instanceof BigDecimal)
            return BIGDECIMAL;
        if (o instanceof Byte)
            return BYTE;
        if (o instanceof DateTime)
            return DATETIME;
        if (o instanceof WritableComparable)
            return GENERIC_WRITABLECOMPARABLE;
        return ERROR;
    }

    public static byte findType(Type type) {
        if (type == null)
            return NULL;
        Type raw =
                type instanceof ParameterizedType ? ((ParameterizedType) type).getRawType() : type;
        if (!(raw instanceof Class))
            return ERROR;
        for (byte code : new byte[] {CHARARRAY, LONG, INTEGER, DOUBLE, BYTEARRAY, FLOAT, BOOLEAN,
                     TUPLE, BAG, INTERNALMAP, MAP, BIGINTEGER, BIGDECIMAL, BYTE, DATETIME,
                     GENERIC_WRITABLECOMPARABLE}) {
            if (classOf(code).isAssignableFrom((Class<?>) raw))
                return code;
        }
        return ERROR;
    }

    private static Class<?> classOf(byte type) {
        switch (type) {
            case BIGCHARARRAY:
            case CHARARRAY:
                return String.class;
            case LONG:
                return Long.class;
            case INTEGER:
                return Integer.class;
            case DOUBLE:
                return Double.class;
            case BYTEARRAY:
                return DataByteArray.class;
            case FLOAT:
                return Float.class;
            case BOOLEAN:
                return Boolean.class;
            case TUPLE:
                return Tuple.class;
            case BAG:
                return DataBag.class;
            case INTERNALMAP:
                return InternalMap.class;
            case MAP:
                return Map.class;
            case BIGINTEGER:
                return BigInteger.class;
            case BIGDECIMAL:
                return BigDecimal.class;
            case BYTE:
                return Byte.class;
            case DATETIME:
                return DateTime.class;
            case GENERIC_WRITABLECOMPARABLE:
                return WritableComparable.class;
            default:
                throw new IllegalArgumentException("no class stands for the type " + type);
        }
    }

    public static Class<?> findTypeClass(byte type) {
        switch (type) {
            case NULL:
                return void.class;
            case BOOLEAN:
                return boolean.class;
            case BYTE:
                return byte.class;
            case INTEGER:
                return int.class;
            case LONG:
                return long.class;
            case FLOAT:
                return float.class;
            case DOUBLE:
                return double.class;
            default:
                return classOf(type);
        }
    }

    public static String findTypeName(byte type) {
        switch (type) {
            case NULL:
                return "NULL";
            case CHARARRAY:
                return "chararray";
            case LONG:
                return "long";
            case INTEGER:
                return "int";
            case DOUBLE:
                return "double";
            case BYTEARRAY:
                return "bytearray";
            case FLOAT:
                return "float";
            case BOOLEAN:
                return "boolean";
            case TUPLE:
                return "tuple";
            case BAG:
                return "bag";
            case INTERNALMAP:
                return "internalmap";
            case MAP:
                return "map";
            case BIGINTEGER:
                return "biginteger";
            case BIGDECIMAL:
                return "bigdecimal";
            case BYTE:
                return "byte";
            case DATETIME:
                return "datetime";
            case GENERIC_WRITABLECOMPARABLE:
                return "generic_writablecomparable";
            case BIGCHARARRAY:
                return "bigchararray";
            default:
                return "Unknown";
        }
    }

    public static Boolean toBoolean(Object o) throws ExecException {
        return toBoolean(o, findType(o));
    }

    public static Integer toInteger(Object o) throws ExecException {
        return toInteger(o, findType(o));
    }

    public static Long toLong(Object o) throws ExecException {
        return toLong(o, findType(o));
    }

    public static Float toFloat(Object o) throws ExecException {
        return toFloat(o, findType(o));
    }

    public static Double toDouble(Object o) throws ExecException {
        return toDouble(o, findType(o));
    }

    public static DateTime toDateTime(Object o) throws ExecException {
        return toDateTime(o, findType(o));
    }

    public static BigInteger toBigInteger(Object o) throws ExecException {
        return toBigInteger(o, findType(o));
    }

    public static BigDecimal toBigDecimal(Object o) throws ExecException {
        return toBigDecimal(o, findType(o));
    }

    public static String toString(Object o) throws ExecException {
        return toString(o, findType(o));
    }

    public static Integer toInteger(Object o, byte type) throws ExecException {
        return type == NULL ? null : toNumber(o, type, INTEGER).intValue();
    }

    public static Long toLong(Object o, byte type) throws ExecException {
        return type == NULL ? null : toNumber(o, type, LONG).longValue();
    }

    public static Float toFloat(Object o, byte type) throws ExecException {
        return type == NULL ? null : toNumber(o, type, FLOAT).floatValue();
    }

    public static Double toDouble(Object o, byte type) throws ExecException {
        return type == NULL ? null : toNumber(o, type, DOUBLE).doubleValue();
    }

    public static Tuple toTuple(Object o) throws ExecException {
        if (o != null && !(o instanceof Tuple))
            throw cannotConvert(o, TUPLE);
        return (Tuple) o;
    }

    public static DataBag toBag(Object o) throws ExecException {
        if (o != null && !(o instanceof DataBag))
            throw cannotConvert(o, BAG);
        return (DataBag) o;
    }

    @SuppressWarnings("unchecked")
    public static Map<String, Object> toMap(Object o) throws ExecException {
        if (o != null && findType(o) != MAP)
            throw cannotConvert(o, MAP);
        return (Map<String, Object>) o;
    }

    public static BigInteger toBigInteger(Object o, byte type) throws ExecException {
        if (type == NULL)
            return null;
        Number n = toNumber(o, type, BIGINTEGER);
        if (n instanceof BigDecimal)
            return ((BigDecimal) n).toBigInteger();
        return n instanceof BigInteger ? (BigInteger) n : BigInteger.valueOf(n.longValue());
    }

    public static BigDecimal toBigDecimal(Object o, byte type) throws ExecException {
        if (type == NULL)
            return null;
        Number n = toNumber(o, type, BIGDECIMAL);
        if (type == FLOAT || type == DOUBLE)
            return BigDecimal.valueOf(n.doubleValue());
        return n instanceof BigDecimal ? (BigDecimal) n : new BigDecimal(n.toString());
    }

    public static Boolean toBoolean(Object o, byte type) throws ExecException {
        if (type == NULL || type == BOOLEAN)
            return (Boolean) o;
        if (isText(type)) {
            String text = o.toString();
            return text.equalsIgnoreCase("true")     ? Boolean.TRUE
                    : text.equalsIgnoreCase("false") ? Boolean.FALSE
                                                     : null;
        }
        if (!(o instanceof Number))
            throw cannotConvert(o, BOOLEAN);
        return type == BIGDECIMAL ? ((BigDecimal) o).signum() != 0
                                  : ((Number) o).doubleValue() != 0;
    }

    public static DateTime toDateTime(Object o, byte type) throws ExecException {
        if (type == NULL || type == DATETIME)
            return (DateTime) o;
        if (isNumberType(type))
            return new DateTime(((Number) o).longValue());
        if (!isText(type))
            throw cannotConvert(o, DATETIME);
        try {
            return ISODateTimeFormat.dateOptionalTimeParser().withOffsetParsed().parseDateTime(
                    o.toString());
        } catch (IllegalArgumentException e) {
            throw badText(o, DATETIME, e);
        }
    }

    public static String toString(Object o, byte type) throws ExecException {
        if (type == NULL)
            return null;
        if (!isAtomic(type))
            throw cannotConvert(o, CHARARRAY);
        return o.toString();
    }

    public static byte[] toBytes(Object o) throws ExecException {
        return toBytes(o, findType(o));
    }

    public static byte[] toBytes(Object o, byte type) throws ExecException {
        if (type == NULL)
            return null;
        if (type == BYTEARRAY)
            return ((DataByteArray) o).get();
        if (type == BYTE)
            return new byte[] {(Byte) o};
        if (!isUsableType(type))
            throw cannotConvert(o, BYTEARRAY);
        return (type == MAP ? mapToString(toMap(o)) : o.toString())
                .getBytes(StandardCharsets.UTF_8);
    }

    /** Text is parsed as the target type. Any other value keeps its precision. */
    private static Number toNumber(Object o, byte type, byte target) throws ExecException {
        if (o instanceof Number)
            return (Number) o;
        if (type == BOOLEAN)
            return (Boolean) o ? 1 : 0;
        if (type == DATETIME)
            return ((DateTime) o).getMillis();
        if (!isText(type))
            throw cannotConvert(o, target);
        String text = o.toString();
        try {
            switch (target) {
                case INTEGER:
                    return Integer.valueOf(text);
                case LONG:
                    return Long.valueOf(text);
                case FLOAT:
                    return Float.valueOf(text);
                case DOUBLE:
                    return Double.valueOf(text);
                case BIGINTEGER:
                    return new BigInteger(text);
                default:
                    return new BigDecimal(text);
            }
        } catch (NumberFormatException e) {
            throw badText(o, target, e);
        }
    }

    private static boolean isText(byte type) {
        return type == CHARARRAY || type == BYTEARRAY;
    }

    private static ExecException cannotConvert(Object o, byte target) {
        return new ExecException(
                "cannot convert " + findTypeName(o) + " to " + findTypeName(target), 1071,
                PigException.INPUT);
    }

    private static ExecException badText(Object o, byte target, Exception cause) {
        return new ExecException("cannot read \"" + o + "\" as " + findTypeName(target), 1074,
                PigException.INPUT, cause);
    }

    public static int numTypes() {
        return TYPES.length;
    }

    public static byte[] genAllTypes() {
        return TYPES.clone();
    }

    public static Map<Byte, String> genTypeToNameMap() {
        Map<Byte, String> names = new HashMap<>();
        for (byte type : TYPES)
            names.put(type,
                    type == INTEGER ? "INTEGER" : findTypeName(type).toUpperCase(Locale.ROOT));
        return names;
    }

    public static Map<String, Byte> genNameToTypeMap() {
        Map<String, Byte> types = new HashMap<>();
        genTypeToNameMap().forEach((type, name) -> types.put(name, type));
        return types;
    }

    public static String findTypeName(Object o) {
        return findTypeName(findType(o));
    }

    public static byte findTypeByName(String name) {
        for (byte type : TYPES) {
            if (findTypeName(type).equalsIgnoreCase(name))
                return type;
        }
        return name == null ? NULL : UNKNOWN;
    }

    public static boolean isComplex(byte type) {
        return isSchemaType(type) || type == INTERNALMAP;
    }

    public static boolean isComplex(Object o) {
        return isComplex(findType(o));
    }

    public static boolean isAtomic(byte type) {
        return type > NULL && type < MAP || type == GENERIC_WRITABLECOMPARABLE;
    }

    public static boolean isAtomic(Object o) {
        return isAtomic(findType(o));
    }

    public static boolean isSchemaType(byte type) {
        return type == MAP || type == TUPLE || type == BAG;
    }

    public static boolean isSchemaType(Object o) {
        return isSchemaType(findType(o));
    }

    public static boolean isNumberType(byte type) {
        return type >= INTEGER && type <= DOUBLE || type == BIGINTEGER || type == BIGDECIMAL;
    }

    public static boolean isUsableType(byte type) {
        return type != UNKNOWN && type != NULL && type != ERROR;
    }

    public static boolean castable(byte to, byte from) {
        if (!isUsableType(to) || !isUsableType(from))
            return false;
        if (to == from || from == BYTEARRAY)
            return true;
        if (isNumberType(from) && isNumberType(to))
            return to > from;
        return false;
    }

    /** Returns the type that holds both, or ERROR. */
    public static byte mergeType(byte a, byte b) {
        return castable(a, b) ? a : castable(b, a) ? b : ERROR;
    }

    public static int compare(Object a, Object b) {
        return compare(a, b, findType(a), findType(b));
    }

    /** Values of different types are ordered by their type codes. */
    @SuppressWarnings("unchecked")
    public static int compare(Object a, Object b, byte typeA, byte typeB) {
        if (typeA != typeB)
            return typeA < typeB ? -1 : 1;
        if (a == null || b == null)
            return Boolean.compare(a != null, b != null);
        if (typeA == INTERNALMAP)
            return -1;
        if (typeA == ERROR)
            throw new IllegalArgumentException("cannot compare a " + a.getClass().getName());
        if (typeA != MAP)
            return ((Comparable<Object>) a).compareTo(b);
        Map<String, Object> left = (Map<String, Object>) a;
        Map<String, Object> right = (Map<String, Object>) b;
        int order = Integer.compare(left.size(), right.size());
        Iterator<String> leftKeys = new TreeSet<>(left.keySet()).iterator();
        Iterator<String> rightKeys = new TreeSet<>(right.keySet()).iterator();
        while (order == 0 && leftKeys.hasNext()) {
            String key = leftKeys.next();
            order = key.compareTo(rightKeys.next());
            if (order == 0)
                order = compare(left.get(key), right.get(key));
        }
        return order;
    }

    public static String mapToString(Map<String, Object> map) {
        return TupleFormat.text(map);
    }

    public static boolean equalByteArrays(byte[] a, byte[] b) {
        return Arrays.equals(a, b);
    }

    public static void spillTupleContents(Tuple tuple, String label) {
        System.out.println("Tuple " + label + " " + tuple);
    }

    public static FieldSchema determineFieldSchema(ResourceFieldSchema field)
            throws ExecException, FrontendException, SchemaMergeException {
        return new FieldSchema(null, Schema.getPigSchema(field.getSchema()), field.getType());
    }

    public static FieldSchema determineFieldSchema(Object o)
            throws ExecException, FrontendException, SchemaMergeException {
        byte type = findType(o);
        if (type == ERROR)
            throw cannotConvert(o, BYTEARRAY);
        Schema inner = null;
        if (type == TUPLE && ((Tuple) o).size() > 0) {
            inner = new Schema();
            for (Object value : (Tuple) o)
                inner.add(determineFieldSchema(value));
        } else if (type == BAG && ((DataBag) o).size() > 0) {
            Iterator<Tuple> rows = ((DataBag) o).iterator();
            Schema row = determineFieldSchema(rows.next()).schema;
            while (row != null && rows.hasNext()) {
                Schema next = determineFieldSchema(rows.next()).schema;
                row = next == null || next.size() != row.size()
                        ? null
                        : Schema.mergeSchema(row, next, false, false, true);
            }
            inner = new Schema(new FieldSchema(null, row));
        }
        return new FieldSchema(null, inner, type);
    }
}
