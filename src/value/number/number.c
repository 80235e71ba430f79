#include "value/number/number.h"

#include "value/number/charconv.h"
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
    if (number_quick_real(text, length, single, number))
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

#define EIGHT_DIGITS 100000000

/* The digits of a number below EIGHT_DIGITS, one in each byte. It is halved into fours, pairs and
 * digits; multiplying and shifting divides every part at once. */
static inline uint64_t spread_digits(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return tens | (pairs - 10 * tens) << 8;
}

static inline char *put_eight(char *out, uint32_t number)
{
    store64(out, spread_digits(number) | EVERY_BYTE('0'));
    return out + 8;
}

static inline char *put_up_to_eight(char *out, uint32_t number)
{
    uint64_t digits = spread_digits(number);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    store64(out, (digits | EVERY_BYTE('0')) >> 8 * zeros);
    return out + 8 - zeros;
}

size_t number_print_long(char *out, int64_t number)
{
    uint64_t magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
    *out = '-';
    char *at = out + (number < 0);
    if (magnitude < EIGHT_DIGITS)
        return (size_t)(put_up_to_eight(at, (uint32_t)magnitude) - out);
    uint64_t high = magnitude / EIGHT_DIGITS;
    if (high < EIGHT_DIGITS)
        at = put_up_to_eight(at, (uint32_t)high);
    else
        at = put_eight(put_up_to_eight(at, (uint32_t)(high / EIGHT_DIGITS)), high % EIGHT_DIGITS);
    return (size_t)(put_eight(at, magnitude % EIGHT_DIGITS) - out);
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

/* Prices and measurements have few places. No two decimals of up to 15 digits read as the same
 * double, so if this one reads back as the number, it is the shortest. */
size_t number_print_double(char *out, double number)
{
    double magnitude = fabs(number);
    if (!(magnitude >= 1e-3 && magnitude < 1e7))
        return print_real(out, number, false);
    int64_t scaled = ((int64_t)(magnitude * (2 * EIGHT_DIGITS)) + 1) / 2;
    if ((double)scaled / EIGHT_DIGITS != magnitude)
        return print_real(out, number, false);
    *out = '-';
    char *at = put_up_to_eight(out + (number < 0), (uint32_t)(scaled / EIGHT_DIGITS));
    *at++ = '.';
    uint64_t places = spread_digits((uint32_t)(scaled % EIGHT_DIGITS));
    store64(at, places | EVERY_BYTE('0'));
    return (size_t)(at - out) + 8 - (size_t)__builtin_clzll(places | 1) / 8;
}

size_t number_print_float(char *out, float number)
{
    return print_real(out, number, true);
}
