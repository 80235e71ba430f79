/* choose.c - COALESCE, NULLIF, GREATEST and LEAST, which bring their arguments to one type as the
 * branches of `? :` are: numbers widen, and an untyped argument takes the others' type. */
#include "everyday.h"

static bool is_number(TrType type)
{
    return (type >= TR_INT && type <= TR_DOUBLE) || type == TR_BIGINTEGER || type == TR_BIGDECIMAL;
}

static TrType wider_number(TrType a, TrType b)
{
    TrType narrow = a < b ? a : b;
    TrType wide = a < b ? b : a;
    bool loses_fraction = wide == TR_BIGINTEGER && (narrow == TR_FLOAT || narrow == TR_DOUBLE);
    return loses_fraction ? TR_BIGDECIMAL : wide;
}

static bool same_shape(const TrField *a, const TrField *b)
{
    bool same = a->type == b->type && (a->type < TR_MAP || a->count == b->count);
    for (size_t i = 0; same && a->type >= TR_MAP && i < a->count; i++)
        same = same_shape(&a->fields[i], &b->fields[i]);
    return same;
}

static TrField common_type(TrCall *call)
{
    TrField common = { .type = TR_BYTEARRAY };
    for (size_t i = 0; i < call->param_count; i++) {
        const TrField *param = &call->params[i];
        if (param->type == TR_BYTEARRAY || same_shape(param, &common))
            continue;
        if (common.type == TR_BYTEARRAY && param->type >= TR_MAP) {
            common = *param;
        } else if (common.type == TR_BYTEARRAY || common.type == param->type) {
            common = (TrField){ .type = param->type };
        } else if (is_number(common.type) && is_number(param->type)) {
            common.type = wider_number(common.type, param->type);
        } else {
            tr_fail(call, "argument %zu has no type in common with those before it", i + 1);
            tr_hint(call, "Cast them to one type, such as (chararray).");
        }
    }
    common.name = NULL;
    return common;
}

static TrValue convert(TrCall *call, TrValue value, const TrField *type)
{
    static const TrCause cut = {
        .text = "an untyped number lost its fraction in an implicit cast",
        .hint = "Declare or cast it as a double to keep the fraction.",
    };
    if (value.type == TR_NULL || (value.type == type->type && value.type < TR_MAP))
        return value;
    TrValue cast = call->host->cast(call, value, type);
    bool is_whole = cast.type == TR_INT || cast.type == TR_LONG;
    if (is_whole && value.type == TR_BYTEARRAY && memchr(value.as.text, '.', value.length) &&
        tr_cast(call, value, TR_DOUBLE).as.real != (double)cast.as.integer)
        tr_count(call, &cut, value);
    return cast;
}

TrField coalesce_schema(TrCall *call)
{
    return common_type(call);
}

TrValue coalesce(TrCall *call, const TrValue *args)
{
    TrValue found = tr_null();
    for (size_t i = 0; i < call->arg_count && found.type == TR_NULL; i++)
        found = convert(call, args[i], call->result);
    return found;
}

/* Untyped arguments alone are read as doubles, as MAX and MIN read them. */
TrField extreme_schema(TrCall *call)
{
    TrField common = common_type(call);
    if (common.type == TR_MAP || common.type == TR_BAG)
        tr_fail(call, "maps and bags have no order");
    return common.type == TR_BYTEARRAY ? (TrField){ .type = TR_DOUBLE } : common;
}

static TrValue extreme(TrCall *call, const TrValue *args, int direction)
{
    TrValue best = tr_null();
    for (size_t i = 0; i < call->arg_count; i++) {
        TrValue rival = convert(call, args[i], call->result);
        if (rival.type != TR_NULL &&
            (best.type == TR_NULL || (direction > 0 ? tr_compare(call, rival, best) > 0
                                                    : tr_compare(call, rival, best) < 0)))
            best = rival;
    }
    return best;
}

TrValue greatest(TrCall *call, const TrValue *args)
{
    return extreme(call, args, 1);
}

TrValue least(TrCall *call, const TrValue *args)
{
    return extreme(call, args, -1);
}

TrField null_if_schema(TrCall *call)
{
    common_type(call);
    TrField result = call->params[0];
    result.name = NULL;
    return result;
}

TrValue null_if(TrCall *call, const TrValue *args)
{
    TrField common = common_type(call);
    /* As an int, an untyped 0.5 would equal 0. */
    bool is_untyped = args[0].type == TR_BYTEARRAY || args[1].type == TR_BYTEARRAY;
    if (is_untyped && common.type == TR_INT)
        common.type = TR_DOUBLE;
    TrValue a = convert(call, args[0], &common);
    TrValue b = convert(call, args[1], &common);
    if (a.type == TR_NULL || b.type == TR_NULL)
        return args[0];
    bool is_real = a.type == TR_FLOAT || a.type == TR_DOUBLE;
    return (is_real ? a.as.real == b.as.real : tr_compare(call, a, b) == 0) ? tr_null() : args[0];
}
