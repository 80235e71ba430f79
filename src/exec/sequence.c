/* The operators that depend on the order of rows and on little else: UNION, LIMIT and RANK. */
#include "exec/packing.h"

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

static bool open_limit(Operator *op, Context *context)
{
    (void)context;
    const double usual_row_size = 100;
    double most = usual_row_size * (double)op->node->top;
    op->size = op->node->top && most < op->size ? most : op->size;
    return true;
}

static bool prepare_limit(Operator *op, Context *context)
{
    Limit *limit = op->state;
    if (limit->counted)
        return true;
    limit->counted = true;
    const Expr *count = op->node->plan->count;
    Surroundings surroundings = operator_surroundings(op);
    Value value = expr_evaluate(count, &surroundings, context, &context->arena);
    surroundings_close(&surroundings, context);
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
    .open = open_limit,
    .input = &limited_input,
};

/* ---- RANK. Its state belongs to the thread whose turn it is. ---- */

typedef struct Rank {
    Packing packing;
    Buffer keys[2]; /* Of the last row and of this one, in turn. */
    int64_t rows;
    int64_t rank;
} Rank;

static bool open_rank(Operator *op, Context *context)
{
    (void)context;
    Rank *rank = op->state;
    rank->packing = packing_new(&op->execution->arena, 0, op->node->inputs->keys, (Columns){ 0 });
    return true;
}

static void close_rank(Operator *op)
{
    Rank *rank = op->state;
    buffer_free(&rank->keys[0]);
    buffer_free(&rank->keys[1]);
}

static int64_t next_rank(Rank *rank, bool dense, const Batch *batch, size_t row)
{
    const Buffer *last = &rank->keys[rank->rows % 2];
    Buffer *key = &rank->keys[++rank->rows % 2];
    key->length = 0;
    pack_key(key, &rank->packing, batch, row);
    if (key->length == 0 || !keys_equal(key->bytes, key->length, last->bytes, last->length))
        rank->rank = dense ? rank->rank + 1 : rank->rows;
    return rank->rank;
}

static bool push_ranked(Task *task, const Batch *batch)
{
    Rank *rank = task->op->state;
    const Node *node = task->op->node;
    Value *ranks = context_cells(task->context, batch->rows);
    const Value **columns = context_alloc(task->context, node->width * sizeof *columns);
    if (!ranks || !columns || !context_await_turn(task->context))
        return false;
    for (size_t row = 0; row < batch->rows; row++)
        ranks[row] = tr_long(next_rank(rank, node->plan->dense, batch, row));
    if (rank->keys[0].failed || rank->keys[1].failed)
        return error_no_memory(&task->context->error);
    columns[0] = ranks;
    memcpy(columns + 1, batch->columns, (node->width - 1) * sizeof *columns);
    return task_emit(task, &(Batch){ batch->rows, node->width, columns });
}

int64_t operator_ranks_used(const Operator *op)
{
    const Rank *rank = op->state;
    return op->node->plan->dense ? rank->rank : rank->rows;
}

static const Role ranked_input = { .passes_rows_on = true, .push = push_ranked };

const OperatorType rank_operator = {
    .state_size = sizeof(Rank),
    .open = open_rank,
    .close = close_rank,
    .input = &ranked_input,
};
