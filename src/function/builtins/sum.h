/* sum.h - adding doubles without losing their low digits, so that the order hardly matters. */
#pragma once

#include <math.h>

/* Adds to `*sum`, and to `*lost` exactly what that addition rounded away (Knuth's two-sum). */
static inline void sum_add(double *sum, double *lost, double number)
{
    double total = *sum + number;
    double added = total - *sum;
    *lost += (*sum - (total - added)) + (number - added);
    *sum = total;
}

static inline double sum_total(double sum, double lost)
{
    return isfinite(sum) ? sum + lost : sum;
}
