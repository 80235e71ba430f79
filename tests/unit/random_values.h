/* random_values.h - awkward values of every type, for property tests. */
#ifndef TROTTER_TESTS_RANDOM_VALUES_H
#define TROTTER_TESTS_RANDOM_VALUES_H

#include "support.h"
#include "value/bag.h"
#include "value/print.h"

#include <math.h>

#define ONE_OF(choices) ((choices)[test_random(COUNT_OF(choices))])

static inline int64_t random_integer(void)
{
    int64_t magnitude = (int64_t)(test_random(INT64_MAX) >> test_random(64));
    return test_random(2) ? magnitude : ~magnitude;
}

static inline Value random_bytes(Type type)
{
    static const char alphabet[] = { 0, 1, 2, 'a', 'a', 'a', 'a', 'a', 'b', (char)0xFF };
    char text[40];
    size_t length = test_random(1 + test_random(sizeof text));
    bool plain = test_random(2);
    for (size_t i = 0; i < length; i++)
        text[i] = plain && test_random(8) ? 'a' : ONE_OF(alphabet);
    return context_copy_bytes(test_context(), type, text, length);
}

static inline Value random_value(size_t depth);

static inline Value random_collection(Type type, size_t depth)
{
    size_t count = test_random(4);
    Value *cells = context_cells(test_context(), 2 * count);
    for (size_t i = 0; i < count; i++) {
        if (type == TR_MAP) {
            cells[2 * i] = value_text(&"abcd"[i], 1);
            cells[2 * i + 1] = random_value(depth);
        } else {
            cells[i] = type == TR_BAG ? random_collection(TR_TUPLE, depth) : random_value(depth);
        }
    }
    if (type == TR_BAG)
        return bag_wrap(test_context(), cells, count);
    return type == TR_MAP ? value_map(cells, count) : value_tuple(cells, count);
}

static inline Value random_value(size_t depth)
{
    static const double reals[] = { 0, -0.0, 1, -1, 0.5, -2.25, 1e30, INFINITY, -INFINITY, NAN };
    static const char *const numbers[] = { "0", "7", "-7", "10", "123456789012345678901" };
    Type type = (Type)test_random(depth ? TYPE_COUNT : TR_MAP);
    if (type_is_complex(type))
        return random_collection(type, depth - 1);
    if (type_is_text(type))
        return random_bytes(type);
    const char *number = ONE_OF(numbers);
    if (type_has_bytes(type))
        return value_bytes(type, number, strlen(number));
    if (type == TR_FLOAT || type == TR_DOUBLE)
        return type == TR_FLOAT ? tr_float((float)ONE_OF(reals)) : tr_double(ONE_OF(reals));
    if (type <= TR_BOOLEAN)
        return type == TR_NULL ? tr_null() : tr_boolean(test_random(2));
    if (type == TR_DATETIME)
        return tr_number(type, random_integer() % 1000000000000);
    return type == TR_INT ? tr_int((int32_t)random_integer()) : tr_long(random_integer());
}

static inline void assert_same_value(Value a, Value b)
{
    Buffer texts[2] = { { 0 }, { 0 } };
    value_print(&texts[0], a);
    value_print(&texts[1], b);
    int order = bytes_compare(texts[0].bytes, texts[0].length, texts[1].bytes, texts[1].length);
    ck_assert_msg(a.type == b.type && order == 0, "%s is not %s", buffer_text(&texts[0]),
                  buffer_text(&texts[1]));
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
}

#endif
