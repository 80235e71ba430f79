/* Arithmetic. Whole numbers are checked for overflow, and a float is rounded after each operation,
 * as in Java. */
#include "expr/kernels.h"
#include "value/number/bignum.h"
#include "value/number/overflow.h"

#include <math.h>

static Value divided_by_zero(const Step *step, Value dividend)
{
    return context_warn(step_context(step), step->expr->where, "a division by zero became null",
                        dividend);
}

static inline Value real_number(Type type, double real)
{
    return type == TR_FLOAT ? tr_float((float)real) : tr_double(real);
}

static inline Value on_whole_numbers(const Step *step, ExprKind kind, Value left, Value right)
{
    int64_t a = left.as.integer;
    int64_t b = right.as.integer;
    int64_t result = 0;
    bool overflows = false;
    if (kind == EXPR_ADD)
        overflows = __builtin_add_overflow(a, b, &result);
    else if (kind == EXPR_SUBTRACT)
        overflows = __builtin_sub_overflow(a, b, &result);
    else if (kind == EXPR_MULTIPLY)
        overflows = __builtin_mul_overflow(a, b, &result);
    else if (b == 0)
        return divided_by_zero(step, left);
    else if (b != -1) /* With -1, the smallest long would trap. */
        return tr_number(left.type, kind == EXPR_DIVIDE ? a / b : a % b);
    else if (kind == EXPR_DIVIDE)
        overflows = __builtin_sub_overflow(0, a, &result);
    if (__builtin_expect(overflows || !whole_fits(left.type, result), false))
        return whole_overflowed(step_context(step), step->expr->where, left.type, result, left);
    return tr_number(left.type, result);
}

static inline Value on_reals(const Step *step, ExprKind kind, Value left, Value right)
{
    double a = left.as.real;
    double b = right.as.real;
    if (kind == EXPR_ADD)
        return real_number(left.type, a + b);
    if (kind == EXPR_SUBTRACT)
        return real_number(left.type, a - b);
    if (kind == EXPR_MULTIPLY)
        return real_number(left.type, a * b);
    if (b == 0)
        return divided_by_zero(step, left);
    return real_number(left.type, kind == EXPR_DIVIDE ? a / b : fmod(a, b));
}

static Value on_big_numbers(const Step *step, ExprKind kind, Value left, Value right)
{
    Context *context = step_context(step);
    Value result = bignum_arithmetic(context, "+-*/%"[kind - EXPR_ADD], left, right);
    return result.type == TR_NULL && !context_failed(context) ? divided_by_zero(step, left)
                                                              : result;
}

typedef Value Operation(const Step *step, ExprKind kind, Value left, Value right);

__attribute__((always_inline)) static inline void apply(const Step *step, Operation *operation,
                                                        ExprKind kind, Selection rows, Value *out)
{
    Vector lefts = step->args[0]->out;
    Vector rights = step->args[1]->out;
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = rows.at[i];
        Value left = cell_at(lefts, row);
        Value right = cell_at(rights, row);
        bool has_null = left.type == TR_NULL || right.type == TR_NULL;
        out[row] = has_null ? tr_null() : operation(step, kind, left, right);
    }
}

/* The commonest operations on whole numbers have their own loops, to offset the overflow check. */
bool run_arithmetic(Step *step, Selection rows, Value *out)
{
    ExprKind kind = step->expr->kind;
    Type type = step->expr->type.type;
    if (type == TR_FLOAT || type == TR_DOUBLE)
        apply(step, on_reals, kind, rows, out);
    else if (type == TR_BIGINTEGER || type == TR_BIGDECIMAL)
        apply(step, on_big_numbers, kind, rows, out);
    else if (kind == EXPR_ADD)
        apply(step, on_whole_numbers, EXPR_ADD, rows, out);
    else if (kind == EXPR_SUBTRACT)
        apply(step, on_whole_numbers, EXPR_SUBTRACT, rows, out);
    else if (kind == EXPR_MULTIPLY)
        apply(step, on_whole_numbers, EXPR_MULTIPLY, rows, out);
    else
        apply(step, on_whole_numbers, kind, rows, out);
    return true;
}

static Value negated(const Step *step, Value value)
{
    Context *context = step_context(step);
    if (value.type == TR_INT || value.type == TR_LONG)
        return whole_negated(context, step->expr->where, value);
    if (value.type == TR_FLOAT || value.type == TR_DOUBLE)
        return real_number(value.type, -value.as.real);
    return type_is_number(value.type) ? bignum_negate(context, value) : tr_null();
}

bool run_negate(Step *step, Selection rows, Value *out)
{
    for (size_t i = 0; i < rows.count; i++)
        out[rows.at[i]] = negated(step, cell_at(step->args[0]->out, rows.at[i]));
    return true;
}
