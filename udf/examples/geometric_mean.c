/* An aggregate: GeometricMean({(2),(8)}) is 4. */
#include <math.h>
#include <trotter/udf.h>

/* The state is the sum of the logarithms, and their count. A null cell reads as 0. */
static void merge(TrCall *call, TrValue *state, const TrValue *other)
{
    (void)call;
    state[0] = tr_double(state[0].as.real + other[0].as.real);
    state[1] = tr_long(state[1].as.integer + other[1].as.integer);
}

static void update(TrCall *call, TrValue *state, TrValue tuple)
{
    TrValue number = tr_field(tuple, 0);
    if (number.type == TR_NULL)
        return;
    if (number.as.real > 0)
        merge(call, state, (TrValue[]){ tr_double(log2(number.as.real)), tr_long(1) });
    else
        tr_warn(call, "a number that is not positive was left out", number);
}

static TrValue finish(TrCall *call, const TrValue *state)
{
    (void)call;
    int64_t count = state[1].as.integer;
    return count ? tr_double(exp2(state[0].as.real / (double)count)) : tr_null();
}

static const TrAggregate mean = {
    .state_count = 2, .update = update, .merge = merge, .finish = finish
};

static const TrFunction functions[] = {
    { .name = "GeometricMean",
      .takes = "{(double)}",
      .returns = "double",
      .flags = TR_PURE,
      .aggregate = &mean },
    { 0 },
};

TR_PLUGIN(.package = "com.example", .functions = functions)
