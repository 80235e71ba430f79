/* overflow.h - what becomes of a whole number that does not fit its type: a counted null, or with
 * WRAP_PROPERTY its low bits, as in Java. */
#pragma once

#include "runtime/context.h"

#define WRAP_PROPERTY "trotter.overflow.wrap"

/* `type` is TR_INT or TR_LONG. */
static inline bool whole_fits(Type type, int64_t number)
{
    return type == TR_LONG || number == (int32_t)number;
}

/* `low_bits` are those of the true result, and `sample` is shown in the summary. */
Value whole_overflowed(Context *context, Span where, Type type, int64_t low_bits, Value sample);

/* False for NaN too. */
static inline bool real_fits(Type type, double real)
{
    return type == TR_INT ? real > -0x1p31 - 1 && real < 0x1p31 : real >= -0x1p63 && real < 0x1p63;
}

/* Cuts off the fraction. As in Java, a number past the type's range stops at its end and NaN gives
 * 0; both are counted. */
Value whole_from_real(Context *context, Span where, Type type, double real);

static inline Value whole_negated(Context *context, Span where, Value whole)
{
    int64_t opposite;
    if (__builtin_sub_overflow(0, whole.as.integer, &opposite) || !whole_fits(whole.type, opposite))
        return whole_overflowed(context, where, whole.type, opposite, whole);
    return tr_number(whole.type, opposite);
}
