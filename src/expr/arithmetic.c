/* Java's arithmetic: whole numbers wrap, and a float is rounded after each operation. */
#include "expr/kernels.h"
#include "value/bignum.h"

#include <math.h>

static Value divided_by_zero(const Step *step, Value dividend)
{
    return context_warn(step_context(step), step->expr->where, "a division by zero became null",
                        dividend);
}

static inline Value whole_number(Type type, uint64_t bits)
{
    return tr_number(type, type == TR_INT ? (int32_t)(uint32_t)bits : (int64_t)bits);
}

static inline Value real_number(Type type, double real)
{
    return type == TR_FLOAT ? tr_float((float)real) : tr_double(real);
}

static inline Value on_whole_numbers(const Step *step, ExprKind kind, Value left, Value right)
{
    int64_t a = left.as.integer;
    int64_t b = right.as.integer;
    if (kind == EXPR_ADD)
        return whole_number(left.type, (uint64_t)a + (uint64_t)b);
    if (kind == EXPR_SUBTRACT)
        return whole_number(left.type, (uint64_t)a - (uint64_t)b);
    if (kind == EXPR_MULTIPLY)
        return whole_number(left.type, (uint64_t)a * (uint64_t)b);
    if (b == 0)
        return divided_by_zero(step, left);
    if (b == -1) /* The smallest long would trap. */
        return whole_number(left.type, kind == EXPR_DIVIDE ? 0 - (uint64_t)a : 0);
    return tr_number(left.type, kind == EXPR_DIVIDE ? a / b : a % b);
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

static inline void apply(const Step *step, Operation *operation, Rows rows, Value *out)
{
    ExprKind kind = step->expr->kind;
    Column lefts = step->args[0]->out;
    Column rights = step->args[1]->out;
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = rows.at[i];
        Value left = cell_at(lefts, row);
        Value right = cell_at(rights, row);
        bool has_null = left.type == TR_NULL || right.type == TR_NULL;
        out[row] = has_null ? tr_null() : operation(step, kind, left, right);
    }
}

bool run_arithmetic(Step *step, Rows rows, Value *out)
{
    Type type = step->expr->type.type;
    if (type == TR_FLOAT || type == TR_DOUBLE)
        apply(step, on_reals, rows, out);
    else if (type == TR_BIGINTEGER || type == TR_BIGDECIMAL)
        apply(step, on_big_numbers, rows, out);
    else
        apply(step, on_whole_numbers, rows, out);
    return true;
}

static Value negated(Context *context, Value value)
{
    if (value.type == TR_INT || value.type == TR_LONG)
        return whole_number(value.type, 0 - (uint64_t)value.as.integer);
    if (value.type == TR_FLOAT || value.type == TR_DOUBLE)
        return real_number(value.type, -value.as.real);
    return type_is_number(value.type) ? bignum_negate(context, value) : tr_null();
}

bool run_negate(Step *step, Rows rows, Value *out)
{
    for (size_t i = 0; i < rows.count; i++)
        out[rows.at[i]] = negated(step_context(step), cell_at(step->args[0]->out, rows.at[i]));
    return true;
}
