#include "types.h"

#include "bytes.h"
#include "common/decimals.h"

#include <math.h>

#define DAY INT64_C(86400000) /* Milliseconds. */
#define JULIAN_1970 2440588

static ColumnType true_type(const Element *element, ColumnType stored)
{
    Physical physical = element->physical;
    Logical logical = element->logical;
    bool is_integer = physical == PHYSICAL_INT32 || physical == PHYSICAL_INT64;
    int32_t length = physical == PHYSICAL_FIXED ? element->length : 0;
    if (physical == PHYSICAL_INT96)
        return (ColumnType){ element, TR_DATETIME, CONVERT_INT96 };
    if (logical == LOGICAL_DATE && physical == PHYSICAL_INT32)
        return (ColumnType){ element, TR_DATETIME, CONVERT_DATE };
    if (logical == LOGICAL_TIMESTAMP && physical == PHYSICAL_INT64)
        return (ColumnType){ element, TR_DATETIME, CONVERT_TIMESTAMP };
    if (logical == LOGICAL_TIME && is_integer)
        return (ColumnType){ element, TR_CHARARRAY, CONVERT_TIME };
    if (logical == LOGICAL_UUID && length == 16)
        return (ColumnType){ element, TR_CHARARRAY, CONVERT_UUID };
    if (logical == LOGICAL_FLOAT16 && length == 2)
        return (ColumnType){ element, TR_FLOAT, CONVERT_FLOAT16 };
    if ((logical == LOGICAL_ENUM || logical == LOGICAL_JSON) && physical == PHYSICAL_BYTES)
        stored.type = TR_CHARARRAY;
    return stored;
}

/* An annotation that does not suit its physical type is ignored. */
ColumnType column_type(const Element *element, bool pig_types)
{
    static const TrType stored_types[] = { TR_BOOLEAN, TR_INT,    TR_LONG,      TR_BYTEARRAY,
                                           TR_FLOAT,   TR_DOUBLE, TR_BYTEARRAY, TR_BYTEARRAY };
    Physical physical = element->physical;
    Logical logical = element->logical;
    bool is_integer = physical == PHYSICAL_INT32 || physical == PHYSICAL_INT64;
    bool is_binary = physical == PHYSICAL_BYTES || physical == PHYSICAL_FIXED;
    if (logical == LOGICAL_NULL)
        return (ColumnType){ element, TR_NULL, CONVERT_NOTHING };
    if (logical == LOGICAL_STRING && is_binary)
        return (ColumnType){ element, TR_CHARARRAY, CONVERT_NOTHING };
    if (logical == LOGICAL_DECIMAL && (is_integer || is_binary))
        return (ColumnType){ element, TR_BIGDECIMAL, CONVERT_DECIMAL };
    if (logical == LOGICAL_UNSIGNED && physical == PHYSICAL_INT64)
        return (ColumnType){ element, TR_BIGINTEGER, CONVERT_UNSIGNED };
    if (logical == LOGICAL_UNSIGNED && physical == PHYSICAL_INT32 && element->precision > 16)
        return (ColumnType){ element, TR_LONG, CONVERT_UNSIGNED };
    ColumnType stored = { element, stored_types[physical], CONVERT_NOTHING };
    return pig_types ? stored : true_type(element, stored);
}

static int64_t divide_down(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

/* Nanoseconds of the day, and a Julian day. Spark's sum of microseconds wraps for the last years
 * that it can hold, so this one wraps back. */
static TrValue from_int96(const char *bytes)
{
    uint64_t days = (uint64_t)((int64_t)(int32_t)load32(bytes + 8) - JULIAN_1970);
    uint64_t micros = days * DAY * 1000 + (uint64_t)divide_down((int64_t)load64(bytes), 1000);
    return tr_number(TR_DATETIME, divide_down((int64_t)micros, 1000));
}

static TrValue from_time(TrCall *call, int64_t millis)
{
    return tr_printf(call, "%02lld:%02d:%02d.%03d", (long long)(millis / 3600000),
                     (int)(millis / 60000 % 60), (int)(millis / 1000 % 60), (int)(millis % 1000));
}

static TrValue from_uuid(TrCall *call, const char *bytes)
{
    char text[36], *at = text;
    for (size_t i = 0; i < 16; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *at++ = '-';
        *at++ = "0123456789abcdef"[(uint8_t)bytes[i] >> 4];
        *at++ = "0123456789abcdef"[bytes[i] & 15];
    }
    return tr_text(call, text, sizeof text);
}

static TrValue from_float16(const char *bytes)
{
    int exponent = bytes[1] >> 2 & 31, fraction = (bytes[1] & 3) << 8 | (uint8_t)bytes[0];
    float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                 : exponent     ? ldexpf((float)(fraction + 1024), exponent - 25)
                                : ldexpf((float)fraction, -24);
    return tr_float(bytes[1] & 0x80 ? -size : size);
}

static TrValue convert(TrCall *call, const ColumnType *type, TrValue value)
{
    const Element *element = type->element;
    switch (type->conversion) {
    case CONVERT_UNSIGNED:
        return value.type == TR_INT ? tr_long((uint32_t)value.as.integer)
                                    : biginteger_from_unsigned(call, (uint64_t)value.as.integer);
    case CONVERT_DECIMAL:
        return value.type == TR_BYTEARRAY
                   ? decimal_from_bytes(call, value.as.text, value.length, element->scale)
                   : decimal_from_unscaled(call, value.as.integer, element->scale);
    case CONVERT_DATE:
        return tr_number(TR_DATETIME, value.as.integer * DAY);
    case CONVERT_TIME:
        return from_time(call, value.as.integer / element->per_millisecond);
    case CONVERT_TIMESTAMP:
        return tr_number(TR_DATETIME, divide_down(value.as.integer, element->per_millisecond));
    case CONVERT_INT96:
        return from_int96(value.as.text);
    case CONVERT_UUID:
        return from_uuid(call, value.as.text);
    case CONVERT_FLOAT16:
        return from_float16(value.as.text);
    case CONVERT_NOTHING:
        break;
    }
    return value;
}

void column_type_convert(TrCall *call, const ColumnType *type, TrValue *values, size_t count)
{
    for (size_t i = 0; type->conversion != CONVERT_NOTHING && i < count; i++) {
        if (values[i].type != TR_NULL)
            values[i] = convert(call, type, values[i]);
    }
}
