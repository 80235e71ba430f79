#include "value/number/decimal.h"

#include "value/number/number.h"
#include "value/reader.h"

static size_t take_digits(Reader *in, Decimal *decimal)
{
    Reader rest = *in;
    char *digits = decimal->digits;
    size_t count = decimal->count;
    for (; ascii_is_digit(reader_peek(&rest)); rest.at++) {
        digits[count] = *rest.at;
        count += count > 0 || *rest.at != '0';
    }
    decimal->count = count;
    size_t taken = (size_t)(rest.at - in->at);
    *in = rest;
    return taken;
}

bool decimal_parse(const char *text, size_t length, char *room, Decimal *decimal)
{
    Reader in = reader_of(text, length);
    *decimal = (Decimal){ .digits = room, .negative = reader_take_sign(&in) < 0 };
    size_t whole = take_digits(&in, decimal);
    size_t places = reader_take(&in, '.') ? take_digits(&in, decimal) : 0;
    int64_t exponent = 0;
    if (whole + places == 0 ||
        (reader_take(&in, 'e') && !reader_take_signed(&in, SIZE_MAX, &exponent)))
        return false;
    if (decimal->count == 0)
        room[decimal->count++] = '0';
    decimal->scale = (int64_t)places - exponent;
    return reader_done(&in);
}

/* The point goes after `whole` digits, unless none would follow it. */
static char *put_digits(char *out, const Decimal *decimal, size_t whole)
{
    out = mempcpy(out, decimal->digits, whole);
    if (whole == decimal->count)
        return out;
    *out++ = '.';
    return mempcpy(out, decimal->digits + whole, decimal->count - whole);
}

size_t decimal_print(char *out, const Decimal *decimal)
{
    char *at = out;
    if (decimal->negative && !decimal_is_zero(decimal))
        *at++ = '-';
    int64_t exponent = (int64_t)decimal->count - 1 - decimal->scale;
    if (decimal->scale < 0 || exponent < -6) {
        at = put_digits(at, decimal, 1);
        at = mempcpy(at, "E+", exponent < 0 ? 1 : 2);
        at += number_print_long(at, exponent);
    } else if (exponent >= 0) {
        at = put_digits(at, decimal, (size_t)exponent + 1);
    } else {
        at = put_digits(mempcpy(at, "0.00000", (size_t)(1 - exponent)), decimal, decimal->count);
    }
    return (size_t)(at - out);
}

/* `against_half` is negative, zero or positive as the dropped digits, which are not all zero, are
 * below, at or above one half. */
static bool rounds_away(Rounding rounding, bool negative, int against_half, bool is_odd)
{
    switch (rounding) {
    case ROUND_UP:
        return true;
    case ROUND_DOWN:
        return false;
    case ROUND_CEILING:
        return !negative;
    case ROUND_FLOOR:
        return negative;
    case ROUND_HALF_UP:
        return against_half >= 0;
    case ROUND_HALF_DOWN:
        return against_half > 0;
    default:
        return against_half > 0 || (against_half == 0 && is_odd);
    }
}

/* There is room for one more digit, as one has just been dropped. */
static void increment(Decimal *decimal)
{
    size_t at = decimal->count;
    while (at > 0 && decimal->digits[at - 1] == '9')
        decimal->digits[--at] = '0';
    if (at > 0) {
        decimal->digits[at - 1]++;
        return;
    }
    decimal->digits[decimal->count++] = '0';
    decimal->digits[0] = '1';
}

bool decimal_round(Decimal *decimal, int64_t scale, Rounding rounding)
{
    if (scale >= decimal->scale)
        return true;
    uint64_t dropped = (uint64_t)(decimal->scale - scale);
    size_t kept = decimal->count - size_min(dropped, decimal->count);
    const char *digit = decimal->digits + kept;
    const char *end = decimal->digits + decimal->count;
    int first = dropped <= decimal->count ? *digit++ - '0' : 0;
    while (digit < end && *digit == '0')
        digit++;
    bool has_more = digit < end;
    bool is_exact = first == 0 && !has_more;
    bool is_odd = kept > 0 && decimal->digits[kept - 1] % 2;

    decimal->count = kept;
    decimal->scale = scale;
    if (!is_exact &&
        rounds_away(rounding, decimal->negative, first == 5 ? has_more : first - 5, is_odd))
        increment(decimal);
    if (decimal->count == 0)
        decimal->digits[decimal->count++] = '0';
    return is_exact;
}
