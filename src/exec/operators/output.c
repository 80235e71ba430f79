/* The targets: STORE and DUMP, rows that the caller collects, and ASSERT. */
#include "exec/operator.h"
#include "format/store.h"

#define MOST_HELD_BACK (64 * MIB)

/* ---- STORE. A task's state is a StoreWriter. ---- */

typedef struct StoreState {
    Store *store;
    StoreLayout layout;
    size_t first_part; /* Of the running pipeline: the last that an earlier one may have written. */
} StoreState;

/* The outputs that are cut into blocks share an eighth of the budget. */
static size_t memory_for_blocks(const Execution *execution)
{
    size_t count = 0;
    for (size_t i = 0; i < execution->operator_count; i++) {
        const Operator *op = execution->operators[i];
        const StoreSpec *spec = op->type == &store_operator ? op->node->plan->store : NULL;
        count += spec && (spec->codec || spec->folder.block_size);
    }
    return execution->job->settings->memory / 8 / size_max(count, 1);
}

static bool open_store(Operator *op, Context *context)
{
    StoreState *output = op->state;
    const Settings *settings = context->workspace->settings;
    output->layout = op->node->layout;
    const StoreSpec *spec = op->node->plan->store;
    if (spec->path && !op->commit) {
        unsigned flags = (settings->overwrite || spec->folder.overwrite ? TR_COMMIT_REPLACE : 0) |
                         store_commit_flags(spec);
        op->commit = commit_begin(spec->path, spec->location, flags, &context->error);
        if (!op->commit)
            return error_locate(&context->error, spec->where);
    }
    output->store =
        store_open(spec, output->layout, memory_for_blocks(op->execution), op->commit, context);
    return output->store != NULL;
}

static bool finish_store(Operator *op, size_t input, Context *context)
{
    (void)input;
    return store_finish(((StoreState *)op->state)->store, context);
}

void operator_discard_output(Operator *op)
{
    if (op->commit && !op->node->plan->store->sole_part) /* A cluster's task ends its own. */
        commit_end(op->commit);
    op->commit = NULL;
}

/* A failed STORE gives its disk space back at once, as the others may need it. */
static void close_store(Operator *op)
{
    store_close(((StoreState *)op->state)->store);
    if (op->failed)
        operator_discard_output(op);
}

bool operator_prints(const Operator *op)
{
    return op->type == &store_operator && !op->node->plan->store->path;
}

static bool prepare_store(Operator *op, Context *context)
{
    (void)context;
    StoreState *output = op->state;
    output->first_part = op->usage.rows ? output->layout.parts - 1 : 0;
    return true;
}

static bool await_turn(void *task)
{
    return task_await_turn(task);
}

static void end_turn(void *task)
{
    task_end_turn(task);
}

static bool start_writing(Task *task)
{
    StoreWriter **writer = task->state;
    *writer = store_writer_new(((StoreState *)task->op->state)->store,
                               size_min(task->memory, MOST_HELD_BACK),
                               (StoreTurn){ await_turn, end_turn, task }, task->context);
    return *writer != NULL;
}

/* The parts divide the source evenly, so in name order they hold the rows in order. */
static bool write_batch(Task *task, const Batch *batch)
{
    const StoreState *output = task->op->state;
    size_t parts = output->layout.parts;
    size_t part = (size_t)(task_share(task) * (double)parts);
    task->usage.rows += batch->rows;
    return store_write(*(StoreWriter **)task->state, batch,
                       size_clamp(part, output->first_part, parts - 1));
}

static bool write_slice(Task *task)
{
    return store_end_slice(*(StoreWriter **)task->state);
}

static void stop_writing(Task *task)
{
    store_writer_free(*(StoreWriter **)task->state);
}

static const Role storing_input = {
    .state_size = sizeof(StoreWriter *),
    .takes_memory = true,
    .prepare = prepare_store,
    .start = start_writing,
    .push = write_batch,
    .end_slice = write_slice,
    .stop = stop_writing,
};

const OperatorType store_operator = {
    .state_size = sizeof(StoreState),
    .open = open_store,
    .close = close_store,
    .input = &storing_input,
    .input_done = finish_store,
};

/* ---- Collecting ---- */

static bool collect_batch(Task *task, const Batch *batch)
{
    BatchSink sink = task->op->node->plan->sink;
    task->usage.rows += batch->rows;
    return context_await_turn(task->context) && sink.push(sink.self, batch);
}

static const Role collecting_input = { .stops_early = true, .push = collect_batch };

const OperatorType collect_operator = { .input = &collecting_input };

/* ---- ASSERT. The filter before it tests the rows; this only asks for all of them. ---- */

static bool count_batch(Task *task, const Batch *batch)
{
    task->usage.rows += batch->rows;
    return true;
}

static const Role counting_input = { .push = count_batch };

const OperatorType assert_operator = { .input = &counting_input };
