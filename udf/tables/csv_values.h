/* csv_values.h - which ways of reading fit a CSV value, and the reading itself.
 * A column starts with every style, and each of its values rules some out. */
#pragma once

#include "csv_numbers.h"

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

/* The commonest field of all is a few digits, which fit a long and a double. */
static inline bool value_read_digits(TrValue text, TrValue *value)
{
    if (text.length == 0 || text.length > 15 || (text.as.text[0] == '0' && text.length > 1))
        return false;
    int64_t number = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!is_digit(text.as.text[i]))
            return false;
        number = 10 * number + (text.as.text[i] - '0');
    }
    *value = tr_long(number);
    return true;
}
