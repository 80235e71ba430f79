/* Taking values apart, putting them together and converting them. */
#include "expr/kernels.h"
#include "value/cast.h"

bool run_field(Step *step, Selection rows, Value *out)
{
    Vector tuples = step->args[0]->out;
    size_t index = step->expr->index;
    for (size_t i = 0; i < rows.count; i++)
        out[rows.at[i]] = tr_field(cell_at(tuples, rows.at[i]), index);
    return true;
}

bool run_tail(Step *step, Selection rows, Value *out)
{
    for (size_t i = 0; i < rows.count; i++)
        out[rows.at[i]] = tuple_tail(cell_at(step->args[0]->out, rows.at[i]), step->expr->index);
    return true;
}

/* Always gives a tuple, whose fields gather_row then passes as separate arguments. */
bool run_spread(Step *step, Selection rows, Value *out)
{
    for (size_t i = 0; i < rows.count; i++) {
        Value tuple = cell_at(step->args[0]->out, rows.at[i]);
        out[rows.at[i]] = tuple.type == TR_TUPLE ? tuple : value_tuple(NULL, 0);
    }
    return true;
}

Value *gather_row(const Step *step, size_t row, size_t *count)
{
    size_t total = 0;
    for (size_t i = 0; i < step->expr->arg_count; i++) {
        const Step *arg = step->args[i];
        total += arg->expr->kind == EXPR_SPREAD ? cell_at(arg->out, row).length : 1;
    }
    Value *cells = context_cells(step_context(step), total);
    *count = 0;
    for (size_t i = 0; cells && i < step->expr->arg_count; i++) {
        Value value = cell_at(step->args[i]->out, row);
        if (step->args[i]->expr->kind != EXPR_SPREAD) {
            cells[(*count)++] = value;
            continue;
        }
        bytes_copy(cells + *count, value.as.fields, value.length * sizeof value);
        *count += value.length;
    }
    return cells;
}

bool run_tuple(Step *step, Selection rows, Value *out)
{
    for (size_t i = 0; i < rows.count; i++) {
        size_t count;
        const Value *fields = gather_row(step, rows.at[i], &count);
        if (!fields)
            return false;
        out[rows.at[i]] = value_tuple(fields, count);
    }
    return true;
}

bool run_lookup(Step *step, Selection rows, Value *out)
{
    Value key = step->expr->value;
    for (size_t i = 0; i < rows.count; i++) {
        Value map = cell_at(step->args[0]->out, rows.at[i]);
        out[rows.at[i]] = map_lookup(map, key.as.text, key.length);
    }
    return true;
}

bool run_cast(Step *step, Selection rows, Value *out)
{
    const Expr *expr = step->expr;
    Vector values = step->args[0]->out;
    if (values.mask) {
        column_cast(step_context(step), values.cells, rows.at, rows.count, &expr->type, expr->where,
                    expr->index, out);
        return true;
    }
    for (size_t i = 0; i < rows.count; i++)
        column_cast(step_context(step), values.cells, &(uint16_t){ 0 }, 1, &expr->type, expr->where,
                    expr->index, &out[rows.at[i]]);
    return true;
}
