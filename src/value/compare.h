/* compare.h - the one order of all values, which key.h spells in bytes.
 * Null is least; different types rank as TrType lists them; text ranks by unsigned bytes; NaN is
 * the greatest number and -0.0 lies below 0.0. Tuples rank by width and then by field. Bags and
 * maps are equal when they hold the same, in whatever order. */
#pragma once

#include "runtime/context.h"

/* Comparing bags or maps takes memory; if there is none, the context fails. */
int value_compare(Context *context, Value a, Value b);
