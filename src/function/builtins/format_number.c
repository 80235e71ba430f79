/* format_number.c - SPRINTF's numbers and times.
 * Java rounds a double's shortest digits half up, where C's printf rounds its exact value. */
#include "function/builtins/format.h"
#include "value/number/decimal.h"
#include "value/number/number.h"
#include "value/time/date_pattern.h"

#include <inttypes.h>
#include <math.h>

static void add_sign(Buffer *out, const Directive *directive, bool negative)
{
    if (negative)
        buffer_add_byte(out, directive->flags & FORMAT_BRACKETS ? '(' : '-');
    else if (directive->flags & (FORMAT_PLUS | FORMAT_SPACE))
        buffer_add_byte(out, directive->flags & FORMAT_PLUS ? '+' : ' ');
}

/* The number began at `start`, and its digits at `digits`. */
static void end_number(Buffer *out, const Directive *directive, bool negative, size_t start,
                       size_t digits)
{
    if (negative && directive->flags & FORMAT_BRACKETS)
        buffer_add_byte(out, ')');
    if (directive->flags & FORMAT_ZEROS)
        format_pad(out, start, digits, directive->width, '0');
}

/* The digit that counts tens to the power of `power`. */
static char digit_at(const Decimal *number, int64_t power)
{
    int64_t index = (int64_t)number->count - 1 - number->scale - power;
    return (char)(index >= 0 && index < (int64_t)number->count ? number->digits[index] : '0');
}

static int64_t leading_power(const Decimal *number)
{
    return decimal_is_zero(number) ? 0 : (int64_t)number->count - 1 - number->scale;
}

static void add_plain(Buffer *out, const Directive *directive, Decimal *number, int64_t places)
{
    if (number->scale > places)
        decimal_round(number, places, ROUND_HALF_UP);
    int64_t leading = leading_power(number);
    for (int64_t power = leading > 0 ? leading : 0; power >= -places; power--) {
        buffer_add_byte(out, digit_at(number, power));
        if (power > 0 && power % 3 == 0 && directive->flags & FORMAT_GROUPS)
            buffer_add_byte(out, ',');
        if (power == 0 && (places > 0 || directive->flags & FORMAT_ALTERNATE))
            buffer_add_byte(out, '.');
    }
}

static void round_to_digits(Decimal *number, int64_t digits)
{
    if ((int64_t)number->count > digits)
        decimal_round(number, number->scale - ((int64_t)number->count - digits), ROUND_HALF_UP);
}

static void add_scientific(Buffer *out, const Directive *directive, Decimal *number, int64_t places)
{
    round_to_digits(number, places + 1);
    int64_t power = leading_power(number);
    number->scale += power;
    add_plain(out, directive, number, places);
    buffer_printf(out, "e%+03" PRId64, power);
}

static void add_decimal(Buffer *out, const Directive *directive, Decimal *number)
{
    bool negative = number->negative;
    size_t start = out->length;
    add_sign(out, directive, negative);
    size_t digits = out->length;
    int64_t precision = directive->precision < 0 ? 6 : directive->precision;
    if (directive->conversion == 'g') {
        precision += precision == 0;
        round_to_digits(number, precision);
        int64_t power = leading_power(number);
        if (power >= -4 && power < precision)
            add_plain(out, directive, number, precision - 1 - power);
        else
            add_scientific(out, directive, number, precision - 1);
    } else if (directive->conversion == 'e') {
        add_scientific(out, directive, number, precision);
    } else {
        add_plain(out, directive, number, directive->conversion == 'd' ? 0 : precision);
    }
    end_number(out, directive, negative, start, digits);
}

static void add_infinity_or_nan(Buffer *out, const Directive *directive, double number)
{
    if (!isnan(number))
        add_sign(out, directive, number < 0);
    buffer_add_text(out, isnan(number) ? "NaN" : "Infinity");
    if (number < 0 && directive->flags & FORMAT_BRACKETS)
        buffer_add_byte(out, ')');
}

static void add_big(TrCall *call, Buffer *out, const Directive *directive, Value big)
{
    Decimal number;
    char *room = context_alloc(call_context(call), big.length);
    if (room && decimal_parse(big.as.text, big.length, room, &number))
        add_decimal(out, directive, &number);
}

bool format_real(TrCall *call, Buffer *out, const Directive *directive, Value value)
{
    if (value.type == TR_BIGDECIMAL) {
        add_big(call, out, directive, value);
    } else if (value.type != TR_FLOAT && value.type != TR_DOUBLE) {
        return false;
    } else if (!isfinite(value.as.real)) {
        add_infinity_or_nan(out, directive, value.as.real);
    } else {
        Digits digits = number_double_digits(value.as.real);
        Decimal number = { digits.text, (size_t)digits.count, digits.count - digits.point,
                           signbit(value.as.real) };
        add_decimal(out, directive, &number);
    }
    return true;
}

/* A negative int or long is written as its bits, and a biginteger with a sign. */
static bool add_in_radix(Buffer *out, const Directive *directive, Value value)
{
    int64_t number = value.as.integer;
    if (value.type == TR_BIGINTEGER && !number_parse_long(value.as.text, value.length, &number))
        return false;
    bool negative = value.type == TR_BIGINTEGER && number < 0;
    uint64_t bits = negative ? -(uint64_t)number : (uint64_t)number;
    bool octal = directive->conversion == 'o';
    size_t start = out->length;
    add_sign(out, directive, negative);
    if (directive->flags & FORMAT_ALTERNATE)
        buffer_add_text(out, octal ? "0" : "0x");
    size_t digits = out->length;
    buffer_printf(out, octal ? "%" PRIo64 : "%" PRIx64,
                  value.type == TR_INT ? (uint32_t)bits : bits);
    end_number(out, directive, negative, start, digits);
    return true;
}

bool format_whole(TrCall *call, Buffer *out, const Directive *directive, Value value)
{
    if (value.type != TR_INT && value.type != TR_LONG && value.type != TR_BIGINTEGER)
        return false;
    if (directive->conversion != 'd')
        return add_in_radix(out, directive, value);
    char text[NUMBER_ROOM];
    if (value.type != TR_BIGINTEGER)
        value = value_text(text, number_print_long(text, value.as.integer));
    add_big(call, out, directive, value);
    return true;
}

/* ---- Times ---- */

/* The letters after %t, as date patterns. */
static const char *const time_patterns[128] = {
    ['H'] = "HH",
    ['I'] = "hh",
    ['k'] = "H",
    ['l'] = "h",
    ['M'] = "mm",
    ['S'] = "ss",
    ['L'] = "SSS",
    ['N'] = "SSS'000000'",
    ['p'] = "a",
    ['z'] = "Z",
    ['Z'] = "z",
    ['B'] = "MMMM",
    ['b'] = "MMM",
    ['h'] = "MMM",
    ['A'] = "EEEE",
    ['a'] = "EEE",
    ['C'] = "CC",
    ['Y'] = "yyyy",
    ['y'] = "yy",
    ['j'] = "DDD",
    ['m'] = "MM",
    ['d'] = "dd",
    ['e'] = "d",
    ['R'] = "HH:mm",
    ['T'] = "HH:mm:ss",
    ['r'] = "hh:mm:ss a",
    ['D'] = "MM/dd/yy",
    ['F'] = "yyyy-MM-dd",
    ['c'] = "EEE MMM dd HH:mm:ss z yyyy",
};

bool format_time(TrCall *call, Buffer *out, const Directive *directive, Value value)
{
    Context *context = call_context(call);
    char part = directive->time_part;
    if (value.type == TR_LONG)
        value = datetime_in_default_zone(context, value.as.integer);
    if (value.type != TR_DATETIME)
        return false;
    if (part == 's' || part == 'Q') {
        buffer_printf(out, "%" PRId64, value.as.integer / (part == 's' ? 1000 : 1));
        return true;
    }
    const char *text = ascii_is_letter(part) ? time_patterns[(size_t)part] : NULL;
    DatePattern pattern;
    if (!text ||
        !date_pattern_compile(text, strlen(text), &context->arena, &pattern, &context->error))
        return false;
    size_t start = out->length;
    date_pattern_print(&pattern, value, out);
    for (size_t i = start; part == 'p' && i < out->length; i++)
        out->bytes[i] = ascii_lower(out->bytes[i]);
    return true;
}
