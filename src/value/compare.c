#include "value/compare.h"

#include "value/encode/key.h"

#include <math.h>

static int compare_reals(double a, double b)
{
    if (a < b)
        return -1;
    if (a > b)
        return 1;
    if (a == b)
        return !!signbit(b) - !!signbit(a);
    return !!isnan(a) - !!isnan(b);
}

static int compare_tuples(Context *context, Value a, Value b)
{
    int order = (a.length > b.length) - (a.length < b.length);
    for (size_t i = 0; order == 0 && i < a.length; i++)
        order = value_compare(context, a.as.fields[i], b.as.fields[i]);
    return order;
}

/* For the types whose keys take work to put in a standard form. */
static int compare_keys(Context *context, Value a, Value b)
{
    Buffer keys = { 0 };
    key_encode(&keys, a, KEY_ASCENDING);
    size_t split = keys.length;
    key_encode(&keys, b, KEY_ASCENDING);
    int order = 0;
    if (keys.failed)
        error_no_memory(&context->error);
    else
        order = bytes_compare(keys.bytes, split, keys.bytes + split, keys.length - split);
    buffer_free(&keys);
    return order;
}

int value_compare(Context *context, Value a, Value b)
{
    if (a.type != b.type)
        return a.type < b.type ? -1 : 1;
    switch (a.type) {
    case TR_NULL:
        return 0;
    case TR_BOOLEAN:
    case TR_INT:
    case TR_LONG:
    case TR_DATETIME:
        return (a.as.integer > b.as.integer) - (a.as.integer < b.as.integer);
    case TR_FLOAT:
    case TR_DOUBLE:
        return compare_reals(a.as.real, b.as.real);
    case TR_BYTEARRAY:
    case TR_CHARARRAY:
        return bytes_compare(a.as.text, a.length, b.as.text, b.length);
    case TR_TUPLE:
        return compare_tuples(context, a, b);
    default:
        return compare_keys(context, a, b);
    }
}
