/* kernels.h - the loops behind each kind of expression. Private to src/expr.
 * A prepare_ function runs once, when the step is made, and sets its state. */
#pragma once

#include "expr/step.h"

/* arithmetic.c */
Kernel run_negate, run_arithmetic;

/* logic.c */
Kernel run_comparison, run_in, run_connective, run_not, run_is_null, run_choice;
void prepare_in(Step *step);

/* access.c */
Kernel run_field, run_tail, run_tuple, run_spread, run_lookup, run_cast;
/* The arguments of one row, with each EXPR_SPREAD opened out. NULL on failure. */
Value *gather_row(const Step *step, size_t row, size_t *count);

/* calls.c */
Kernel run_call;
void prepare_call(Step *step);

/* nested.c */
Kernel run_bag_operator;
void prepare_bag_filter(Step *step);
void prepare_bag_generate(Step *step);
void prepare_bag_order(Step *step);
