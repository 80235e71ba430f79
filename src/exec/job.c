#include "exec/job.h"

#include "base/client.h"
#include "exec/commit.h"
#include "exec/schedule.h"

#include <inttypes.h>

/* Of the budget. docs/architecture.md has the whole division. */
#define TABLE_SHARE 0.8
/* A thread's buffers and batches take a few MiB, beside what it is given to sort with. */
#define MEMORY_FOR_EACH_THREAD (8 * MIB)

Operator *operator_of(const Execution *execution, const Node *node)
{
    return pointer_map_get(&execution->by_node, node, 0);
}

static void add_operator(Execution *execution, const Node *node)
{
    GuardedArena *arena = &execution->arena;
    Operator *op = operator_new(execution, node);
    pointer_map_put(&execution->by_node, node, 0, op);
    for (size_t i = 0; i < node->input_count; i++) {
        Operator *input = operator_of(execution, node->inputs[i].node);
        op->inputs[i] = input;
        GUARDED_PUSH(arena, input->readers, input->reader_count, ((Edge){ op, i }));
    }
    for (size_t i = 0; i < node->scalar_count; i++)
        GUARDED_PUSH(arena, op->awaited, op->awaited_count,
                     operator_of(execution, node->scalars[i]));
}

/* Rows for standard output come one relation at a time, in the script's order, and only once
 * the ASSERTs have held. Those are the first targets. */
static void order_printing(Execution *execution)
{
    Operator *previous = NULL;
    for (size_t i = 0; i < execution->graph->target_count; i++) {
        Operator *op = operator_of(execution, execution->graph->targets[i]);
        if (!operator_prints(op))
            continue;
        if (previous)
            GUARDED_PUSH(&execution->arena, op->awaited, op->awaited_count, previous);
        for (size_t k = 0; !previous && execution->graph->targets[k]->kind == NODE_ASSERT; k++)
            GUARDED_PUSH(&execution->arena, op->awaited, op->awaited_count,
                         operator_of(execution, execution->graph->targets[k]));
        previous = op;
    }
}

void execution_add_operators(Execution *execution, const Graph *graph)
{
    execution->graph = graph;
    for (size_t i = 0; i < graph->node_count; i++)
        add_operator(execution, graph->nodes[i]);
    for (size_t i = 0; i < graph->target_count; i++)
        operator_of(execution, graph->targets[i])->outcome = &execution->job->outcomes[i];
}

/* Targets last, so that any other mistake is found before a folder is made. */
bool execution_open_operators(Execution *execution)
{
    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < execution->operator_count; i++) {
            Operator *op = execution->operators[i];
            bool is_due = (op->outcome != NULL) == round && !op->is_open && !op->finished;
            if (is_due && !operator_open(op))
                return false;
        }
    }
    return true;
}

/* The LOADs are opened early, as they list the files from which all sizes are estimated. */
Graph *execution_plan(Execution *execution)
{
    const Job *job = execution->job;
    Graph *graph = graph_build(job->targets, job->target_count, job->settings, &execution->arena);
    execution_add_operators(execution, graph);
    for (size_t i = 0; i < graph->node_count; i++) {
        if (graph->nodes[i]->kind != NODE_LOAD)
            continue;
        if (!operator_open(execution->operators[i]))
            return NULL;
        graph->nodes[i]->size = operator_input_size(execution->operators[i]);
    }
    graph_estimate(graph);
    return execution_open_operators(execution) ? graph : NULL;
}

static bool run(void *argument)
{
    Execution *execution = argument;
    if (!execution_plan(execution))
        return false;
    order_printing(execution);
    schedule_run(execution);
    return true;
}

static void report_profile(const Job *job, const Operator *op)
{
    const Node *node = op->node;
    const char *step = node_kind_name(node->kind);
    for (size_t i = 0; i < node->fused_count; i++) {
        StepProfile fused = { node->fused[i].alias, step, .rows = op->fused_rows[i] };
        job->profile(job->observer, &fused);
    }
    Usage usage = op->usage;
    job->profile(job->observer, &(StepProfile){ node->plan->alias, step, usage.rows, usage.seconds,
                                                usage.spilled, usage.slices, usage.merge_passes });
}

/* Gives a failure of the job as a whole to each target that had not finished. */
static void fail_the_rest(const Execution *execution)
{
    const Job *job = execution->job;
    for (size_t i = 0; i < job->target_count; i++) {
        if (!error_failed(&job->outcomes[i]))
            job->outcomes[i] = execution->context.error;
    }
    for (size_t i = 0; i < execution->operator_count; i++) {
        const Operator *op = execution->operators[i];
        if (op->outcome && op->finished && !op->failed)
            error_clear(op->outcome);
    }
}

/* The tally is the whole script's, and is complete only when every thread and task has ended. */
static void enforce_max_bad_rows(const Execution *execution)
{
    const Job *job = execution->job;
    uint64_t count = warnings_bad_rows(&execution->context.warnings);
    if (!job->settings->limits_bad_rows || count <= job->settings->max_bad_rows)
        return;
    for (size_t i = 0; i < job->target_count; i++) {
        if (!error_failed(&job->outcomes[i]))
            error_run(&job->outcomes[i],
                      "bad data was met %" PRIu64 " time%s, and --max-bad-rows allows %zu", count,
                      count == 1 ? "" : "s", job->settings->max_bad_rows);
    }
}

void execution_open(Execution *execution, const Job *job)
{
    const Settings *settings = job->settings;
    *execution = (Execution){
        .job = job,
        .threads = size_clamp(settings->memory / MEMORY_FOR_EACH_THREAD, 1, settings->threads),
        .tables.limit =
            settings_piece_size(settings, (size_t)(TABLE_SHARE * (double)settings->memory)),
        .arena.plain = &execution->memory,
        .by_node.arena = &execution->arena,
    };
    if (client_current()->before_job)
        client_current()->before_job(settings->memory / execution->threads);
    workspace_open(&execution->workspace, settings);
    context_open(&execution->context, &execution->workspace);
    execution->context.warnings = *job->warnings;
}

bool execution_close(Execution *execution)
{
    const Job *job = execution->job;
    if (context_failed(&execution->context))
        fail_the_rest(execution);
    for (size_t i = 0; i < execution->operator_count; i++) {
        operator_close(execution->operators[i]);
        if (job->profile)
            report_profile(job, execution->operators[i]);
    }
    enforce_max_bad_rows(execution);
    commit_outputs(execution);
    *job->warnings = execution->context.warnings;
    execution->context.warnings = (Warnings){ 0 };
    context_close(&execution->context);
    workspace_close(&execution->workspace);
    arena_free(&execution->memory);

    bool succeeded = true;
    for (size_t i = 0; i < job->target_count; i++)
        succeeded &= !error_failed(&job->outcomes[i]);
    return succeeded;
}

bool job_run(const Job *job)
{
    Execution execution;
    execution_open(&execution, job);
    guarded_run(&execution.arena, run, &execution, &execution.context.error);
    return execution_close(&execution);
}
