/* decimal.h - a number as decimal digits and a scale, as Java's BigDecimal holds it.
 * This is the form in which big numbers are read, printed and rounded. */
#pragma once

#include "base/bytes.h"

#include <stdbool.h>

/* The number is `digits` divided by ten to the power of `scale`. */
typedef struct Decimal {
    char *digits; /* Borrowed. No zero leads them, unless it stands alone. */
    size_t count;
    int64_t scale;
    bool negative; /* Means nothing for zero. */
} Decimal;

/* Numbered as in Java. */
typedef enum Rounding {
    ROUND_UP,
    ROUND_DOWN,
    ROUND_CEILING,
    ROUND_FLOOR,
    ROUND_HALF_UP,
    ROUND_HALF_DOWN,
    ROUND_HALF_EVEN,
} Rounding;

enum {
    DECIMAL_EXTRA_ROOM = 64
};

static inline bool decimal_is_zero(const Decimal *decimal)
{
    return decimal->digits[0] == '0';
}

/* Reads all of a text such as -1.50e3. `room` has as many bytes as the text, for the digits. */
bool decimal_parse(const char *text, size_t length, char *room, Decimal *decimal);

/* Writes what BigDecimal.toString does, and returns its length. `out` has DECIMAL_EXTRA_ROOM bytes
 * more than there are digits. */
size_t decimal_print(char *out, const Decimal *decimal);

/* Rounds to at most `scale` decimal places, in place. Returns whether the value stayed the same. */
bool decimal_round(Decimal *decimal, int64_t scale, Rounding rounding);
