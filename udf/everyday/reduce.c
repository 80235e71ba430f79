/* reduce.c - one value from a bag: order statistics, spread, distinct counts, first and last. */
#include "everyday.h"

#include <math.h>

static double as_double(TrCall *call, TrValue number)
{
    return (number.type == TR_DOUBLE ? number : tr_cast(call, number, TR_DOUBLE)).as.real;
}

TrValue quantile(TrCall *call, const TrValue *args)
{
    double share = call->arg_count > 1 ? args[1].as.real : 0.5;
    if (!(share >= 0 && share <= 1))
        return tr_fail(call, "the share must be from 0 to 1, not %g", share);
    TrValue sorted = tr_bag_sort(call, args[0], 0);
    uint64_t count = tr_bag_size(call, sorted);
    TrBagReader reader = tr_bag_read(call, sorted);
    const TrValue *tuple;
    while ((tuple = tr_bag_next(&reader)) && tr_field(*tuple, 0).type == TR_NULL)
        count--;
    if (!tuple)
        return tr_null();
    double place = share * (double)(count - 1);
    for (uint64_t skipped = 0; skipped < (uint64_t)place; skipped++)
        tuple = tr_bag_next(&reader);
    double below = as_double(call, tr_field(*tuple, 0));
    double fraction = place - floor(place);
    double above = fraction > 0 ? as_double(call, tr_field(*tr_bag_next(&reader), 0)) : below;
    /* The distance is infinite beside an infinity, and between huge numbers of opposite signs. */
    if (isfinite(above - below))
        return tr_double(below + fraction * (above - below));
    return tr_double(fraction > 0 ? (1 - fraction) * below + fraction * above : below);
}

/* ---- Spread. The state is a count, a mean and the sum of squared distances from that mean, which
 * unlike a sum of squares keeps its digits when the values are large and close. ---- */

enum {
    COUNT,
    MEAN,
    SQUARES,
    SPREAD_STATE
};

static void merge_spread(TrCall *call, TrValue *state, const TrValue *other)
{
    (void)call;
    int64_t count = state[COUNT].as.integer + other[COUNT].as.integer;
    if (other[COUNT].as.integer == 0)
        return;
    double distance = other[MEAN].as.real - state[MEAN].as.real;
    double shift = distance * ((double)other[COUNT].as.integer / (double)count);
    double between = (double)state[COUNT].as.integer * distance * shift;
    state[SQUARES] = tr_double(state[SQUARES].as.real + other[SQUARES].as.real + between);
    state[MEAN] = tr_double(state[MEAN].as.real + shift);
    state[COUNT] = tr_long(count);
}

static void update_spread(TrCall *call, TrValue *state, TrValue tuple)
{
    TrValue number = tr_field(tuple, 0);
    if (number.type != TR_NULL)
        merge_spread(call, state,
                     (TrValue[]){ tr_long(1), tr_double(as_double(call, number)), tr_double(0) });
}

static TrValue finish_variance(TrCall *call, const TrValue *state)
{
    (void)call;
    int64_t count = state[COUNT].as.integer;
    return count < 2 ? tr_null() : tr_double(state[SQUARES].as.real / (double)(count - 1));
}

static TrValue finish_deviation(TrCall *call, const TrValue *state)
{
    TrValue result = finish_variance(call, state);
    return result.type == TR_NULL ? result : tr_double(sqrt(result.as.real));
}

const TrAggregate variance = { .state_count = SPREAD_STATE,
                               .update = update_spread,
                               .merge = merge_spread,
                               .finish = finish_variance };
const TrAggregate standard_deviation = { .state_count = SPREAD_STATE,
                                         .update = update_spread,
                                         .merge = merge_spread,
                                         .finish = finish_deviation };

/* ---- Items of any type ---- */

TrValue count_distinct(TrCall *call, const TrValue *args)
{
    TrBagReader reader = tr_bag_read(call, tr_invoke(call, "Distinct", "bag", args));
    int64_t count = 0;
    for (const TrValue *tuple; (tuple = tr_bag_next(&reader));)
        count += bag_item(*tuple).type != TR_NULL;
    return tr_long(count);
}

TrField item_schema(TrCall *call)
{
    const TrField *bag = call->params;
    if (!bag->fields || bag->count == 0)
        return (TrField){ .type = TR_BYTEARRAY };
    if (bag->count > 1)
        return (TrField){ .type = TR_TUPLE, .fields = bag->fields, .count = bag->count };
    TrField item = bag->fields[0];
    item.name = NULL;
    return item;
}

static TrValue end_item(TrCall *call, TrValue bag, bool last)
{
    TrValue found = tr_null();
    TrBagReader reader = tr_bag_read(call, bag);
    for (const TrValue *tuple; (last || found.type == TR_NULL) && (tuple = tr_bag_next(&reader));) {
        TrValue item = call->params->count > 1 ? *tuple : bag_item(*tuple);
        found = item.type == TR_NULL ? found : item;
    }
    return found;
}

TrValue first_item(TrCall *call, const TrValue *args)
{
    return end_item(call, args[0], false);
}

TrValue last_item(TrCall *call, const TrValue *args)
{
    return end_item(call, args[0], true);
}
