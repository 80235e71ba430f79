/* The operators that depend on the order of rows and on little else: UNION and LIMIT. */
#include "exec/operator.h"

/* ---- UNION takes one input after another ---- */

static const Role passing_input = { .passes_rows_on = true, .push = task_emit };

static const Role *choose_union_input(const Operator *op, size_t input)
{
    return input == op->inputs_done ? &passing_input : NULL;
}

const OperatorType union_operator = { .choose_input = choose_union_input };

/* ---- LIMIT ---- */

typedef struct Limit {
    bool counted;
    uint64_t left; /* Belongs to the thread whose turn it is. */
} Limit;

static bool prepare_limit(Operator *op, Context *context)
{
    Limit *limit = op->state;
    if (limit->counted)
        return true;
    limit->counted = true;
    const Expr *count = op->node->plan->count;
    ExprGlobals globals = operator_globals(op);
    Value value = expr_evaluate(count, &globals, context, &context->arena);
    expr_globals_close(&globals, context);
    return !context_failed(context) &&
           limit_count(value, count->where, &limit->left, &context->error);
}

static bool push_limited(Task *task, const Batch *batch)
{
    Limit *limit = task->op->state;
    if (!context_await_turn(task->context) || limit->left == 0)
        return false;
    Batch first = *batch;
    first.rows = size_min(batch->rows, limit->left);
    limit->left -= first.rows;
    return task_emit(task, &first) && limit->left > 0;
}

static const Role limited_input = {
    .passes_rows_on = true,
    .stops_early = true,
    .prepare = prepare_limit,
    .push = push_limited,
};

const OperatorType limit_operator = {
    .state_size = sizeof(Limit),
    .input = &limited_input,
};
