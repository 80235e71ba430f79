#include "printed.h"
#include "value/number/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum {
    TRIALS = 20000
};

static const struct {
    double number;
    const char *text;
} doubles[] = {
    { 0.0, "0.0" },
    { -0.0, "-0.0" },
    { 250, "250.0" },
    { -0.001, "-0.001" },
    { 0.0009, "9.0E-4" },
    { 0.00123456789, "0.00123456789" },
    { 9999999.99999999, "9999999.99999999" },
    { 9999999.999999998, "9999999.999999998" },
    { 1e7, "1.0E7" },
    { 0.1 + 0.2, "0.30000000000000004" },
    { 1e100, "1.0E100" },
    { DBL_MAX, "1.7976931348623157E308" },
    { DBL_TRUE_MIN, "4.9E-324" },
    { -INFINITY, "-Infinity" },
    { NAN, "NaN" },
};

START_TEST(doubles_print_in_javas_notation)
{
    ck_assert_str_eq(printed(tr_double(doubles[_i].number)), doubles[_i].text);
}
END_TEST

START_TEST(floats_print_their_own_digits)
{
    ck_assert_str_eq(printed(tr_float(0.1f)), "0.1");
    ck_assert_str_eq(printed(tr_float(1000000)), "1000000.0");
    ck_assert_str_eq(printed(tr_float(1234567890.0f)), "1.234568E9");
    ck_assert_str_eq(printed(tr_float(FLT_TRUE_MIN)), "1.4E-45");
}
END_TEST

START_TEST(longs_of_every_length_print_and_read_back)
{
    for (int i = 0; i < TRIALS; i++) {
        int64_t number = (int64_t)test_random(UINT64_MAX) >> test_random(64);
        number = i == 0 ? INT64_MIN : i == 1 ? INT64_MAX : number;
        char text[NUMBER_ROOM];
        snprintf(text, sizeof text, "%" PRId64, number);
        ck_assert_str_eq(printed(tr_long(number)), text);
        ck_assert_int_eq(loaded_as("long", text).as.integer, number);
        ck_assert_int_eq(loaded_as("int", text).type, number == (int32_t)number ? TR_INT : TR_NULL);
    }
}
END_TEST

START_TEST(decimals_read_as_the_c_library_reads_them)
{
    for (int i = 0; i < TRIALS; i++) {
        char text[32] = "-";
        size_t length = 3 + test_random(22);
        for (size_t at = test_random(2); at < length; at++)
            text[at] = (char)('0' + test_random(10));
        text[1 + test_random(length - 1)] = '.';
        ck_assert_msg(loaded_as("double", text).as.real == strtod(text, NULL), "%s", text);
        ck_assert_msg(loaded_as("float", text).as.real == strtof(text, NULL), "%s", text);
    }
}
END_TEST

START_TEST(doubles_print_their_fewest_digits_and_read_back)
{
    for (int i = 0; i < TRIALS; i++) {
        double number = (double)(1 + test_random(UINT64_C(1) << test_random(56))) /
                        pow(10, (double)test_random(20));
        const char *text = printed(tr_double(number));
        ck_assert_msg(strtod(text, NULL) == number, "%s", text);
        const char *digits = text + strspn(text, "0.");
        size_t count = strcspn(digits, "E");
        while (digits[count - 1] == '0' || digits[count - 1] == '.')
            count--;
        count -= memchr(digits, '.', count) != NULL;
        ck_assert_int_eq(count, number_double_digits(number).count);
    }
}
END_TEST

/* The library's digits are the nearest of the shortest. Few bits make ties between them. */
START_TEST(doubles_without_an_exponent_print_the_librarys_digits)
{
    for (int i = 0; i < TRIALS; i++) {
        uint64_t dropped = test_random(53);
        uint64_t mantissa = (test_random(UINT64_C(1) << 52) >> dropped << dropped) | UINT64_C(1)
                                                                                         << 52;
        double number = ldexp((double)(mantissa - test_random(2)), (int)test_random(32) - 61);
        Digits expected = number_double_digits(number);
        char digits[NUMBER_ROOM] = "";
        size_t count = 0;
        for (const char *at = printed(tr_double(number)); *at; at++) {
            if (*at != '.' && (count || *at != '0'))
                digits[count++] = *at;
        }
        while (count > 1 && digits[count - 1] == '0')
            count--;
        ck_assert_int_eq(count, expected.count);
        ck_assert_mem_eq(digits, expected.text, count);
    }
}
END_TEST

START_TEST(a_stray_byte_anywhere_spoils_a_number)
{
    for (size_t length = 3; length <= 18; length++) {
        for (int byte = 0; byte < 256; byte++) {
            char text[] = "123456789012345678";
            text[1 + test_random(length - 2)] = (char)byte;
            if (byte && strchr("0123456789.eE", byte))
                continue;
            ck_assert_int_eq(cast_to("long", loaded(text, length)).type, TR_NULL);
            ck_assert_int_eq(cast_to("double", loaded(text, length)).type, TR_NULL);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, doubles_print_in_javas_notation, 0, COUNT_OF(doubles));
    tcase_add_test(tests, floats_print_their_own_digits);
    tcase_add_test(tests, longs_of_every_length_print_and_read_back);
    tcase_add_test(tests, decimals_read_as_the_c_library_reads_them);
    tcase_add_test(tests, doubles_print_their_fewest_digits_and_read_back);
    tcase_add_test(tests, doubles_without_an_exponent_print_the_librarys_digits);
    tcase_add_test(tests, a_stray_byte_anywhere_spoils_a_number);
}
