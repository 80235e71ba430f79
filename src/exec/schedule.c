/* A source runs once, and pushes its rows to all its readers at the same time. But a reader may not
 * be ready: a join's probe side waits for its table, a UNION's input for the one before, an
 * expression for its scalars. So the scheduler prefers a source whose readers are all ready. Where
 * there is none, as in a self-join, it puts a spool in front of each reader that is not.
 * Where a pipeline would feed more sorters and outputs than fit in memory, the rest of the readers
 * share a spool, and get their rows from it later.
 *
 * The choices depend on the plan and on sizes alone, never on timing or on the number of threads.
 */
#include "exec/schedule.h"

#include "exec/key_filter.h"
#include "exec/pipeline.h"

/* A longer chain is cut by a spool, which bounds the stack and the batches in flight. */
#define DEEPEST_PIPELINE 48

/* ---- Operators ---- */

const OperatorType *operator_type(NodeKind kind)
{
#define NODE_TYPE(kind, name, type) &(type),
    static const OperatorType *const types[] = { NODE_KINDS(NODE_TYPE) };
    return types[kind];
}

Operator *operator_new(Execution *execution, const Node *node)
{
    GuardedArena *arena = &execution->arena;
    Operator *op = GUARDED_NEW(arena, Operator);
    op->type = operator_type(node->kind);
    op->node = node;
    op->execution = execution;
    op->state = guarded_zeroed(arena, 1, op->type->state_size);
    op->inputs = GUARDED_ARRAY(arena, Operator *, node->input_count);
    op->fused_rows = GUARDED_ARRAY(arena, uint64_t, node->fused_count);
    GUARDED_PUSH(arena, execution->operators, execution->operator_count, op);
    return op;
}

bool operator_open(Operator *op)
{
    Context *context = &op->execution->context;
    op->is_open = true;
    return !op->type->open || op->type->open(op, context) ||
           error_locate(&context->error, op->node->plan->where);
}

/* A function may fail as it is closed, when its rows have long gone on to the targets. */
void operator_close(Operator *op)
{
    Execution *execution = op->execution;
    bool had_failed = context_failed(&execution->context);
    if (op->is_open && op->type->close)
        op->type->close(op);
    op->is_open = false;
    if (had_failed || !context_failed(&execution->context))
        return;
    error_locate(&execution->context.error, op->node->plan->where);
    for (size_t i = 0; i < execution->operator_count; i++) {
        Operator *target = execution->operators[i];
        if (target->outcome && !error_failed(target->outcome)) {
            *target->outcome = execution->context.error;
            target->failed = true;
        }
    }
}

/* NULL while the reader is not ready for that input. */
static const Role *role_for(Edge edge)
{
    const Operator *op = edge.reader;
    for (size_t i = 0; i < op->awaited_count; i++) {
        if (!op->awaited[i]->finished)
            return NULL;
    }
    return op->type->choose_input ? op->type->choose_input(op, edge.input) : op->type->input;
}

/* ---- Choosing a source ---- */

typedef struct Outlook {
    bool reaches_a_sink;
    bool meets_a_wait;
    bool misses_a_filter; /* It could run now, but a key filter is worth waiting for. */
} Outlook;

static void look_ahead(const Operator *op, size_t depth, Outlook *outlook)
{
    for (const Edge *edge = op->readers; edge < op->readers + op->reader_count; edge++) {
        if (edge->reader->finished)
            continue;
        const Role *role = role_for(*edge);
        outlook->misses_a_filter |= key_filters_are_pending(edge->reader, edge->input);
        if (!role)
            outlook->meets_a_wait = true;
        else if (role->passes_rows_on && depth < DEEPEST_PIPELINE)
            look_ahead(edge->reader, depth + 1, outlook);
        else
            outlook->reaches_a_sink = true;
    }
}

static Operator *choose_source(Execution *execution)
{
    while (execution->first_unfinished < execution->operator_count &&
           execution->operators[execution->first_unfinished]->finished)
        execution->first_unfinished++;
    Operator *unfiltered = NULL;
    Operator *fallback = NULL;
    for (size_t i = execution->first_unfinished; i < execution->operator_count; i++) {
        Operator *op = execution->operators[i];
        if (op->finished || !op->type->source || op->inputs_done < op->node->input_count)
            continue;
        Outlook outlook = { 0 };
        look_ahead(op, 0, &outlook);
        bool is_ready = outlook.reaches_a_sink && !outlook.meets_a_wait;
        if (is_ready && !outlook.misses_a_filter)
            return op;
        if (is_ready && !unfiltered)
            unfiltered = op;
        if (outlook.reaches_a_sink && !fallback)
            fallback = op;
    }
    return unfiltered ? unfiltered : fallback;
}

/* ---- Laying out its pipeline ---- */

typedef struct Layout {
    Execution *execution;
    Stage *stages;
    size_t count;
    size_t memory_stages; /* The stages that take memory. */
} Layout;

static bool reads_from(const Operator *reader, const Operator *writer)
{
    for (size_t i = 0; i < reader->node->input_count; i++) {
        if (reader->inputs[i] == writer)
            return true;
    }
    return false;
}

/* Moves the newest operator to its place in the list, which is before its first reader. */
static void move_before_readers(Execution *execution)
{
    Operator **operators = execution->operators;
    size_t last = execution->operator_count - 1;
    Operator *newest = operators[last];
    size_t at = execution->first_unfinished;
    while (at < last && !reads_from(operators[at], newest))
        at++;
    memmove(operators + at + 1, operators + at, (last - at) * sizeof(Operator *));
    operators[at] = newest;
}

/* Puts one spool in place of `count` of the writer's edges, of which the first is unfinished. */
static void insert_spool(Operator *writer, Edge *edges, size_t count)
{
    Execution *execution = writer->execution;
    Node *node = graph_spool(&execution->arena, writer->node);
    if (count == 1) { /* Rows that the reader's key filters would drop need not wait. */
        const NodeInput *input = &edges->reader->node->inputs[edges->input];
        node->inputs->key_filters = input->key_filters;
        node->inputs->key_filter_count = input->key_filter_count;
    }
    Operator *spool = operator_new(execution, node);
    spool->inputs[0] = writer;
    for (const Edge *edge = edges; edge < edges + count; edge++) {
        if (edge->reader->finished)
            continue;
        GUARDED_PUSH(&execution->arena, spool->readers, spool->reader_count, *edge);
        edge->reader->inputs[edge->input] = spool;
    }
    spool->dependants = spool->reader_count;
    writer->dependants -= spool->reader_count - 1;
    size_t after = writer->reader_count - (size_t)(edges - writer->readers) - count;
    memmove(edges + 1, edges + count, after * sizeof *edges);
    writer->reader_count -= count - 1;
    *edges = (Edge){ spool, 0 };
    move_before_readers(execution);
    operator_open(spool);
}

static void add_readers(Layout *layout, size_t parent, size_t depth)
{
    Operator *op = layout->stages[parent].op;
    size_t most_memory_stages = pipeline_most_memory_stages(layout->execution->job->settings);
    for (Edge *edge = op->readers; edge < op->readers + op->reader_count; edge++) {
        if (edge->reader->finished)
            continue;
        const Role *role = role_for(*edge);
        size_t left = (size_t)(op->readers + op->reader_count - edge);
        if (layout->memory_stages >= most_memory_stages && left > 1)
            insert_spool(op, edge, left);
        else if (!role || (role->passes_rows_on && depth == DEEPEST_PIPELINE))
            insert_spool(op, edge, 1);
        role = role_for(*edge);
        layout->memory_stages += role->takes_memory;
        Stage stage = { edge->reader, role, edge->input, parent };
        GUARDED_PUSH(&layout->execution->arena, layout->stages, layout->count, stage);
        edge->reader->passed_rows_on = role->passes_rows_on;
        if (role->passes_rows_on)
            add_readers(layout, layout->count - 1, depth + 1);
    }
}

/* ---- Finishing ---- */

static void mark_finished(Operator *op)
{
    if (op->finished)
        return;
    op->finished = true;
    op->next_finished = op->execution->just_finished;
    op->execution->just_finished = op;
}

static bool depends_on_failure(const Operator *op)
{
    bool failed = false;
    for (size_t i = 0; i < op->node->input_count; i++)
        failed |= op->inputs[i]->failed;
    for (size_t i = 0; i < op->node->scalar_count; i++)
        failed |= op->awaited[i]->failed;
    return failed;
}

/* Takes the context's failure to every target that depends on an operator marked as failed, and
 * from an ASSERT to all that is unfinished. */
static void spread_failure(Execution *execution)
{
    Error *err = &execution->context.error;
    bool ends_all = err->kind == ERROR_INTERRUPTED || execution->job->settings->stop_on_failure;
    for (size_t i = 0; i < execution->operator_count; i++) {
        Operator *op = execution->operators[i];
        op->failed |= !op->finished && depends_on_failure(op);
        ends_all |= op->failed && op->node->kind == NODE_ASSERT;
    }
    for (size_t i = 0; i < execution->operator_count; i++) {
        Operator *op = execution->operators[i];
        if (op->finished || !(ends_all || op->failed))
            continue;
        op->failed = true;
        mark_finished(op);
        if (op->outcome)
            *op->outcome = *err;
    }
    error_clear(err);
}

static void finish(Operator *op);

static void finish_input(Edge edge)
{
    Operator *op = edge.reader;
    Context *context = &op->execution->context;
    op->inputs_done++;
    if (op->type->input_done && !op->type->input_done(op, edge.input, context)) {
        error_locate(&context->error, op->node->plan->where);
        op->failed = true;
        spread_failure(op->execution);
    } else if (op->inputs_done == op->node->input_count &&
               (op->passed_rows_on || !op->type->source)) {
        finish(op);
    }
}

static void finish(Operator *op)
{
    mark_finished(op);
    for (size_t i = 0; i < op->reader_count; i++) {
        if (!op->readers[i].reader->finished)
            finish_input(op->readers[i]);
    }
}

static void lose_dependant(Operator *op)
{
    if (--op->dependants > 0 || op->outcome)
        return;
    mark_finished(op);
    operator_close(op);
}

/* Closes what has finished, and what no unfinished target still needs, such as the input of a LIMIT
 * that has its rows. A scalar stays open for as long as it may be read. */
static void close_the_unneeded(Execution *execution)
{
    for (Operator *op; (op = execution->just_finished);) {
        execution->just_finished = op->next_finished;
        if (op->node->kind != NODE_SCALAR || op->dependants == 0)
            operator_close(op);
        for (size_t i = 0; i < op->node->input_count; i++)
            lose_dependant(op->inputs[i]);
        for (size_t i = 0; i < op->node->scalar_count; i++)
            lose_dependant(op->awaited[i]);
    }
}

static void count_dependants(const Execution *execution)
{
    for (size_t i = 0; i < execution->operator_count; i++) {
        const Operator *op = execution->operators[i];
        for (size_t k = 0; k < op->node->input_count; k++)
            op->inputs[k]->dependants++;
        for (size_t k = 0; k < op->node->scalar_count; k++)
            op->awaited[k]->dependants++;
    }
}

static void run_source(Execution *execution, Operator *source)
{
    Layout layout = { .execution = execution };
    Stage first = { .op = source, .role = source->type->source };
    GUARDED_PUSH(&execution->arena, layout.stages, layout.count, first);
    add_readers(&layout, 0, 0);

    if (!pipeline_run(layout.stages, layout.count, &execution->context) ||
        (source->type->source_done && !source->type->source_done(source, &execution->context))) {
        source->failed = true;
        spread_failure(execution);
        return;
    }
    operator_close(source);
    finish(source);
    for (size_t i = 0; i < layout.count; i++) {
        Operator *op = layout.stages[i].op;
        if (op->satisfied && op->node->kind == NODE_LIMIT && !op->finished)
            finish(op);
    }
}

void schedule_run(Execution *execution)
{
    count_dependants(execution);
    for (Operator *source; (source = choose_source(execution));) {
        run_source(execution, source);
        close_the_unneeded(execution);
    }
}
