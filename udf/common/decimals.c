#include "common/decimals.h"

#include <inttypes.h>

__extension__ typedef unsigned __int128 Magnitude;

enum {
    DIGITS_ROOM = 40,
    MOST_LEADING_ZEROS = 5, /* After the point. With more, a bigdecimal prints an exponent. */
};

/* Writes backwards from `end`, and returns the start. */
static char *print_digits(char *end, Magnitude number)
{
    for (; number > UINT64_MAX; number /= 10)
        *--end = (char)('0' + (int)(number % 10));
    uint64_t rest = (uint64_t)number;
    do
        *--end = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    return end;
}

static TrValue with_scale(TrCall *call, bool negative, const char *digits, size_t count,
                          int32_t scale)
{
    if (scale < 0 || (size_t)scale > count + MOST_LEADING_ZEROS) {
        TrValue text = tr_printf(call, "%s%.*sE%" PRId64, negative ? "-" : "", (int)count, digits,
                                 -(int64_t)scale);
        TrValue number = tr_cast(call, text, TR_BIGDECIMAL);
        return number.type != TR_NULL
                   ? number
                   : tr_fail(call, "a decimal's scale of %" PRId32 " is out of range", scale);
    }
    size_t places = (size_t)scale;
    size_t whole = count > places ? count - places : 0;
    char *text = tr_alloc(call, whole + places + sizeof "-0.");
    if (!text)
        return tr_null();
    char *end = text;
    if (negative)
        *end++ = '-';
    if (whole == 0)
        *end++ = '0';
    memcpy(end, digits, whole);
    end += whole;
    if (places > 0) {
        *end++ = '.';
        memset(end, '0', places);
        end += places;
        memcpy(end - (count - whole), digits + whole, count - whole);
    }
    return (TrValue){ .type = TR_BIGDECIMAL, .length = (uint32_t)(end - text), .as.text = text };
}

TrValue decimal_from_unscaled(TrCall *call, Unscaled unscaled, int32_t scale)
{
    char room[DIGITS_ROOM];
    char *end = room + sizeof room;
    char *digits = print_digits(end, unscaled < 0 ? -(Magnitude)unscaled : (Magnitude)unscaled);
    return with_scale(call, unscaled < 0, digits, (size_t)(end - digits), scale);
}

TrValue decimal_from_bytes(TrCall *call, const void *bytes, size_t length, int32_t scale)
{
    const unsigned char *given = bytes;
    if (length <= sizeof(Unscaled)) {
        Magnitude bits = length > 0 && given[0] >= 0x80 ? ~(Magnitude)0 : 0;
        for (size_t i = 0; i < length; i++)
            bits = bits << 8 | given[i];
        return decimal_from_unscaled(call, (Unscaled)bits, scale);
    }
    TrValue whole = tr_biginteger(call, bytes, length);
    if (whole.type == TR_NULL)
        return tr_fail(call, "a decimal of %zu bytes is too large for a bigdecimal", length);
    bool negative = whole.as.text[0] == '-';
    return with_scale(call, negative, whole.as.text + negative, whole.length - negative, scale);
}

TrValue biginteger_from_unsigned(TrCall *call, uint64_t number)
{
    TrValue value = decimal_from_unscaled(call, number, 0);
    if (value.type != TR_NULL)
        value.type = TR_BIGINTEGER;
    return value;
}

/* An unscaled integer: these digits, which may have a point among them, and then some zeros. */
typedef struct Digits {
    bool negative;
    const char *start;
    const char *end;
    int64_t zeros;
} Digits;

static int64_t read_exponent(const char *at, const char *end)
{
    int64_t exponent = 0;
    for (const char *c = at; c < end; c++)
        exponent = *c >= '0' && *c <= '9' ? exponent * 10 + (*c - '0') : 0;
    return memchr(at, '-', (size_t)(end - at)) ? -exponent : exponent;
}

static bool rescale(TrCall *call, TrValue number, int32_t precision, int32_t scale,
                    const char *column, Digits *digits)
{
    const char *start = number.as.text;
    const char *mark = memchr(start, 'E', number.length);
    const char *end = mark ? mark : start + number.length;
    const char *point = memchr(start, '.', (size_t)(end - start));
    int64_t zeros = scale + read_exponent(end, start + number.length);
    zeros -= point ? end - point - 1 : 0;
    while (start < end && (*start < '1' || *start > '9'))
        start++;
    for (; start < end && (end[-1] == '0' || end[-1] == '.'); end--)
        zeros += end[-1] == '0';
    *digits = (Digits){ number.as.text[0] == '-', start, end, start < end ? zeros : 0 };
    int64_t count = end - start - (point && point > start && point < end);
    if (digits->zeros >= 0 && count + digits->zeros <= precision)
        return true;
    tr_fail(call,
            "%.*s does not fit the column \"%s\", a decimal of %" PRId32 " digits with %" PRId32
            " after the point",
            (int)(number.length < 100 ? number.length : 100), number.as.text, column ? column : "",
            precision, scale);
    return false;
}

bool decimal_to_unscaled(TrCall *call, TrValue number, int32_t precision, int32_t scale,
                         const char *column, Unscaled *unscaled)
{
    Digits digits;
    precision = precision < MOST_UNSCALED_DIGITS ? precision : MOST_UNSCALED_DIGITS;
    if (!rescale(call, number, precision, scale, column, &digits))
        return false;
    Unscaled sum = 0;
    for (const char *c = digits.start; c < digits.end; c++)
        sum = *c == '.' ? sum : sum * 10 + (*c - '0');
    while (digits.zeros-- > 0)
        sum *= 10;
    *unscaled = digits.negative ? -sum : sum;
    return true;
}

TrValue decimal_to_bytes(TrCall *call, TrValue number, int32_t precision, int32_t scale,
                         const char *column)
{
    Digits digits;
    if (!rescale(call, number, precision, scale, column, &digits))
        return tr_null();
    char *text = tr_alloc(call, (size_t)(digits.end - digits.start + digits.zeros) + sizeof "-0");
    if (!text)
        return tr_null();
    size_t length = 0;
    text[length++] = digits.negative ? '-' : '+';
    text[length++] = '0';
    for (const char *c = digits.start; c < digits.end; c++) {
        if (*c != '.')
            text[length++] = *c;
    }
    memset(text + length, '0', (size_t)digits.zeros);
    TrValue whole = { .type = TR_CHARARRAY,
                      .length = (uint32_t)(length + (size_t)digits.zeros),
                      .as.text = text };
    TrValue bytes = tr_biginteger_bytes(call, tr_cast(call, whole, TR_BIGINTEGER));
    return bytes.type != TR_NULL ? bytes : tr_fail(call, "a decimal has too many digits");
}
