#include "value/number/number.h"

#include "value/number/charconv.h"
#include "value/number/digits.h"
#include "value/number/number_quick.h"
#include "value/reader.h"

#include <math.h>

/* ---- Reading ---- */

bool number_parse_long(const char *text, size_t length, int64_t *number)
{
    Reader in = reader_of(text, length);
    int sign = reader_take_sign(&in);
    if (reader_done(&in))
        return false;
    int64_t sum = 0;
    for (; !reader_done(&in); in.at++) {
        if (!ascii_is_digit(*in.at) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, sign * (*in.at - '0'), &sum))
            return false;
    }
    *number = sum;
    return true;
}

static bool is_exactly(Reader in, const char *word)
{
    return bytes_compare(in.at, reader_left(&in), word, strlen(word)) == 0;
}

static const char *find_exponent(Reader in, bool hexadecimal)
{
    while (!reader_done(&in) && ascii_lower(*in.at) != (hexadecimal ? 'p' : 'e'))
        in.at++;
    return in.at;
}

/* Of a number that is out of range: whether it is too large rather than too small. */
static bool is_huge(Reader in, bool hexadecimal)
{
    Reader tail = { find_exponent(in, hexadecimal), in.end };
    in.end = tail.at;
    int64_t exponent = 0;
    if (reader_take(&tail, hexadecimal ? 'p' : 'e'))
        reader_take_signed(&tail, SIZE_MAX, &exponent);
    const char *point = memchr(in.at, '.', reader_left(&in));
    while (reader_peek(&in) == '0' || reader_peek(&in) == '.')
        in.at++;
    return ((point ? point : in.end) - in.at) * (hexadecimal ? 4 : 1) + exponent > 0;
}

static bool parse_magnitude(Reader in, bool single, double *number)
{
    if (is_exactly(in, "NaN") || is_exactly(in, "Infinity")) {
        *number = *in.at == 'N' ? NAN : INFINITY;
        return true;
    }
    if (!ascii_is_digit(reader_peek(&in)) && reader_peek(&in) != '.')
        return false;
    if (ascii_lower(in.end[-1]) == 'f' || ascii_lower(in.end[-1]) == 'd')
        in.end--;
    bool hexadecimal = reader_take_word(&in, "0x");
    if (hexadecimal &&
        (find_exponent(in, true) == in.end || *in.at == '-' || ascii_lower(*in.at) > 'f'))
        return false;
    CharsResult result = chars_read(in.at, in.end, hexadecimal, single, number);
    if (result == CHARS_OUT_OF_RANGE)
        *number = is_huge(in, hexadecimal) ? INFINITY : 0;
    return result != CHARS_MALFORMED;
}

static bool parse_real(const char *text, size_t length, bool single, double *number)
{
    if (number_quick_real(text, length, false, single, number))
        return true;
    Reader in = reader_trimmed(text, length);
    int sign = reader_take_sign(&in);
    if (!parse_magnitude(in, single, number))
        return false;
    *number *= sign;
    return true;
}

bool number_parse_double(const char *text, size_t length, double *number)
{
    return parse_real(text, length, false, number);
}

bool number_parse_float(const char *text, size_t length, float *number)
{
    double wide = 0;
    bool parsed = parse_real(text, length, true, &wide);
    *number = (float)wide;
    return parsed;
}

/* ---- Printing whole numbers ---- */

/* Each macro adds every digit in turn to the text so far. */
#define FOURTH(s) s "0", s "1", s "2", s "3", s "4", s "5", s "6", s "7", s "8", s "9"
#define THIRD(s)                                                                                   \
    FOURTH(s "0"), FOURTH(s "1"), FOURTH(s "2"), FOURTH(s "3"), FOURTH(s "4"), FOURTH(s "5"),      \
        FOURTH(s "6"), FOURTH(s "7"), FOURTH(s "8"), FOURTH(s "9")
#define SECOND(s)                                                                                  \
    THIRD(s "0"), THIRD(s "1"), THIRD(s "2"), THIRD(s "3"), THIRD(s "4"), THIRD(s "5"),            \
        THIRD(s "6"), THIRD(s "7"), THIRD(s "8"), THIRD(s "9")

const char four_digits[10000][4] = { SECOND("0"), SECOND("1"), SECOND("2"), SECOND("3"),
                                     SECOND("4"), SECOND("5"), SECOND("6"), SECOND("7"),
                                     SECOND("8"), SECOND("9") };

size_t number_print_long(char *out, int64_t number)
{
    return (size_t)(put_whole(out, number) - out);
}

/* ---- Printing floating-point numbers ---- */

static Digits shortest_digits(double number, bool single)
{
    char text[NUMBER_ROOM] = { 0 };
    const char *end = chars_write(text, text + sizeof text, single, fabs(number));
    const char *exponent = end[-4] == 'e' ? end - 4 : end - 5;
    Reader in = { exponent + 1, end };
    int64_t power = 0;
    reader_take_signed(&in, 3, &power);
    Digits digits = { .count = exponent == text + 1 ? 1 : (int)(exponent - text) - 1,
                      .point = (int)power + 1 };
    memcpy(digits.text, text + 1, 24);
    digits.text[0] = text[0];
    if (digits.count == 2 && digits.text[1] == '0')
        digits.count = 1;
    return digits;
}

Digits number_double_digits(double number)
{
    return shortest_digits(number, false);
}

static char *put(char *out, const char *text, size_t length)
{
    bytes_copy(out, text, length);
    return out + length;
}

/* Puts `whole` digits, padded with zeros, then the point, and then at least one digit. */
static char *put_pointed(char *out, const Digits *digits, int whole)
{
    memset(out, '0', 8);
    put(out, digits->text, size_min((size_t)whole, (size_t)digits->count));
    out = put(out + whole, ".", 1);
    if (digits->count <= whole)
        return put(out, "0", 1);
    return put(out, digits->text + whole, (size_t)(digits->count - whole));
}

static char *put_magnitude(char *out, double magnitude, bool single)
{
    if (isinf(magnitude))
        return put(out, "Infinity", 8);
    Digits digits = shortest_digits(magnitude, single);
    if (digits.point > 7 || digits.point < -2) {
        out = put(put_pointed(out, &digits, 1), "E", 1);
        return out + number_print_long(out, digits.point - 1);
    }
    if (digits.point > 0)
        return put_pointed(out, &digits, digits.point);
    return put(put(out, "0.00", (size_t)(2 - digits.point)), digits.text, (size_t)digits.count);
}

static size_t print_real(char *out, double number, bool single)
{
    if (isnan(number))
        return (size_t)(put(out, "NaN", 3) - out);
    *out = '-';
    return (size_t)(put_magnitude(out + (signbit(number) != 0), fabs(number), single) - out);
}

static const uint64_t powers_of_ten[] = {
    1,
    10,
    100,
    1000,
    10000,
    100000,
    1000000,
    10000000,
    100000000,
    1000000000,
    10000000000,
    100000000000,
    1000000000000,
    10000000000000,
    100000000000000,
    1000000000000000,
    10000000000000000,
    100000000000000000,
    1000000000000000000,
    10000000000000000000U,
};

/* The places of the shortest decimal that reads back as `magnitude`, as a number of 19 digits.
 *
 * The double is mantissa / 2^shift, and what lies within half a step of it reads back as it. Scaled
 * by the least power of ten that is not below 2^shift, that interval is from 1 to 10 wide. So it
 * holds at most one multiple of ten, which is then the shortest; or else the nearest integer is.
 * From 1e-3 to 1e7 all of this is exact in 128 bits, and no end of the interval is an integer. */
static uint64_t shortest_places(double magnitude)
{
    uint64_t bits = load64(&magnitude);
    uint64_t mantissa = (bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;
    unsigned shift = 1075 - (unsigned)(bits >> 52);
    unsigned places = (shift * 1233 >> 12) + 1;
    uint64_t scale = powers_of_ten[places];
    uint64_t below_one = (UINT64_C(1) << shift) - 1;
    unsigned __int128 scaled = (unsigned __int128)(mantissa & below_one) * scale;
    uint64_t lowest = (uint64_t)((scaled - scale / 2) >> shift) + 1;
    uint64_t tens = (uint64_t)((scaled + scale / 2) >> shift) / 10 * 10;
    uint64_t is_odd = (uint64_t)(scaled >> shift) & 1; /* A tie goes to the even one. */
    uint64_t nearest = (uint64_t)((scaled + below_one / 2 + is_odd) >> shift);
    return (scaled == 0 ? 0 : tens >= lowest ? tens : nearest) * powers_of_ten[19 - places];
}

static char *put_without_last_zeros(char *out, uint32_t number)
{
    uint64_t text = eight_digits(number);
    store64(out, text);
    return out + 8 - leading_zero_bytes((text ^ EVERY_BYTE('0')) | 1);
}

/* Most doubles have no exponent, and are printed without the library, in half its time. */
size_t number_print_double(char *out, double number)
{
    double magnitude = fabs(number);
    if (!(magnitude >= 1e-3 && magnitude < 1e7))
        return print_real(out, number, false);
    *out = '-';
    char *at = put_up_to_eight_digits(out + (number < 0), (uint32_t)magnitude);
    *at++ = '.';
    uint64_t places = shortest_places(magnitude);
    uint64_t rest = places % powers_of_ten[11];
    uint32_t last = (uint32_t)(places / powers_of_ten[11]);
    if (rest) {
        at = put_eight_digits(at, last);
        last = (uint32_t)(rest / 1000);
    }
    if (rest % 1000) {
        at = put_eight_digits(at, last);
        last = (uint32_t)(rest % 1000 * 100000);
    }
    return (size_t)(put_without_last_zeros(at, last) - out);
}

size_t number_print_float(char *out, float number)
{
    return print_real(out, number, true);
}
