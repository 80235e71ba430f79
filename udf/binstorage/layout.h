/* layout.h - BinStorage. A row is the bytes 1 2 3 and then a tuple. A value is its type's code
 * and then the following, with numbers big-endian:
 *
 *     boolean 1    int, float 4    long, double 8    datetime 8 (milliseconds) and 2 (minutes east)
 *     chararray    a length of 2 bytes, or of 4 under code 60, and the text
 *     bytearray, bigdecimal (as text), biginteger (two's complement)    a length of 4, the bytes
 *     tuple, map   a count of 4, and the values or pairs
 *     bag          a count of 8, and the tuples */
#pragma once

#include <trotter/udf.h>

#define ROW_MARK "\1\2\3"

enum {
    MARK_SIZE = 3,
    DEEPEST_ROW = 200, /* In levels, as for all values in Trotter. */
    LONG_CHARARRAY = 60,
    LONGEST_SHORT_CHARARRAY = 65534,
    MOST_MINUTES_EAST = 24 * 60 - 1,
};

static const uint8_t type_codes[TR_BAG + 1] = {
    [TR_NULL] = 1,       [TR_BOOLEAN] = 5,     [TR_INT] = 10,        [TR_LONG] = 15,
    [TR_FLOAT] = 20,     [TR_DOUBLE] = 25,     [TR_DATETIME] = 30,   [TR_BYTEARRAY] = 50,
    [TR_CHARARRAY] = 55, [TR_BIGINTEGER] = 65, [TR_BIGDECIMAL] = 70, [TR_MAP] = 100,
    [TR_TUPLE] = 110,    [TR_BAG] = 120,
};

/* The bytes of the number that follows each type's code. */
static const uint8_t number_sizes[TR_BAG + 1] = {
    [TR_BOOLEAN] = 1,    [TR_INT] = 4,        [TR_LONG] = 8,      [TR_FLOAT] = 4,
    [TR_DOUBLE] = 8,     [TR_DATETIME] = 8,   [TR_BYTEARRAY] = 4, [TR_CHARARRAY] = 2,
    [TR_BIGINTEGER] = 4, [TR_BIGDECIMAL] = 4, [TR_MAP] = 4,       [TR_TUPLE] = 4,
    [TR_BAG] = 8,
};

static inline bool has_bytes(TrType type)
{
    return type >= TR_BYTEARRAY && type <= TR_BIGDECIMAL;
}
