/* The submitter's side of a job. It opens the operators as a local run would, which finds the same
 * mistakes and sizes, then runs one stage after another and adds up what their tasks report. */
#include "cluster/shares.h"
#include "cluster/submission.h"
#include "exec/schedule.h"

/* ---- Before Spark starts ---- */

static void release_files(void *files)
{
    input_files_free(files);
}

static bool list_files(Submission *job, const Node *node, Error *err)
{
    const LoadSpec *spec = node->plan->load;
    InputFiles *files = &job->files[node->index];
    guarded_defer(job->arena, release_files, files);
    if (!paths_list(&spec->paths, files, err))
        return error_locate(err, spec->where);
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].regular)
            continue;
        error_set(err, ERROR_RUN, spec->where, "tasks on Spark cannot read %s, which is no file",
                  files->items[i].name);
        return error_hint(err, "Save it to a file system that every node mounts.");
    }
    job->parcel.facts[node->index].most_tasks = files_most_tasks(spec, files);
    return true;
}

static bool survey_operator(Submission *job, Operator *op, Error *err)
{
    const Node *node = op->node;
    NodeFacts *facts = &job->parcel.facts[node->index];
    facts->size = op->size;
    facts->build = node->kind == NODE_JOIN && !op->type->choose_input(op, 0);
    operator_close(op);
    if (node->kind == NODE_LOAD)
        return list_files(job, node, err);
    if (op->staging)
        job->parts[node->index] = parts_open(node->plan->store, op->staging, job->arena, err);
    return !error_failed(err);
}

static bool survey(Submission *job, Error *err)
{
    Execution *execution = &job->execution;
    if (!execution_plan(execution))
        return false;
    size_t count = execution->graph->node_count;
    job->parcel.facts = GUARDED_ARRAY(job->arena, NodeFacts, count);
    job->parcel.node_count = count;
    job->files = GUARDED_ARRAY(job->arena, InputFiles, count);
    job->parts = GUARDED_ARRAY(job->arena, Parts *, count);
    for (size_t i = 0; i < count; i++) {
        if (!survey_operator(job, execution->operators[i], err))
            return false;
    }
    return true;
}

/* ---- Taking its reports ---- */

static bool take_warnings(Submission *job, const Warnings *reported)
{
    Context *context = &job->execution.context;
    job->reports_taken++;
    for (size_t i = 0; i < reported->count; i++) {
        Warning warning = reported->items[i];
        warning.slice = job->reports_taken;
        if (!warnings_add_copy(&context->warnings, warning, &context->error))
            return false;
    }
    return true;
}

/* NULL for a spool. */
static Operator *operator_for(const Submission *job, const ClusterStep *step)
{
    return pointer_map_get(&job->execution.by_node, step->node, 0);
}

/* An operator that was split or run twice gives its rows in its last step. */
static void take_usage(Submission *job, const ClusterStep *step)
{
    Operator *op = operator_for(job, step);
    StepProfile sent = { step->node->plan->alias,
                         .step = step->routing == ROUTE_TO_ALL ? "gather" : "shuffle" };
    if (op && step->kind == STEP_RUN)
        op->usage.rows = 0;
    for (size_t task = 0; task < step->stage->tasks; task++) {
        const StepReport *report = report_of(job, step, task);
        sent.rows += report->sent_rows;
        sent.spilled += report->sent_bytes;
        if (!op)
            continue;
        op->usage.rows += report->usage.rows;
        op->usage.seconds += report->usage.seconds;
        op->usage.spilled += report->usage.spilled;
        for (size_t i = 0; i < report->absorbed_count; i++)
            op->absorbed_rows[i] += report->absorbed_rows[i];
    }
    const Job *whole = job->execution.job;
    if (step->kind == STEP_SEND && whole->profile)
        whole->profile(whole->observer, &sent);
}

/* Of several failures, the one that comes first in the input counts. */
static void settle_sink(Submission *job, const ClusterStep *step, Error *failure)
{
    for (size_t task = 0; task < step->stage->tasks && !error_failed(failure); task++) {
        const Error *reported = report_of(job, step, task)->failure;
        if (reported)
            *failure = *reported;
    }
    if (step_writes_parts(step) && !error_failed(failure))
        parts_gather(job->parts[step->node->index], step, job->states[step->stage->index].reports,
                     failure);
    if (step->kind != STEP_SEND) {
        Operator *op = operator_for(job, step);
        *op->outcome = *failure;
        op->failed = error_failed(failure);
        op->finished = true;
        if (op->failed)
            operator_discard_output(op);
    }
    bool ends_all = failure->kind == ERROR_INTERRUPTED || job->parcel.settings.stop_on_failure ||
                    step->node->kind == NODE_ASSERT || !spark_is_ready(job->cluster->spark);
    if (error_failed(failure) && ends_all && !context_failed(&job->execution.context))
        job->execution.context.error = *failure;
}

/* A LOAD, or an ORDER that has received its rows, has now been seen whole. */
static void settle_suspicions(Submission *job, const ClusterStage *stage, Error *err)
{
    Context *context = &job->execution.context;
    for (size_t i = 0; i < stage->step_count; i++) {
        for (size_t task = 0; task < stage->tasks; task++) {
            if (report_of(job, stage->steps[i], task)->failure)
                return;
        }
    }
    for (size_t i = 0; i < stage->step_count && !error_failed(err); i++) {
        const ClusterStep *step = stage->steps[i];
        bool is_whole = step->kind != STEP_SEND && step->node->kind != NODE_SPOOL;
        if (is_whole && !context_settle(context, node_owner(step->node))) {
            *err = context->error;
            error_clear(&context->error);
        }
    }
}

/* False if the whole job must end. */
static bool run_stage(Submission *job, const ClusterStage *stage)
{
    StageState *state = &job->states[stage->index];
    *state = (StageState){ true, GUARDED_ARRAY(job->arena, Report, stage->tasks),
                           GUARDED_ARRAY(job->arena, StepState, stage->step_count) };
    Error err = { 0 };
    bool ran = dispatch_stage(job, stage, &err);
    for (size_t task = 0; ran && task < stage->tasks; task++) {
        if (!take_warnings(job, &state->reports[task].warnings))
            return false;
    }
    if (ran)
        settle_suspicions(job, stage, &err);
    for (size_t i = 0; i < stage->step_count; i++) {
        state->steps[i].failure = err;
        if (ran)
            take_usage(job, stage->steps[i]);
        if (step_is_sink(stage->steps[i]))
            settle_sink(job, stage->steps[i], &state->steps[i].failure);
    }
    return !context_failed(&job->execution.context);
}

/* ---- The job ---- */

/* The stage itself, or one that it still waits for and that waits for none. */
static const ClusterStage *first_ready(const Submission *job, const ClusterStage *stage)
{
    for (size_t i = 0; i < stage->need_count;) {
        const ClusterStage *needed = stage->needs[i++]->stage;
        if (!job->states[needed->index].has_run) {
            stage = needed;
            i = 0;
        }
    }
    return stage;
}

static bool start_spark(Cluster *cluster, const Job *job, Error *err)
{
    if (cluster->spark && spark_is_ready(cluster->spark))
        return true;
    cluster_close(cluster);
    if (job->progress)
        job->progress(job->observer, &(Progress){ .verb = "starting Spark", .stage = 1 });
    cluster->spark = spark_start(cluster->master, job->settings, err);
    if (cluster->spark && spark_is_local(cluster->spark) && !cluster->master && cluster->notice)
        cluster->notice("-x spark stays on this machine; name a cluster with --master");
    return cluster->spark != NULL;
}

static bool submit(void *argument)
{
    Submission *job = argument;
    Error *err = &job->execution.context.error;
    if (!survey(job, err) || !start_spark(job->cluster, job->execution.job, err) ||
        !dispatch_prepare(job, err))
        return false;
    job->stages = stages_cut(job->execution.graph, job->parcel.facts, job->parcel.cores);
    job->states = GUARDED_ARRAY(job->arena, StageState, job->stages.count);
    for (size_t i = 0; i < job->stages.count; i++) {
        while (!job->states[i].has_run) {
            if (!run_stage(job, first_ready(job, job->stages.at[i])))
                return false;
        }
    }
    return true;
}

bool cluster_run(Cluster *cluster, const Job *job)
{
    Submission submission = { .arena = &submission.execution.arena, .cluster = cluster };
    Execution *execution = &submission.execution;
    execution_open(execution, job);
    guarded_run(&execution->arena, submit, &submission, &execution->context.error);
    if (cluster->spark && !spark_ask(cluster->spark, "{\"do\":\"forget\"}", &(Error){ 0 }))
        cluster_close(cluster);
    buffer_free(&submission.request);
    buffer_free(&submission.bytes);
    return execution_close(execution);
}

void cluster_close(Cluster *cluster)
{
    spark_stop(cluster->spark);
    cluster->spark = NULL;
}
