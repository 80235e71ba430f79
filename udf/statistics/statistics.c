/* statistics.c - COV and COR. */
#include "plugin.h"

#include <math.h>

enum {
    SUM_X,
    SUM_Y,
    SUM_XX,
    SUM_YY,
    SUM_XY,
    SUM_COUNT
};

/* Adds to `*sum`, and to `*lost` exactly what that addition rounded away (Knuth's two-sum). */
static void sum_add(double *sum, double *lost, double number)
{
    double total = *sum + number;
    double added = total - *sum;
    *lost += (*sum - (total - added)) + (number - added);
    *sum = total;
}

/* Each column is measured from its first value, which changes neither statistic and keeps the
 * squares of large, close numbers from cancelling. False at a null. */
static bool add_up(TrCall *call, TrValue xs, TrValue ys, double *sums)
{
    double lost[SUM_COUNT] = { 0 };
    TrBagReader x_reader = tr_bag_read(call, xs);
    TrBagReader y_reader = tr_bag_read(call, ys);
    double x_origin = 0;
    double y_origin = 0;
    uint64_t size = tr_bag_size(call, xs);
    for (uint64_t row = 0; row < size; row++) {
        TrValue x_cell = tr_field(*tr_bag_next(&x_reader), 0);
        TrValue y_cell = tr_field(*tr_bag_next(&y_reader), 0);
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
        sums[i] += isfinite(sums[i]) ? lost[i] : 0;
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

static TrValue column_name(TrCall *call, size_t index)
{
    if (index < call->option_count)
        return tr_string(call, call->options[index]);
    char name[32];
    return tr_text(call, name, (size_t)snprintf(name, sizeof name, "var%zu", index));
}

static TrValue for_each_pair(TrCall *call, const TrValue *args, bool correlation)
{
    TrBagBuilder *pairs = tr_bag_begin(call);
    uint64_t size = tr_bag_size(call, args[0]);
    for (size_t i = 0; i < call->arg_count; i++) {
        for (size_t j = i + 1; j < call->arg_count; j++) {
            double sums[SUM_COUNT] = { 0 };
            if (tr_bag_size(call, args[j]) != size || !add_up(call, args[i], args[j], sums))
                return tr_warn(call, "columns with a null or of unequal length gave null",
                               column_name(call, j));
            TrValue fields[] = { column_name(call, i), column_name(call, j),
                                 tr_double(statistic(sums, (double)size, correlation)) };
            tr_bag_add(call, pairs, fields, 3);
        }
    }
    return tr_bag_end(call, pairs);
}

TrValue correlations(TrCall *call, const TrValue *args)
{
    return for_each_pair(call, args, true);
}

TrValue covariances(TrCall *call, const TrValue *args)
{
    return for_each_pair(call, args, false);
}
