/* The key and row encodings. */
#include "random_values.h"
#include "value/compare.h"
#include "value/encode/key.h"
#include "value/encode/row.h"

enum {
    TRIALS = 20000
};

static int sign(int order)
{
    return (order > 0) - (order < 0);
}

static int compare_as_keys(Value a, Value b, KeyOrder order)
{
    Buffer keys = { 0 };
    key_encode(&keys, a, order);
    size_t a_length = keys.length;
    key_encode(&keys, b, order);
    size_t b_length = keys.length - a_length;
    int ranking = memcmp(keys.bytes, keys.bytes + a_length, size_min(a_length, b_length));
    ck_assert_msg(ranking != 0 || a_length == b_length, "one key is a prefix of another");
    buffer_free(&keys);
    return sign(ranking);
}

static Value decimal(const char *text)
{
    return value_bytes(TR_BIGDECIMAL, text, strlen(text));
}

START_TEST(keys_rank_as_values_do)
{
    for (size_t i = 0; i < TRIALS; i++) {
        Value a = random_value(2);
        Value b = random_value(2);
        while (i % 4 && b.type != a.type)
            b = random_value(2);
        int expected = sign(value_compare(test_context(), a, b));
        ck_assert_int_eq(compare_as_keys(a, b, KEY_ASCENDING), expected);
        ck_assert_int_eq(compare_as_keys(a, b, KEY_DESCENDING), -expected);
    }
}
END_TEST

START_TEST(nulls_can_come_last)
{
    Value pairs[] = { tr_int(1), tr_null(), tr_int(1), tr_int(9) };
    ck_assert_int_eq(compare_as_keys(tr_null(), bag_empty(), KEY_NULLS_LAST), 1);
    ck_assert_int_eq(
        compare_as_keys(value_tuple(pairs, 2), value_tuple(pairs + 2, 2), KEY_NULLS_LAST), 1);
}
END_TEST

START_TEST(decimals_rank_by_value)
{
    static const char *const rising[] = { "-1E+3", "-999.5", "-10",  "-9.99", "-0.011", "-0.01",
                                          "0",     "1E-7",   "0.05", "0.5",   "1",      "1.01",
                                          "1.1",   "9",      "10",   "10.5",  "1.2E+2" };
    for (size_t i = 1; i < COUNT_OF(rising); i++)
        ck_assert_int_eq(compare_as_keys(decimal(rising[i - 1]), decimal(rising[i]), 0), -1);
    ck_assert_int_eq(compare_as_keys(decimal("1.0"), decimal("1.00"), KEY_ASCENDING), 0);
    ck_assert_int_eq(compare_as_keys(decimal("100"), decimal("1E+2"), KEY_ASCENDING), 0);
    ck_assert_int_eq(compare_as_keys(decimal("0.00"), decimal("0E+3"), KEY_ASCENDING), 0);
}
END_TEST

static Value numbers_bag(int64_t first, int64_t step, size_t count)
{
    BagBuilder bag = bag_begin(test_context());
    for (size_t i = 0; i < count; i++)
        bag_add(&bag, (Value[]){ tr_long(first + step * (int64_t)i) }, 1);
    return bag_end(&bag);
}

START_TEST(bags_of_any_size_are_equal_in_any_order)
{
    size_t count = _i ? 5000 : 3;
    Value bag = numbers_bag(1, 1, count);
    ck_assert_int_eq(compare_as_keys(bag, numbers_bag((int64_t)count, -1, count), 0), 0);
    ck_assert_int_ne(compare_as_keys(bag, numbers_bag(2, 1, count), 0), 0);
}
END_TEST

START_TEST(keys_read_back_unless_lossy)
{
    Buffer key = { 0 };
    for (size_t i = 0; i < TRIALS; i++, key.length = 0) {
        Value value = random_value(2);
        KeyOrder order = (KeyOrder)test_random(3);
        if (key_encode(&key, value, order) & KEY_IS_LOSSY)
            continue;
        const char *at = key.bytes;
        assert_same_value(key_decode(test_context(), &at, order), value);
        ck_assert_ptr_eq(at, key.bytes + key.length);
    }
    buffer_free(&key);
}
END_TEST

START_TEST(rows_read_back)
{
    Buffer row = { 0 };
    for (size_t i = 0; i < TRIALS; i++, row.length = 0) {
        Value value = i ? random_value(3) : numbers_bag(1, 1, 5000);
        if (value.type == TR_DATETIME)
            value.zone.offset = -5 * 3600;
        row_encode(&row, value);
        const char *at = row.bytes;
        assert_same_value(row_decode(test_context(), &at), value);
        ck_assert_ptr_eq(at, row.bytes + row.length);
    }
    buffer_free(&row);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, keys_rank_as_values_do);
    tcase_add_test(tests, nulls_can_come_last);
    tcase_add_test(tests, decimals_rank_by_value);
    tcase_add_loop_test(tests, bags_of_any_size_are_equal_in_any_order, 0, 2);
    tcase_add_test(tests, keys_read_back_unless_lossy);
    tcase_add_test(tests, rows_read_back);
}
