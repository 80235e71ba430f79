#include "arrow.h"

#include <math.h>

#define CELL(type, buffer) (((const type *)array->buffers[buffer])[at])

/* Below, `at` includes the array's own offset. */

static bool bit_at(const void *bits, int64_t at)
{
    return ((const uint8_t *)bits)[at / 8] >> at % 8 & 1;
}

static int64_t integer_at(char format, const ArrowArray *array, int64_t at)
{
    switch (format) {
    case 'c':
        return CELL(int8_t, 1);
    case 'C':
        return CELL(uint8_t, 1);
    case 's':
        return CELL(int16_t, 1);
    case 'S':
        return CELL(uint16_t, 1);
    case 'i':
        return CELL(int32_t, 1);
    case 'I':
        return CELL(uint32_t, 1);
    default:
        return CELL(int64_t, 1);
    }
}

static float half_float(unsigned bits)
{
    int exponent = (int)(bits >> 10 & 31);
    unsigned fraction = bits & 1023;
    float size = exponent ? ldexpf(fraction + 1024, exponent - 25) : ldexpf(fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

/* The format is d:PRECISION,SCALE or d:PRECISION,SCALE,BITS. */
static TrValue decimal_at(TrCall *call, const char *format, const ArrowArray *array, int64_t at)
{
    char *rest;
    long scale = strtol(strchr(format, ',') + 1, &rest, 10);
    size_t size = *rest ? strtoul(rest + 1, NULL, 10) / 8 : 16;
    uint8_t bytes[32];
    for (size_t i = 0; i < size; i++)
        bytes[size - 1 - i] = ((const uint8_t *)array->buffers[1])[(size_t)at * size + i];
    const char *digits = tr_c_string(call, tr_biginteger(call, bytes, size));
    return tr_cast(call, tr_printf(call, "%sE%ld", digits, -scale), TR_BIGDECIMAL);
}

/* Dates and timestamps are instants. Times of day and durations are counts of their unit. */
static TrValue time_at(TrCall *call, const char *format, const ArrowArray *array, int64_t at)
{
    char unit = format[2];
    bool narrow = unit == 'D' || (format[1] == 't' && (unit == 's' || unit == 'm'));
    int64_t count = integer_at(narrow ? 'i' : 'l', array, at);
    if (format[1] == 't' || format[1] == 'D')
        return tr_long(count);
    int64_t factor = unit == 'D' ? 86400000 : unit == 's' ? 1000 : 1;
    int64_t divisor = unit == 'n' ? 1000000 : unit == 'u' ? 1000 : 1;
    if (__builtin_mul_overflow(count, factor, &count))
        return tr_fail(call, "a timestamp is out of range");
    return tr_number(TR_DATETIME, count / divisor - (count % divisor < 0));
}

static TrValue text_at(TrCall *call, const char *format, const ArrowArray *array, int64_t at)
{
    const char *text;
    int64_t length;
    if (format[0] == 'v') {
        const int32_t *view = (const int32_t *)array->buffers[1] + 4 * at;
        length = view[0];
        text = length <= 12 ? (const char *)(view + 1)
                            : (const char *)array->buffers[2 + view[2]] + view[3];
    } else if (format[0] == 'w') {
        length = strtol(format + 2, NULL, 10);
        text = (const char *)array->buffers[1] + at * length;
    } else {
        char width = format[0] == 'u' || format[0] == 'z' ? 'i' : 'l';
        int64_t start = integer_at(width, array, at);
        length = integer_at(width, array, at + 1) - start;
        text = length ? (const char *)array->buffers[2] + start : "";
    }
    return strpbrk(format, "uU") ? tr_text(call, text, (size_t)length)
                                 : tr_bytes(call, text, (size_t)length);
}

static TrValue struct_at(TrCall *call, const ArrowSchema *type, const ArrowArray *array, int64_t at)
{
    size_t count = (size_t)type->n_children;
    TrValue *fields = tr_alloc(call, (count + 1) * sizeof *fields);
    for (size_t i = 0; fields && i < count; i++)
        fields[i] = arrow_value(call, type->children[i], array->children[i], at);
    return fields ? tr_tuple(call, fields, count) : tr_null();
}

static TrValue map_at(TrCall *call, const ArrowSchema *type, const ArrowArray *array, int64_t at)
{
    int64_t start = integer_at('i', array, at);
    size_t count = (size_t)(integer_at('i', array, at + 1) - start);
    TrValue *pairs = tr_alloc(call, (2 * count + 1) * sizeof *pairs);
    for (size_t i = 0; pairs && i < count; i++) {
        TrValue entry = arrow_value(call, type->children[0], array->children[0], start++);
        pairs[2 * i] = tr_cast(call, tr_field(entry, 0), TR_CHARARRAY);
        pairs[2 * i + 1] = tr_field(entry, 1);
    }
    return pairs ? tr_map(call, pairs, count) : tr_null();
}

static TrValue list_at(TrCall *call, const ArrowSchema *type, const ArrowArray *array, int64_t at)
{
    const char *format = type->format;
    int64_t start, count;
    if (format[1] == 'w') {
        count = strtol(format + 3, NULL, 10);
        start = at * count;
    } else if (format[1] == 'v') {
        start = format[2] == 'l' ? CELL(int32_t, 1) : CELL(int64_t, 1);
        count = format[2] == 'l' ? CELL(int32_t, 2) : CELL(int64_t, 2);
    } else {
        char width = format[1] == 'l' ? 'i' : 'l';
        start = integer_at(width, array, at);
        count = integer_at(width, array, at + 1) - start;
    }
    bool of_structs = strcmp(type->children[0]->format, "+s") == 0;
    TrBagBuilder *bag = tr_bag_begin(call);
    for (int64_t i = start; i < start + count; i++) {
        TrValue item = arrow_value(call, type->children[0], array->children[0], i);
        if (of_structs && item.type == TR_TUPLE)
            tr_bag_add(call, bag, item.as.fields, item.length);
        else
            tr_bag_add(call, bag, &item, 1);
    }
    return tr_bag_end(call, bag);
}

static TrValue run_at(TrCall *call, const ArrowSchema *type, const ArrowArray *array, int64_t at)
{
    const ArrowArray *ends = array->children[0];
    int64_t low = 0;
    for (int64_t high = ends->length; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (integer_at(type->children[0]->format[0], ends, ends->offset + middle) > at)
            high = middle;
        else
            low = middle + 1;
    }
    return arrow_value(call, type->children[1], array->children[1], low);
}

TrValue arrow_value(TrCall *call, const ArrowSchema *type, const ArrowArray *array, int64_t index)
{
    const char *format = type->format;
    int64_t at = array->offset + index;
    if (format[0] == '+' && format[1] == 'r')
        return run_at(call, type, array, at);
    if (format[0] == 'n' ||
        (array->null_count && array->buffers[0] && !bit_at(array->buffers[0], at)))
        return tr_null();
    if (type->dictionary)
        return arrow_value(call, type->dictionary, array->dictionary,
                           integer_at(format[0], array, at));
    switch (format[0]) {
    case 'b':
        return tr_boolean(bit_at(array->buffers[1], at));
    case 'c':
    case 'C':
    case 's':
    case 'S':
    case 'i':
        return tr_number(TR_INT, integer_at(format[0], array, at));
    case 'I':
    case 'l':
        return tr_long(integer_at(format[0], array, at));
    case 'L':
        return tr_cast(call, tr_printf(call, "%llu", (unsigned long long)CELL(uint64_t, 1)),
                       TR_BIGINTEGER);
    case 'e':
        return tr_float(half_float(CELL(uint16_t, 1)));
    case 'f':
        return tr_float(CELL(float, 1));
    case 'g':
        return tr_double(CELL(double, 1));
    case 'd':
        return decimal_at(call, format, array, at);
    case 't':
        return time_at(call, format, array, at);
    case '+':
        if (format[1] == 's')
            return struct_at(call, type, array, at);
        return (format[1] == 'm' ? map_at : list_at)(call, type, array, at);
    default:
        return text_at(call, format, array, at);
    }
}
