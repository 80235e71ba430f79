/* FILTER and FOREACH. A task's state is a Generator. */
#include "exec/operators/exchange.h"

typedef struct Compute {
    Projection projection;
    ExprGlobals globals;
} Compute;

static bool open_compute(Operator *op, Context *context)
{
    (void)context;
    Compute *compute = op->state;
    const Node *node = op->node;
    compute->projection = (Projection){ node->conditions,
                                        node->condition_count,
                                        { node->items, node->item_count },
                                        node->ragged,
                                        node->live };
    compute->globals = operator_globals(op);
    compute->globals.follows_pig_tasks = node->follows_pig_tasks;
    compute->globals.first_instance = op->execution->shuffle ? op->execution->shuffle->task : 0;
    return true;
}

static void close_compute(Operator *op)
{
    expr_globals_close(&((Compute *)op->state)->globals, &op->execution->context);
}

static bool start_computing(Task *task)
{
    Compute *compute = task->op->state;
    Generator **generator = task->state;
    *generator = generator_new(&compute->projection, &compute->globals, task->context);
    return *generator != NULL;
}

static bool compute_batch(Task *task, const Batch *batch)
{
    return generator_run(*(Generator **)task->state, batch, task_sink(task));
}

static void stop_computing(Task *task)
{
    Generator *generator = *(Generator **)task->state;
    const Node *node = task->op->node;
    task_lock(task);
    for (size_t i = 0; generator && i < node->fused_count; i++)
        task->op->fused_rows[i] += generator_passed(generator, node->fused[i].conditions);
    task_unlock(task);
    generator_free(generator);
}

static const Role computing_input = {
    .state_size = sizeof(Generator *),
    .passes_rows_on = true,
    .start = start_computing,
    .push = compute_batch,
    .stop = stop_computing,
};

const OperatorType compute_operator = {
    .state_size = sizeof(Compute),
    .open = open_compute,
    .close = close_compute,
    .input = &computing_input,
};
