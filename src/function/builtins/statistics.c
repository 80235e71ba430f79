/* statistics.c - COV and COR. */
#include "function/builtins/builtins.h"
#include "function/builtins/sum.h"
#include "function/call.h"
#include "value/bag.h"

enum {
    SUM_X,
    SUM_Y,
    SUM_XX,
    SUM_YY,
    SUM_XY,
    SUM_COUNT
};

/* Each column is measured from its first value, which changes neither statistic and keeps the
 * squares of large, close numbers from cancelling. False at a null. */
static bool add_up(Value xs, Value ys, double *sums)
{
    double lost[SUM_COUNT] = { 0 };
    BagReader x_reader = bag_read(xs);
    BagReader y_reader = bag_read(ys);
    double x_origin = 0;
    double y_origin = 0;
    for (uint64_t row = 0; row < bag_size(xs); row++) {
        Value x_cell = tr_field(*tr_bag_next(&x_reader), 0);
        Value y_cell = tr_field(*tr_bag_next(&y_reader), 0);
        if (x_cell.type == TR_NULL || y_cell.type == TR_NULL)
            return false;
        if (row == 0) {
            x_origin = x_cell.as.real;
            y_origin = y_cell.as.real;
        }
        double x = x_cell.as.real - x_origin;
        double y = y_cell.as.real - y_origin;
        const double terms[SUM_COUNT] = { x, y, x * x, y * y, x * y };
        for (size_t i = 0; i < SUM_COUNT; i++)
            sum_add(&sums[i], &lost[i], terms[i]);
    }
    for (size_t i = 0; i < SUM_COUNT; i++)
        sums[i] = sum_total(sums[i], lost[i]);
    return true;
}

static double statistic(const double *sums, double n, bool correlation)
{
    double joint = n * sums[SUM_XY] - sums[SUM_X] * sums[SUM_Y];
    if (!correlation)
        return joint / (n * n);
    double x_spread = n * sums[SUM_XX] - sums[SUM_X] * sums[SUM_X];
    double y_spread = n * sums[SUM_YY] - sums[SUM_Y] * sums[SUM_Y];
    return joint / sqrt(x_spread * y_spread);
}

static Value column_name(TrCall *call, size_t index)
{
    if (index < call->option_count)
        return value_text(call->options[index], strlen(call->options[index]));
    char name[32];
    return tr_text(call, name, (size_t)snprintf(name, sizeof name, "var%zu", index));
}

static Value for_each_pair(TrCall *call, const Value *args, bool correlation)
{
    BagBuilder pairs = bag_begin(call_context(call));
    uint64_t size = bag_size(args[0]);
    for (size_t i = 0; i < call->arg_count; i++) {
        for (size_t j = i + 1; j < call->arg_count; j++) {
            double sums[SUM_COUNT] = { 0 };
            if (bag_size(args[j]) != size || !add_up(args[i], args[j], sums))
                return tr_warn(call, "columns with a null or of unequal length gave null",
                               column_name(call, j));
            Value fields[] = { column_name(call, i), column_name(call, j),
                               tr_double(statistic(sums, (double)size, correlation)) };
            bag_add(&pairs, fields, COUNT_OF(fields));
        }
    }
    return bag_end(&pairs);
}

static Value correlations(TrCall *call, const Value *args)
{
    return for_each_pair(call, args, true);
}

static Value covariances(TrCall *call, const Value *args)
{
    return for_each_pair(call, args, false);
}

const TrFunction statistics_functions[] = {
    { .name = "COR",
      .takes = "{(double)}...",
      .returns = "bag",
      .flags = PURE_ON_VALUES,
      .eval = correlations,
      .summary = "A tuple (var0, var1, correlation) for each pair of columns. Options rename the "
                 "columns." },
    { .name = "COV",
      .takes = "{(double)}...",
      .returns = "bag",
      .flags = PURE_ON_VALUES,
      .eval = covariances,
      .summary = "As COR, with the population covariance." },
    { 0 },
};
