#include "printed.h"
#include "value/number/bignum.h"

static Value calculated(Value a, char operation, Value b)
{
    return bignum_arithmetic(test_context(), operation, a, b);
}

/* A type, the two sides with the operation between them, and the result. */
static const char *const sums[][5] = {
    { "biginteger", "18446744073709551615", "+", "1", "18446744073709551616" },
    { "biginteger", "5", "-", "18446744073709551621", "-18446744073709551616" },
    { "biginteger", "999999999999999999", "+", "999999999999999999", "1999999999999999998" },
    { "biginteger", "-1", "-", "9999999999999999999", "-10000000000000000000" },
    { "biginteger", "7", "-", "999999999999999999", "-999999999999999992" },
    { "biginteger", "999999999", "*", "-999999999", "-999999998000000001" },
    { "biginteger", "-999999999", "*", "-9999999999", "9999999989000000001" },
    { "biginteger", "-17", "/", "5", "-3" },
    { "biginteger", "-17", "%", "5", "-2" },
    { "biginteger", "-3", "/", "99999999999999999999999", "0" },
    { "biginteger", "1", "%", "0", "null" },
    { "bigdecimal", "-1.5", "+", "1.50", "0.00" },
    { "bigdecimal", "1e3", "*", "-2.0", "-2.0E+3" },
    { "bigdecimal", "0", "*", "-1.5", "0.0" },
    { "bigdecimal", "10", "/", "4", "2.500000" },
    { "bigdecimal", "-2.00000", "/", "3", "-0.6666667" },
    { "bigdecimal", "1", "/", "1e-3", "1000.000000" },
    { "bigdecimal", "1", "/", "0.00", "null" },
};

START_TEST(arithmetic_keeps_javas_scales)
{
    const char *const *row = sums[_i];
    Value result = calculated(loaded_as(row[0], row[1]), row[2][0], loaded_as(row[0], row[3]));
    ck_assert_str_eq(printed(result), row[4]);
    ck_assert(!context_failed(test_context()));
}
END_TEST

static Value random_integer(void)
{
    char text[120] = "-";
    size_t length = 2 + test_random(sizeof text - 2);
    for (size_t at = test_random(2); at < length; at++)
        text[at] = (char)('1' + test_random(9));
    return loaded_as("biginteger", text);
}

START_TEST(quotient_and_remainder_make_up_the_dividend)
{
    for (int i = 0; i < 2000; i++) {
        Value a = random_integer();
        Value b = random_integer();
        Value whole = calculated(calculated(a, '/', b), '*', b);
        Value sum = calculated(whole, '+', calculated(a, '%', b));
        ck_assert_str_eq(printed(calculated(sum, '+', bignum_negate(test_context(), a))), "0");
    }
}
END_TEST

static const char *average(const char *sum, int64_t count)
{
    return printed(bignum_average(test_context(), loaded_as("bigdecimal", sum), count));
}

START_TEST(an_average_has_up_to_34_digits)
{
    ck_assert_str_eq(average("10", 4), "2.5");
    ck_assert_str_eq(average("6.00", 3), "2.00");
    ck_assert_str_eq(average("0.0", 3), "0.0");
    ck_assert_str_eq(average("-2", 3), "-0.6666666666666666666666666666666667");
    ck_assert_str_eq(average("99999999999999999999999999999999999", 1),
                     "1.000000000000000000000000000000000E+35");
}
END_TEST

START_TEST(a_result_past_the_limit_fails)
{
    Value huge = loaded_as("bigdecimal", "1e99999");
    ck_assert_int_eq(calculated(huge, '*', huge).type, TR_NULL);
    ck_assert_str_eq(test_context()->error.message,
                     "a bigdecimal has more than the limit of 100000 digits");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, arithmetic_keeps_javas_scales, 0, COUNT_OF(sums));
    tcase_add_test(tests, quotient_and_remainder_make_up_the_dividend);
    tcase_add_test(tests, an_average_has_up_to_34_digits);
    tcase_add_test(tests, a_result_past_the_limit_fails);
}
