/* csv_values.h - which ways of reading fit a CSV value, and the reading itself.
 * A column starts with every style, and each of its values rules some out. */
#pragma once

#include "common/csv.h"
#include "csv_numbers.h"

#include <endian.h>

/* In order of preference. */
typedef enum Style {
    STYLE_PATTERN, /* The option `date`. */
    STYLE_BOOLEAN,
    STYLE_LONG,
    STYLE_POINT,
    STYLE_COMMA,
    /* These four may be formatted; each names its decimal mark. */
    STYLE_LONG_POINT,
    STYLE_LONG_COMMA,
    STYLE_DOUBLE_POINT,
    STYLE_DOUBLE_COMMA,
    STYLE_ISO,
    STYLE_DAY_FIRST,
    STYLE_MONTH_FIRST,
    STYLE_TEXT,
} Style;

#define STYLE_BIT(style) (1U << (style))

enum {
    POINT_STYLES =
        STYLE_BIT(STYLE_POINT) | STYLE_BIT(STYLE_LONG_POINT) | STYLE_BIT(STYLE_DOUBLE_POINT),
    COMMA_STYLES =
        STYLE_BIT(STYLE_COMMA) | STYLE_BIT(STYLE_LONG_COMMA) | STYLE_BIT(STYLE_DOUBLE_COMMA),
    NUMBER_STYLES = STYLE_BIT(STYLE_LONG) | POINT_STYLES | COMMA_STYLES,
    FORMATTED_STYLES = STYLE_BIT(STYLE_ISO) - STYLE_BIT(STYLE_LONG_POINT),
    EVERY_STYLE = STYLE_BIT(STYLE_TEXT) - 1,
};

/* From the options. */
typedef struct Spelling {
    const char *null;
    TrValue date; /* A pattern, or null. */
    char decimal; /* Or NUL. */
} Spelling;

/* Takes the blanks off, and says whether the rest is null in a column that is not text. */
bool value_trim_to_null(const Spelling *spelling, TrValue *text);

/* These take trimmed text that is not null. The first keeps those of the `styles` that fit, and
 * adds to `traits`. */
unsigned value_styles(TrCall *call, const Spelling *spelling, TrValue text, unsigned styles,
                      unsigned *traits);
/* Null if it does not fit. */
TrValue value_read(TrCall *call, const Spelling *spelling, TrValue text, Style style);

TrType style_type(Style style);

/* Or NUL. */
static inline char style_decimal(Style style)
{
    return (char)(STYLE_BIT(style) & POINT_STYLES   ? '.'
                  : STYLE_BIT(style) & COMMA_STYLES ? ','
                                                    : 0);
}

/* ---- The commonest fields of all, with no branch on their length. ----
 * These read 16 bytes from the start of the text, so it must lie in a block. */

/* A bit for each byte that is no digit. The text has at most 16. */
static inline uint32_t value_non_digits(TrValue text)
{
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const __m128i *)text.as.text);
    __m128i shifted = _mm_add_epi8(bytes, _mm_set1_epi8(INT8_MAX - '9'));
    uint32_t digits =
        (uint32_t)_mm_movemask_epi8(_mm_cmpgt_epi8(shifted, _mm_set1_epi8(INT8_MAX - 10)));
#else
    uint32_t digits = 0;
    for (int i = 0; i < CSV_LANES; i++)
        digits |= (uint32_t)is_digit(text.as.text[i]) << i;
#endif
    return ~digits & ((1U << text.length) - 1);
}

/* A few digits, which fit a long and a double. */
static inline bool value_is_digits(TrValue text)
{
    return text.length - 1 < 15 &&
           !(value_non_digits(text) | ((text.as.text[0] == '0') & (text.length > 1)));
}

/* A few digits with this mark among them, which fit a double. */
static inline bool value_is_fraction(TrValue text, char decimal)
{
    uint32_t others = text.length - 3 < 13 ? value_non_digits(text) : 0;
    return others && !(others & (others - 1)) && text.as.text[__builtin_ctz(others)] == decimal &&
           (text.as.text[0] != '0' || others == 2);
}

/* One to eight digits, which are added up in pairs, then in fours. */
static inline uint64_t value_eight_digits(const char *at, size_t count)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = (le64toh(word) & UINT64_C(0x0F0F0F0F0F0F0F0F)) << (64 - 8 * count);
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    return (word * 10000 + (word >> 32)) & UINT32_MAX;
}

/* After value_is_digits. */
static inline TrValue value_read_digits(TrValue text)
{
    if (text.length <= 8)
        return tr_long((int64_t)value_eight_digits(text.as.text, text.length));
    size_t high = text.length - 8;
    return tr_long((int64_t)(value_eight_digits(text.as.text, high) * 100000000 +
                             value_eight_digits(text.as.text + high, 8)));
}
