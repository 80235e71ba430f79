/* number.h - machine numbers to and from text, in Java's notation and whatever the locale.
 * Text needs no NUL after it, and is never read past its length. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An optional sign and then digits, as Long.parseLong reads them. False on overflow too. */
bool number_parse_long(const char *text, size_t length, int64_t *number);

/* What Double.parseDouble reads: blanks around it, a sign, then NaN, Infinity, or decimal or
 * hexadecimal digits with an exponent and a closing f or d. Overflow gives an infinity. */
bool number_parse_double(const char *text, size_t length, double *number);
bool number_parse_float(const char *text, size_t length, float *number);

enum {
    NUMBER_ROOM = 48
};

/* Each may scribble on NUMBER_ROOM bytes, adds no NUL, and returns the length of the text.
 * Doubles and floats get their shortest digits: 0.001, 250.0, 1.0E7, -Infinity. */
size_t number_print_long(char *out, int64_t number);
size_t number_print_double(char *out, double number);
size_t number_print_float(char *out, float number);

/* The shortest digits that read back as a number's magnitude: 0.0125 has "125" and point -1. */
typedef struct Digits {
    char text[NUMBER_ROOM]; /* No NUL. Zero is "0" with point 1; else no zero starts or ends it. */
    int count;
    int point; /* How many digits stand before the decimal point. */
} Digits;

/* `number` is finite. */
Digits number_double_digits(double number);

/* Java's conversions of a double: toward zero, stopping at the type's ends, and 0 for NaN. */
static inline int64_t number_to_long(double number)
{
    if (number > -0x1p63 && number < 0x1p63)
        return (int64_t)number;
    return number > 0 ? INT64_MAX : number < 0 ? INT64_MIN : 0;
}

static inline int32_t number_to_int(double number)
{
    if (number > -0x1p31 && number < 0x1p31)
        return (int32_t)number;
    return number > 0 ? INT32_MAX : number < 0 ? INT32_MIN : 0;
}
