/* The one row of a relation that expressions use as a value. */
#include "exec/operator.h"
#include "value/copy.h"

/* While rows arrive, it belongs to the thread whose turn it is. */
typedef struct Scalar {
    Value row;
    Arena arena;
} Scalar;

static bool refuse_second_row(const Node *node, Error *err)
{
    const char *alias = node->plan->alias ? node->plan->alias : "?";
    error_set(err, ERROR_RUN, node->used_at,
              "relation \"%s\" is used as a scalar, but has more than one row", alias);
    return error_hint(
        err, "For a field of the row in hand write name, or after a JOIN %s::name, not %s.name.",
        alias, alias);
}

static bool keep_row(Task *task, const Batch *batch)
{
    Scalar *scalar = task->op->state;
    const Node *node = task->op->node;
    Value *fields = context_cells(task->context, batch->width);
    if (!fields || !context_await_turn(task->context))
        return false;
    if (batch->rows > 1 || scalar->row.type != TR_NULL)
        return refuse_second_row(node, &task->context->error);
    for (size_t i = 0; i < batch->width; i++)
        fields[i] = batch->columns[i][0];
    scalar->row =
        schema_is_known(&node->plan->schema) ? value_tuple(fields, batch->width) : *fields;
    return value_keep(&scalar->row, &scalar->arena) || error_no_memory(&task->context->error);
}

static void close_scalar(Operator *op)
{
    arena_free(&((Scalar *)op->state)->arena);
}

static const Role scalar_input = { .push = keep_row };

const OperatorType scalar_operator = {
    .state_size = sizeof(Scalar),
    .close = close_scalar,
    .input = &scalar_input,
};

static Value find_scalar(void *self, const Plan *relation)
{
    const Execution *execution = self;
    const Node *node = pointer_map_get(&execution->graph->scalars, relation, 0);
    const Operator *op = pointer_map_get(&execution->by_node, node, 0);
    return ((const Scalar *)op->state)->row;
}

ExprGlobals operator_globals(const Operator *op)
{
    return (ExprGlobals){ .scalar = find_scalar, .self = op->execution };
}
