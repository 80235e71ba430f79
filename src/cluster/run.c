#include "cluster/run.h"

#include "cluster/blocks.h"
#include "exec/operators/sorting.h"
#include "exec/schedule.h"
#include "value/encode/hash.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct Assembly {
    Execution execution;
    StageRun *run;
    Operator **operators; /* For each step; NULL until it is made. */
} Assembly;

/* ---- A sender is its node's operator, ending at the sorter ---- */

typedef struct SenderType {
    OperatorType type; /* First, so that an operator finds the rest. */
    Outbound outbound;
} SenderType;

static bool send_sorted(Operator *op, size_t input, Context *context)
{
    (void)input;
    const SenderType *sender = (const SenderType *)op->type;
    return blocks_send(&((Sorting *)op->state)->sorter, &sender->outbound, context);
}

static void make_sender(StageRun *run, const ClusterStep *step, Operator *op)
{
    SenderType *sender = GUARDED_NEW(&op->execution->arena, SenderType);
    sender->type = *op->type;
    sender->type.input_done = send_sorted;
    sender->type.source = NULL;
    if (op->node->kind == NODE_JOIN) {
        sender->type.input = &sorting_input;
        sender->type.choose_input = NULL;
    }
    sender->outbound = (Outbound){ step, run->task, run->outbox, &run->report.steps[step->index] };
    op->type = &sender->type;
}

/* ---- Renumbering. The operator's state is the number to add. ---- */

static bool push_renumbered(Task *task, const Batch *batch)
{
    if (!batch->columns[0])
        return task_emit(task, batch);
    Value *ranks = context_cells(task->context, batch->rows);
    const Value **columns = context_alloc(task->context, batch->width * sizeof *columns);
    if (!ranks || !columns)
        return false;
    for (size_t row = 0; row < batch->rows; row++)
        ranks[row] = tr_long(batch->columns[0][row].as.integer + *(int64_t *)task->op->state);
    memcpy(columns, batch->columns, batch->width * sizeof *columns);
    columns[0] = ranks;
    return task_emit(task, &(Batch){ batch->rows, batch->width, columns });
}

static const Role renumbered_input = { .passes_rows_on = true, .push = push_renumbered };
static const OperatorType renumber_operator = { .input = &renumbered_input };

/* ---- Assembling ---- */

/* An input that lies in another stage is stood in for by an operator that has finished. All get the
 * submitter's sizes, so that a JOIN builds the same side everywhere. */
static void join_inputs(Assembly *assembly, const ClusterStep *step, Operator *op)
{
    Execution *execution = &assembly->execution;
    const Node *node = op->node;
    for (size_t i = 0; i < node->input_count; i++) {
        if (step->writer && i == step->input) {
            Operator *writer = assembly->operators[step->writer->index];
            GUARDED_PUSH(&execution->arena, writer->readers, writer->reader_count,
                         ((Edge){ op, i }));
            op->inputs[i] = writer;
        } else {
            op->inputs[i] = GUARDED_NEW(&execution->arena, Operator);
            op->inputs[i]->finished = true;
            op->inputs_done++;
        }
        op->inputs[i]->size = assembly->run->parcel->facts[node->inputs[i].node->index].size;
    }
    for (size_t i = 0; i < node->scalar_count; i++) {
        Operator *scalar = pointer_map_get(&execution->by_node, node->scalars[i], 0);
        GUARDED_PUSH(&execution->arena, op->awaited, op->awaited_count, scalar);
    }
}

static bool add_operator(Assembly *assembly, const ClusterStep *step)
{
    StageRun *run = assembly->run;
    if (step_writes_parts(step) && !run->report.steps[step->index].part)
        return true;
    Operator *op = operator_new(&assembly->execution, step->node);
    assembly->operators[step->index] = op;
    pointer_map_put(&assembly->execution.by_node, step->node, 0, op);
    join_inputs(assembly, step, op);
    if (step->kind == STEP_SEND) {
        make_sender(run, step, op);
    } else if (step->kind == STEP_RENUMBER) {
        op->type = &renumber_operator;
        op->state = &run->parcel->steps[step->index].ranks_before[run->task];
    }
    op->outcome = step_is_sink(step) ? &run->job.outcomes[step->index] : NULL;
    return operator_open(op);
}

/* ---- Receiving ---- */

static bool receive_gathered(const StageRun *run, const ClusterStep *step, Operator *op)
{
    Context *context = &op->execution->context;
    const char *path = guarded_printf(&op->execution->arena, "%s/%s", run->shipped_folder,
                                      run->parcel->steps[step->index].gathered);
    Inbound inbound = { .sender = step->senders[0], .fd = open(path, O_RDONLY | O_CLOEXEC) };
    if (inbound.fd < 0)
        return error_system(&context->error, "cannot open \"%s\"", path);
    bool received = blocks_receive(&((Sorting *)op->state)->sorter, &inbound, context);
    close(inbound.fd);
    /* A JOIN now makes its table, if that fits. */
    return received && (!step->writer || op->type->input_done(op, 1 - step->input, context));
}

static bool receive_shuffled(const StageRun *run, const ClusterStep *step, Operator *op)
{
    const StepOrders *orders = &run->parcel->steps[step->index];
    if (run->task > orders->bound_count && step->routing == ROUTE_BY_RANGE)
        return true;
    Inbound inbound = { .fd = run->inbox, .offset = run->inbox_offset };
    if (step->routing == ROUTE_BY_RANGE) {
        inbound.from = run->task > 0 ? &orders->bounds[run->task - 1] : NULL;
        inbound.to = run->task < orders->bound_count ? &orders->bounds[run->task] : NULL;
    }
    for (size_t i = 0; i < step->sender_count; i++) {
        inbound.sender = step->senders[i];
        if (!blocks_receive(&((Sorting *)op->state)->sorter, &inbound, &op->execution->context))
            return false;
    }
    return true;
}

static bool receive(const StageRun *run, const ClusterStep *step, Operator *op)
{
    Context *context = &op->execution->context;
    uint64_t spilled = context->spilled;
    bool received = step->routing == ROUTE_TO_ALL ? receive_gathered(run, step, op)
                                                  : receive_shuffled(run, step, op);
    op->usage.spilled += context->spilled - spilled;
    return received || error_locate(&context->error, step->node->plan->where);
}

/* ---- Running ---- */

static bool assemble_and_run(void *argument)
{
    Assembly *assembly = argument;
    Execution *execution = &assembly->execution;
    const StageRun *run = assembly->run;
    const ClusterStage *stage = run->stage;
    execution->graph = guarded_copy(&execution->arena, run->graph, sizeof *run->graph);
    execution->graph->arena = &execution->arena;
    assembly->operators = GUARDED_ARRAY(&execution->arena, Operator *, stage->step_count);
    for (size_t i = 0; i < stage->step_count; i++) {
        if (!add_operator(assembly, stage->steps[i]))
            return false;
    }
    for (size_t i = 0; i < stage->step_count; i++) {
        if (stage->steps[i]->sender_count && !receive(run, stage->steps[i], assembly->operators[i]))
            return false;
    }
    schedule_run(execution);
    return true;
}

static void note_usage(StepReport *report, const Operator *op)
{
    report->usage = op->usage;
    bytes_copy(report->absorbed_rows, op->absorbed_rows, report->absorbed_count * sizeof(uint64_t));
    report->part_files = op->staging ? staging_file_count(op->staging) : 0;
    if (op->type == &rank_operator)
        report->ranks_used = operator_ranks_used(op);
}

void stage_run(StageRun *run)
{
    Assembly assembly = { .run = run };
    Execution *execution = &assembly.execution;
    execution_open(execution, &run->job);
    uint64_t identity[] = { run->parcel->seed, run->stage->index, run->task };
    execution->workspace.seed = hash_bytes(identity, sizeof identity) | 1;
    execution->workspace.started_millis = run->parcel->started_millis;
    guarded_run(&execution->arena, assemble_and_run, &assembly, &execution->context.error);
    for (size_t i = 0; assembly.operators && i < run->stage->step_count; i++) {
        if (assembly.operators[i])
            note_usage(&run->report.steps[i], assembly.operators[i]);
    }
    execution_close(execution);
    for (size_t i = 0; i < run->stage->step_count; i++) {
        if (step_is_sink(run->stage->steps[i]) && error_failed(&run->job.outcomes[i]))
            run->report.steps[i].failure = &run->job.outcomes[i];
    }
}

static void release_report(void *object)
{
    Report *report = object;
    for (size_t i = 0; i < report->step_count; i++)
        buffer_free(&report->steps[i].samples);
    warnings_free(&report->warnings);
}

void stage_run_prepare(StageRun *run, GuardedArena *arena)
{
    size_t count = run->stage->step_count;
    run->job = (Job){ .settings = &run->parcel->settings,
                      .target_count = count,
                      .outcomes = GUARDED_ARRAY(arena, Error, count),
                      .warnings = &run->report.warnings };
    run->report = (Report){ .steps = GUARDED_ARRAY(arena, StepReport, count), .step_count = count };
    guarded_defer(arena, release_report, &run->report);
    for (size_t i = 0; i < count; i++) {
        StepReport *report = &run->report.steps[i];
        report->absorbed_count = run->stage->steps[i]->node->absorbed_count;
        report->absorbed_rows = GUARDED_ARRAY(arena, uint64_t, report->absorbed_count);
    }
}
