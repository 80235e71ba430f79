package trotter.bridge;

import org.apache.pig.data.DataType;

/** The types as TrType numbers them. */
final class Code {
    static final int NULL = 0, BOOLEAN = 1, INT = 2, LONG = 3, FLOAT = 4, DOUBLE = 5, DATETIME = 6,
            BYTEARRAY = 7, CHARARRAY = 8, BIGINTEGER = 9, BIGDECIMAL = 10, MAP = 11, TUPLE = 12,
            BAG = 13;

    private static final byte[] TYPES = {
        DataType.NULL, DataType.BOOLEAN, DataType.INTEGER, DataType.LONG, DataType.FLOAT,
        DataType.DOUBLE, DataType.DATETIME, DataType.BYTEARRAY, DataType.CHARARRAY,
        DataType.BIGINTEGER, DataType.BIGDECIMAL, DataType.MAP, DataType.TUPLE, DataType.BAG,
    };

    private Code() {}

    static byte toDataType(int code) {
        return TYPES[code];
    }

    /** What has no code is untyped. */
    static int of(byte dataType) {
        for (int code = BOOLEAN; code < TYPES.length; code++) {
            if (TYPES[code] == dataType)
                return code;
        }
        return dataType == DataType.BIGCHARARRAY ? CHARARRAY : BYTEARRAY;
    }
}
