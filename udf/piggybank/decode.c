/* decode.c - Decode, Bin and BinCond: a list of pairs, of which the first that fits gives a text.
 * The last argument is the text for when none does. */
#include "functions.h"

static bool has_whole_pairs(TrCall *call)
{
    const PairForm *form = call->data;
    if (call->arg_count >= form->before + 3 && (call->arg_count - form->before) % 2 == 1)
        return true;
    tr_fail(call, "it takes %s and then a default, not %zu arguments", form->usage,
            call->arg_count);
    return false;
}

TrField pairs_schema(TrCall *call)
{
    if (call->arg_count > 0)
        has_whole_pairs(call);
    return *call->result;
}

static bool is_numeric(TrValue value)
{
    return value.type >= TR_INT && value.type <= TR_DOUBLE;
}

/* As == in a script: an untyped side takes the other's type, and a narrower number is widened. */
static bool are_equal(TrCall *call, TrValue a, TrValue b)
{
    if (b.type == TR_NULL)
        return false;
    if (a.type == TR_BYTEARRAY || (is_numeric(a) && is_numeric(b) && a.type < b.type))
        a = tr_cast(call, a, b.type);
    else if (b.type == TR_BYTEARRAY || (is_numeric(a) && is_numeric(b)))
        b = tr_cast(call, b, a.type);
    return a.type == b.type && tr_compare(call, a, b) == 0;
}

TrValue decode_value(TrCall *call, const TrValue *args)
{
    if (!has_whole_pairs(call) || args[0].type == TR_NULL)
        return tr_null();
    size_t last = call->arg_count - 1;
    size_t at = 1;
    while (at < last && !are_equal(call, args[0], args[at]))
        at += 2;
    return tr_cast(call, args[at + (at < last)], TR_CHARARRAY);
}

TrValue bin_number(TrCall *call, const TrValue *args)
{
    TrValue number = has_whole_pairs(call) ? tr_cast(call, args[0], TR_DOUBLE) : tr_null();
    if (number.type == TR_NULL)
        return number;
    size_t at = 1;
    for (; at < call->arg_count - 1; at += 2) {
        TrValue bound = tr_cast(call, args[at + 1], TR_DOUBLE);
        if (bound.type == TR_NULL)
            return bound;
        if (number.as.real <= bound.as.real)
            break;
    }
    return tr_cast(call, args[at], TR_CHARARRAY);
}

TrValue bin_condition(TrCall *call, const TrValue *args)
{
    if (!has_whole_pairs(call))
        return tr_null();
    size_t last = call->arg_count - 1;
    for (size_t at = 0; at < last; at += 2) {
        TrValue condition = tr_cast(call, args[at], TR_BOOLEAN);
        if (condition.type == TR_NULL)
            return condition;
        if (condition.as.integer)
            return tr_cast(call, args[at + 1], TR_CHARARRAY);
    }
    return tr_cast(call, args[last], TR_CHARARRAY);
}
