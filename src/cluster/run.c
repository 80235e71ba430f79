#include "cluster/run.h"

#include "exec/schedule.h"
#include "value/encode/hash.h"

typedef struct StageExecution {
    Execution execution;
    StageRun *run;
} StageExecution;

static bool run_fragment(void *argument)
{
    StageExecution *stage = argument;
    Execution *execution = &stage->execution;
    execution_add_operators(execution, &stage->run->request->fragment.graph);
    for (size_t i = 0; i < execution->operator_count; i++) {
        /* An output that is finished takes no part from a task that runs again. */
        Operator *op = execution->operators[i];
        op->commit = stage->run->report.nodes[i].commit;
        op->finished = node_writes_parts(op->node) && !op->commit;
    }
    if (!execution_open_operators(execution))
        return false;
    schedule_run(execution);
    return true;
}

static void note_usage(NodeReport *report, const Operator *op)
{
    report->usage = op->usage;
    bytes_copy(report->fused_rows, op->fused_rows, report->fused_count * sizeof(uint64_t));
    if (op->node->kind == NODE_RANK)
        report->ranks_used = operator_ranks_used(op);
}

void stage_run(StageRun *run)
{
    const TaskRequest *request = run->request;
    const Graph *graph = &request->fragment.graph;
    StageExecution stage = { .run = run };
    Execution *execution = &stage.execution;
    execution_open(execution, &run->job);
    execution->shuffle = &run->shuffle;
    uint64_t identity[] = { request->seed, request->fragment.index, run->shuffle.task };
    execution->workspace.seed = hash_bytes(identity, sizeof identity) | 1;
    execution->workspace.started_millis = request->started_millis;
    guarded_run(&execution->arena, run_fragment, &stage, &execution->context.error);
    for (size_t i = 0; i < graph->node_count; i++) {
        const Operator *op = operator_of(execution, graph->nodes[i]);
        if (op)
            note_usage(&run->report.nodes[i], op);
    }
    execution_close(execution);
    for (size_t i = 0; i < graph->target_count; i++) {
        NodeReport *report = &run->report.nodes[graph->targets[i]->index];
        if (error_failed(&run->job.outcomes[i]))
            report->failure = &run->job.outcomes[i];
        else if (report->commit)
            report->token = commit_token(report->commit);
    }
}

static void release_report(void *object)
{
    TaskReport *report = object;
    for (size_t i = 0; i < report->node_count; i++)
        buffer_free(&report->sent[i].samples);
    warnings_free(&report->warnings);
}

void stage_run_prepare(StageRun *run, GuardedArena *arena)
{
    const Graph *graph = &run->request->fragment.graph;
    size_t count = graph->node_count;
    run->job = (Job){ .settings = &run->request->settings,
                      .target_count = graph->target_count,
                      .outcomes = GUARDED_ARRAY(arena, Error, graph->target_count),
                      .warnings = &run->report.warnings };
    run->shuffle.sent = GUARDED_ARRAY(arena, Sent, count);
    run->report = (TaskReport){ GUARDED_ARRAY(arena, NodeReport, count), run->shuffle.sent,
                                .node_count = count };
    guarded_defer(arena, release_report, &run->report);
    for (size_t i = 0; i < count; i++) {
        NodeReport *report = &run->report.nodes[i];
        report->fused_count = graph->nodes[i]->fused_count;
        report->fused_rows = GUARDED_ARRAY(arena, uint64_t, report->fused_count);
    }
}
