#include "value/number/overflow.h"

#include "value/number/number.h"

#define WRAP_HINT " For hash arithmetic, SET " WRAP_PROPERTY " true."

Value whole_overflowed(Context *context, Span where, Type type, int64_t low_bits, Value sample)
{
    static const Cause past_int = {
        .text = "a number that overflows an int became null",
        .hint = "Work in longs, which have more room." WRAP_HINT,
    };
    static const Cause past_long = {
        .text = "a number that overflows a long became null",
        .hint = "Work in bigintegers, which are exact, or in doubles." WRAP_HINT,
    };
    if (context->workspace->wraps)
        return tr_number(type, type == TR_INT ? (int32_t)low_bits : low_bits);
    return context_count(context, where, type == TR_INT ? &past_int : &past_long, sample);
}

Value whole_from_real(Context *context, Span where, Type type, double real)
{
    static const Cause clamped = {
        .text = "a number past the range of an int or a long stopped at its end, or NaN became 0",
        .hint = "Keep it as a double, or FILTER such values out first.",
    };
    if (!real_fits(type, real) && !context->workspace->wraps)
        context_count(context, where, &clamped, tr_double(real));
    return type == TR_INT ? tr_int(number_to_int(real)) : tr_long(number_to_long(real));
}
