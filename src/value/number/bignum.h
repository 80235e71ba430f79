/* bignum.h - biginteger and bigdecimal. A cell holds the number's printed form, as Java writes it,
 * so it copies, spills and prints as text does, and only arithmetic has to take it apart. */
#pragma once

#include "runtime/context.h"

/* The most digits that a big number may have, and the furthest that its exponent may reach. */
enum {
    MOST_BIG_DIGITS = 100000
};

/* Reads a sign and digits, and for a bigdecimal also a point and an exponent; no BI or BD. Null for
 * other text and past MOST_BIG_DIGITS. `err` fails only when memory runs out. */
Value bignum_parse(Arena *arena, Type type, const char *text, size_t length, Error *err);

/* The rest return null on failure, which includes a result past MOST_BIG_DIGITS. */
Value bignum_from_long(Context *context, Type type, int64_t number);

/* From the printed digits of a finite number; a biginteger drops the fraction. */
Value bignum_from_double(Context *context, Type type, double number);
Value bignum_convert(Context *context, Type type, Value value); /* From the other big type. */
/* Gives the low bits of its whole part, and whether they are all of it. */
bool bignum_to_long(Value value, int64_t *low_bits);
bool bignum_is_zero(Value value);

/* `operation` is one of + - * / %, and both values have the same type. Null for a zero divisor. */
Value bignum_arithmetic(Context *context, char operation, Value a, Value b);
Value bignum_negate(Context *context, Value value);

/* A sum of either type over a positive count, as a bigdecimal of up to 34 digits. */
Value bignum_average(Context *context, Value sum, int64_t count);
