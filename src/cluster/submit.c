/* The submitter's side of a job. It opens the operators as a local run would, which finds the same
 * mistakes and sizes. Then it cuts the plan, runs one fragment after another, and adds up what
 * their tasks report. */
#include "base/interrupt.h"
#include "cluster/shares.h"
#include "cluster/submission.h"
#include "exec/schedule.h"
#include "optimize/load_files.h"

/* ---- Before Spark starts ---- */

static void release_files(void *files)
{
    input_files_free(files);
}

static bool list_files(Submission *job, Node *node, Error *err)
{
    const LoadSpec *spec = node->plan->load;
    InputFiles *files = &job->files[node->index];
    guarded_defer(job->arena, release_files, files);
    if (!load_list_files(node, job->execution.job->settings, files, err))
        return error_locate(err, spec->where);
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].regular)
            continue;
        error_set(err, ERROR_RUN, spec->where, "tasks on Spark cannot read %s, which is no file",
                  files->items[i].name);
        return error_hint(err, "Save it to a file system that every node mounts.");
    }
    node->most_tasks = files_most_tasks(spec, files, job->execution.job->settings);
    return true;
}

static bool survey_node(Submission *job, Node *node, Error *err)
{
    Operator *op = operator_of(&job->execution, node);
    operator_close(op);
    if (node->kind == NODE_LOAD)
        return list_files(job, node, err);
    return !op->commit || (job->tickets[node->index] = commit_ticket(op->commit, err)) ||
           error_locate(err, node->plan->store->where);
}

static bool survey(Submission *job, Graph **graph, Error *err)
{
    Execution *execution = &job->execution;
    *graph = execution_plan(execution);
    if (!*graph)
        return false;
    size_t count = execution->graph->node_count;
    job->files = GUARDED_ARRAY(job->arena, InputFiles, count);
    job->tickets = GUARDED_ARRAY(job->arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        if (!survey_node(job, execution->graph->nodes[i], err))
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

/* The operator of the uncut graph whose work a fragment's node does; NULL for a spool. */
static Operator *operator_for(const Submission *job, const Node *node)
{
    return node->number ? job->execution.operators[node->number - 1] : NULL;
}

/* An operator that was split or run twice gives its rows in its last node. */
static void take_usage(Submission *job, const Fragment *fragment, const Node *node)
{
    Operator *op = operator_for(job, node);
    StepProfile sent = { node->plan->alias,
                         .step = node->exchange.routing == ROUTE_TO_ALL ? "gather" : "shuffle" };
    if (op)
        op->usage.rows = 0;
    for (size_t task = 0; task < fragment->tasks; task++) {
        const TaskReport *reported = &job->states[fragment->index].reports[task];
        sent.rows += reported->sent[node->index].rows;
        sent.spilled += reported->sent[node->index].bytes;
        if (!op)
            continue;
        const NodeReport *report = &reported->nodes[node->index];
        op->usage.rows += report->usage.rows;
        op->usage.seconds += report->usage.seconds;
        op->usage.spilled += report->usage.spilled;
        op->usage.slices += node->kind == NODE_RECEIVE ? 0 : report->usage.slices;
        op->usage.merge_passes += report->usage.merge_passes;
        for (size_t i = 0; i < report->fused_count; i++)
            op->fused_rows[i] += report->fused_rows[i];
    }
    const Job *whole = job->execution.job;
    if (node->kind == NODE_SEND && whole->profile)
        whole->profile(whole->observer, &sent);
}

/* Of several failures, the one that comes first in the input counts. NULL if there is none. */
static const Error *first_failure(const Submission *job, const Fragment *fragment, const Node *node)
{
    const Error *failure = NULL;
    for (size_t task = 0; task < fragment->tasks && !failure; task++)
        failure = job->states[fragment->index].reports[task].nodes[node->index].failure;
    return failure;
}

static void accept_parts(Submission *job, const Fragment *fragment, const Node *node, Error *err)
{
    const StoreSpec *spec = node->plan->store;
    for (size_t task = 0; task < fragment->tasks && !error_failed(err) && interrupt_check(err);
         task++) {
        const char *token = job->states[fragment->index].reports[task].nodes[node->index].token;
        if (!token) {
            error_set(err, ERROR_RUN, spec->where, "task %zu cannot reach output \"%s\"", task,
                      spec->location);
            error_hint(err, "Store to a file system that every node mounts at the same path.");
        } else if (!commit_accept(operator_for(job, node)->commit, token, err)) {
            error_locate(err, spec->where);
        }
    }
}

/* `failure` starts as that of the stage as a whole. */
static void settle_target(Submission *job, const Fragment *fragment, const Node *node,
                          Error *failure)
{
    const Error *reported = error_failed(failure) ? NULL : first_failure(job, fragment, node);
    if (reported)
        *failure = *reported;
    if (node_writes_parts(node) && !error_failed(failure))
        accept_parts(job, fragment, node, failure);
    if (node->kind != NODE_SEND) {
        Operator *op = operator_for(job, node);
        *op->outcome = *failure;
        op->failed = error_failed(failure);
        op->finished = true;
        if (op->failed)
            operator_discard_output(op);
    }
    bool ends_all = failure->kind == ERROR_INTERRUPTED || job->task.settings.stop_on_failure ||
                    node->kind == NODE_ASSERT || !spark_is_ready(job->cluster->spark);
    if (error_failed(failure) && ends_all && !context_failed(&job->execution.context))
        job->execution.context.error = *failure;
}

/* A LOAD, or an ORDER that has received its rows, has now been seen whole. */
static void settle_suspicions(Submission *job, const Fragment *fragment, Error *err)
{
    Context *context = &job->execution.context;
    const Graph *graph = &fragment->graph;
    for (size_t i = 0; i < graph->target_count; i++) {
        if (first_failure(job, fragment, graph->targets[i]))
            return;
    }
    for (size_t i = 0; i < graph->node_count && !error_failed(err); i++) {
        const Node *node = graph->nodes[i];
        if (node->number && node->kind != NODE_SEND && !context_settle(context, node_owner(node))) {
            *err = context->error;
            error_clear(&context->error);
        }
    }
}

/* False if the whole job must end. */
static bool run_stage(Submission *job, Fragment *fragment)
{
    const Graph *graph = &fragment->graph;
    StageState *state = &job->states[fragment->index];
    *state = (StageState){ true, GUARDED_ARRAY(job->arena, TaskReport, fragment->tasks),
                           GUARDED_ARRAY(job->arena, NodeState, graph->node_count) };
    Error err = { 0 };
    bool ran = dispatch_stage(job, fragment, &err);
    for (size_t task = 0; ran && task < fragment->tasks; task++) {
        if (!take_warnings(job, &state->reports[task].warnings))
            return false;
    }
    if (ran)
        settle_suspicions(job, fragment, &err);
    for (size_t i = 0; ran && i < graph->node_count; i++)
        take_usage(job, fragment, graph->nodes[i]);
    for (size_t i = 0; i < graph->target_count; i++) {
        Error *failure = &state->nodes[graph->targets[i]->index].failure;
        *failure = err;
        settle_target(job, fragment, graph->targets[i], failure);
    }
    return !context_failed(&job->execution.context);
}

/* ---- The job ---- */

/* The fragment itself, or one that it still waits for and that waits for none. */
static Fragment *first_ready(const Submission *job, Fragment *fragment)
{
    for (size_t i = 0; i < fragment->need_count;) {
        size_t needed = fragment->needs[i++].fragment;
        if (!job->states[needed].has_run) {
            fragment = job->fragments.at[needed];
            i = 0;
        }
    }
    return fragment;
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
    Graph *graph;
    if (!survey(job, &graph, err) || !start_spark(job->cluster, job->execution.job, err) ||
        !dispatch_prepare(job, err))
        return false;
    job->fragments = graph_cut(graph, spark_cores(job->cluster->spark));
    job->states = GUARDED_ARRAY(job->arena, StageState, job->fragments.count);
    for (size_t i = 0; i < job->fragments.count; i++) {
        while (!job->states[i].has_run) {
            if (!run_stage(job, first_ready(job, job->fragments.at[i])))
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
