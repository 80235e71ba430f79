package org.apache.pig.impl.util;

import java.io.IOException;
import org.apache.pig.LoadCaster;
import org.apache.pig.PigWarning;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/** Casts from text. What does not fit gives null, and is counted. */
public class CastUtils {
    public static Object convertToType(LoadCaster caster, byte[] bytes, ResourceFieldSchema field,
            byte type) throws IOException {
        switch (type) {
            case DataType.BOOLEAN:
                return caster.bytesToBoolean(bytes);
            case DataType.INTEGER:
                return caster.bytesToInteger(bytes);
            case DataType.LONG:
                return caster.bytesToLong(bytes);
            case DataType.FLOAT:
                return caster.bytesToFloat(bytes);
            case DataType.DOUBLE:
                return caster.bytesToDouble(bytes);
            case DataType.DATETIME:
                return caster.bytesToDateTime(bytes);
            case DataType.BYTEARRAY:
                return new DataByteArray(bytes);
            case DataType.CHARARRAY:
                return caster.bytesToCharArray(bytes);
            case DataType.BIGINTEGER:
                return caster.bytesToBigInteger(bytes);
            case DataType.BIGDECIMAL:
                return caster.bytesToBigDecimal(bytes);
            case DataType.MAP:
                return caster.bytesToMap(bytes, field);
            case DataType.TUPLE:
                return caster.bytesToTuple(bytes, field);
            case DataType.BAG:
                return caster.bytesToBag(bytes, field);
            default:
                throw new IOException("no type has the code " + type);
        }
    }

    /** Trotter's own: counts a text that does not fit, unless it is empty, and returns null. */
    public static <T> T discard(String text) {
        if (text != null && !text.isEmpty())
            PigStatusReporter.getInstance().incrCounter(
                    PigWarning.FIELD_DISCARDED_TYPE_CONVERSION_FAILED, 1);
        return null;
    }

    public static Boolean stringToBoolean(String text) {
        if ("true".equalsIgnoreCase(text) || "false".equalsIgnoreCase(text))
            return Boolean.valueOf(text);
        return discard(text);
    }

    public static Double stringToDouble(String text) {
        try {
            return text == null ? null : Double.valueOf(text);
        } catch (NumberFormatException e) {
            return discard(text);
        }
    }

    public static Float stringToFloat(String text) {
        return stringToDouble(text) == null ? null : Float.valueOf(text);
    }

    /** A fraction is cut off. */
    public static Long stringToLong(String text) {
        try {
            return text == null ? null : Long.valueOf(text.trim());
        } catch (NumberFormatException e) {
            Double real = stringToDouble(text);
            if (real == null)
                return null;
            return Math.abs(real) < 0x1p63 ? Long.valueOf(real.longValue()) : discard(text);
        }
    }

    public static Integer stringToInteger(String text) {
        Long number = stringToLong(text);
        if (number == null)
            return null;
        return number == number.intValue() ? Integer.valueOf(number.intValue()) : discard(text);
    }
}
