/* bignum.h - biginteger and bigdecimal. A cell holds the number's printed form, as Java writes it,
 * so it copies, spills and prints as text does, and only arithmetic has to take it apart. */
#ifndef TROTTER_VALUE_BIGNUM_H
#define TROTTER_VALUE_BIGNUM_H

#include "value/context.h"

/* `operation` is one of + - * / %, and both values have the same type. Null for a zero divisor and
 * on failure. */
Value bignum_arithmetic(Context *context, char operation, Value a, Value b);
Value bignum_negate(Context *context, Value value);

#endif
