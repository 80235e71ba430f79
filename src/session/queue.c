/* The second of the two steps that session.h describes: doing the work, and saying how it went. */
#include "base/interrupt.h"
#include "base/terminal.h"
#include "fs/input_memo.h"
#include "session/commands.h"
#include "session/display/console.h"
#include "session/display/log.h"
#include "session/display/progress.h"
#include "session/properties.h"

#include <inttypes.h>
#include <stdlib.h>

/* ---- Jobs ---- */

typedef struct Observer {
    ProgressBar bar;
    Profile *profile; /* NULL if the steps are only logged. */
} Observer;

static void observe_progress(void *observer, const Progress *progress)
{
    progress_update(&((Observer *)observer)->bar, progress);
}

static void observe_step(void *observer, const StepProfile *step)
{
    Profile *profile = ((Observer *)observer)->profile;
    if (profile)
        profile_add(profile, step);
    log_line("  %s%s%s: %" PRIu64 " rows, %.3f s, %" PRIu64 " bytes spilled", step->step,
             step->alias ? " " : "", step->alias ? step->alias : "", step->rows, step->seconds,
             step->spilled);
}

static bool same_failure(const Error *a, const Error *b)
{
    return a->kind == b->kind && a->where.source == b->where.source &&
           a->where.offset == b->where.offset && strcmp(a->message, b->message) == 0;
}

/* A target that was merely told to stop has nothing to add. */
static bool is_news(const Error *outcomes, size_t index)
{
    const Error *outcome = &outcomes[index];
    if (!error_failed(outcome) || outcome->kind == ERROR_INTERRUPTED)
        return false;
    for (size_t i = 0; i < index; i++) {
        if (same_failure(&outcomes[i], outcome))
            return false;
    }
    return true;
}

static bool fail_job(const Error *outcomes, size_t count, Error *err)
{
    /* A child process that the signal reached has failed too, but that is no news. */
    if (!interrupt_check(err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!is_news(outcomes, i) || (error_failed(err) && outcomes[i].kind == ERROR_PIPE_CLOSED))
            continue;
        if (error_failed(err))
            console_report(err);
        *err = outcomes[i];
    }
    return error_run(err, "the job was stopped");
}

static bool prepare_cluster(Session *session, Error *err)
{
    const Options *options = &session->options;
    if (!options->task_program)
        return error_set(err, ERROR_USAGE, NOWHERE, "-x spark needs the option \"task-program\"");
    if (session->has_bound_input)
        return error_set(err, ERROR_USAGE, NOWHERE, "a cluster cannot read bound inputs");
    session->cluster.master = options->master ? options->master : options->usual_master;
    session->cluster.task_memory = options->task_memory;
    session->cluster.program = options->task_program;
    return true;
}

bool run_job(Session *session, const Settings *settings, const Plan *const *targets, size_t count,
             bool *succeeded, Error *err)
{
    const Options *options = &session->options;
    if (options->on_spark && !prepare_cluster(session, err))
        return false;
    Error *outcomes = calloc(count, sizeof *outcomes);
    if (!outcomes)
        return error_no_memory(err);
    Observer observer = { .profile = options->profile ? &session->profile : NULL };
    session->profile.jobs++;
    log_line("job %zu started", session->profile.jobs);
    Job job = { .settings = settings,
                .targets = targets,
                .target_count = count,
                .progress = progress_start(&observer.bar) ? observe_progress : NULL,
                .profile = options->profile || client_current()->log ? observe_step : NULL,
                .observer = &observer,
                .outcomes = outcomes,
                .warnings = &session->warnings };
    bool done = options->on_spark ? cluster_run(&session->cluster, &job) : job_run(&job);
    progress_stop(&observer.bar);
    input_memo_clear();
    log_line("job %zu %s", session->profile.jobs, done ? "succeeded" : "failed");
    warnings_drop_suspicions(&session->warnings);
    for (size_t i = 0; succeeded && i < count; i++)
        succeeded[i] = !error_failed(&outcomes[i]);
    if (!done)
        fail_job(outcomes, count, err);
    free(outcomes);
    return done;
}

/* ---- The queue ---- */

static bool reads_any(const PlannedStore *store, const QueuedStore *outputs, size_t count)
{
    for (size_t load = 0; load < store->load_count; load++) {
        for (size_t i = 0; i < count; i++) {
            if (!is_assertion(&outputs[i]) &&
                load_awaits_store(store->loads[load], outputs[i].store.plan->store))
                return true;
        }
    }
    return false;
}

static void put_assertions_first(QueuedStore *outputs, size_t count)
{
    for (size_t i = 0, placed = 0; i < count; i++) {
        QueuedStore output = outputs[i];
        if (!is_assertion(&output))
            continue;
        memmove(outputs + placed + 1, outputs + placed, (i - placed) * sizeof output);
        outputs[placed++] = output;
    }
}

bool queue_hand_over_assertions(Session *session, WorkQueue *queue, QueuedCommand *queued,
                                Error *err)
{
    size_t count = queue->output_count - queue->outputs_begun;
    for (size_t i = queue->outputs_begun; i < queue->output_count; i++) {
        if (!is_assertion(&queue->outputs[i]))
            return true;
    }
    const Plan **targets = ARENA_ARRAY(&session->arena, const Plan *, count + queued->target_count);
    if (!targets)
        return error_no_memory(err);
    for (size_t i = 0; i < count; i++)
        targets[i] = queue->outputs[queue->outputs_begun++].store.plan;
    for (size_t i = 0; i < queued->target_count; i++)
        targets[count + i] = queued->targets[i];
    queued->targets = targets;
    queued->target_count += count;
    return true;
}

/* Memory is taken before the job, so that no output is published and then reported as a failure. */
static TrStore *make_room_for_stores(Session *session, size_t count, Error *err)
{
    TrStore *stores = ARENA_ARRAY(&session->arena, TrStore, count);
    size_t known = session->store_count;
    bool made = stores || error_no_memory(err);
    for (size_t i = 0; made && i < count; i++)
        made = ARENA_PUSH(&session->arena, session->stores, session->store_count, &stores[i], err);
    session->store_count = known;
    return made ? stores : NULL;
}

static void remember_store(Session *session, const Plan *plan, TrStore *room)
{
    const StoreSpec *spec = plan->store;
    *room = (TrStore){ .alias = plan->alias ? plan->alias : "",
                       .location = spec->location,
                       .path = spec->path ? spec->path : spec->location,
                       .function = spec->callee.name,
                       .options = spec->callee.options,
                       .option_count = spec->callee.option_count,
                       .plugins = session->plugins.at,
                       .plugin_count = session->plugins.count };
    session->stores[session->store_count++] = room;
}

/* Runs the next STOREs and ASSERTs as one job, up to the first that reads what one of them writes.
 */
static bool run_stores(Session *session, WorkQueue *queue, Error *err)
{
    QueuedStore *outputs = queue->outputs + queue->outputs_begun;
    size_t waiting = queue->output_count - queue->outputs_begun;
    size_t count = 1;
    while (count < waiting && !reads_any(&outputs[count].store, outputs, count))
        count++;
    put_assertions_first(outputs, count);
    const Plan **targets = ARENA_ARRAY(&session->arena, const Plan *, count);
    bool *stored = ARENA_ARRAY(&session->arena, bool, count);
    if (!targets || !stored)
        return error_no_memory(err);
    TrStore *records = make_room_for_stores(session, count, err);
    if (!records)
        return false;
    for (size_t i = 0; i < count; i++)
        targets[i] = outputs[i].store.plan;

    Settings settings = session->settings;
    settings.stop_on_failure |= property_is(&settings, STOP_ON_FAILURE_PROPERTY, "true");
    queue->outputs_begun += count;
    queue->store_failed = !run_job(session, &settings, targets, count, stored, err);
    for (size_t i = 0; i < count; i++) {
        outputs[i].stored = stored[i];
        if (stored[i] && !is_assertion(&outputs[i]))
            remember_store(session, targets[i], &records[i]);
    }
    return !queue->store_failed;
}

static bool print_text(const QueuedCommand *queued, Error *err)
{
    return !queued->text || client_write(queued->text, strlen(queued->text), err);
}

static bool run_command(Session *session, const QueuedCommand *queued, Error *err)
{
    bool done = print_text(queued, err) &&
                (!queued->command->run || queued->command->run(session, queued, err));
    input_memo_clear();
    if (done)
        return true;
    return err->kind != ERROR_INTERRUPTED && error_locate(err, queued->statement->span);
}

bool queue_run(Session *session, WorkQueue *queue, Error *err)
{
    if (queue->held)
        return true;
    while (queue->commands_begun < queue->command_count) {
        if (!interrupt_check(err) ||
            !run_command(session, &queue->commands[queue->commands_begun++], err))
            return false;
    }
    while (queue->outputs_begun < queue->output_count) {
        if (!interrupt_check(err) || !run_stores(session, queue, err))
            return false;
    }
    return true;
}

/* ---- The end ---- */

TrStatus status_for(const Error *err)
{
    static const TrStatus statuses[] = {
        [ERROR_NONE] = TR_OK,
        [ERROR_RUN] = TR_RUN_FAILED,
        [ERROR_SCRIPT] = TR_BAD_SCRIPT,
        [ERROR_USAGE] = TR_BAD_USAGE,
        [ERROR_INTERRUPTED] = TR_CANCELLED,
        [ERROR_PIPE_CLOSED] = TR_OUTPUT_CLOSED,
    };
    return statuses[err->kind];
}

/* The rows of a STORE INTO '-' are neither kept nor missed. */
static bool is_listed(const QueuedStore *output, bool stored)
{
    return !is_assertion(output) && output->stored == stored &&
           strcmp(output->store.plan->store->location, "-") != 0;
}

static size_t count_outputs(const WorkQueue *queue, bool stored)
{
    size_t count = 0;
    for (size_t i = 0; i < queue->output_count; i++)
        count += is_listed(&queue->outputs[i], stored);
    return count;
}

static void list_outputs(const WorkQueue *queue, bool stored, const char *label)
{
    FILE *out = client_current()->report_stream;
    bool started = false;
    for (size_t i = 0; i < queue->output_count; i++) {
        if (!is_listed(&queue->outputs[i], stored))
            continue;
        fprintf(out, "%s \"", started ? "," : label);
        terminal_print(out, queue->outputs[i].store.plan->store->location);
        fputc('"', out);
        started = true;
    }
    if (started)
        fputc('\n', out);
}

static TrStatus report_failure(Session *session, const WorkQueue *queue, const Error *err)
{
    size_t kept = count_outputs(queue, true);
    size_t missing = count_outputs(queue, false);
    session->cut_short |= missing > 0 || queue->commands_begun < queue->command_count;
    console_report(err);
    /* Nothing has run after a mistake, and a lone STORE's own error says it all. */
    bool goes_without_saying =
        err->kind == ERROR_SCRIPT || queue->held || (missing == 1 && queue->store_failed);
    if (kept > 0 || !goes_without_saying) {
        list_outputs(queue, false, "trotter: not stored:");
        list_outputs(queue, true, "trotter: stored and kept:");
    }
    bool partly = queue->store_failed && kept > 0 && missing > 0;
    if (err->kind == ERROR_PIPE_CLOSED && !session->cut_short)
        return TR_OK;
    bool stopped = err->kind == ERROR_PIPE_CLOSED || err->kind == ERROR_INTERRUPTED;
    return partly && !stopped ? TR_PARTLY_STORED : status_for(err);
}

static void log_outcome(const WorkQueue *queue, TrStatus status)
{
    for (size_t i = 0; !queue->held && i < queue->output_count; i++) {
        const QueuedStore *output = &queue->outputs[i];
        if (is_listed(output, output->stored))
            log_line("%s \"%s\"", output->stored ? "stored" : "not stored:",
                     output->store.plan->store->location);
    }
    log_line("the run %s", status == TR_OK ? "succeeded" : "failed");
    log_check();
}

TrStatus queue_finish(Session *session, WorkQueue *queue, Error *err)
{
    /* A DESCRIBE before a mistake is often there to explain it. */
    if (err->kind == ERROR_SCRIPT && !queue->held) {
        for (size_t i = queue->commands_begun; i < queue->command_count; i++)
            print_text(&queue->commands[i], err);
    }
    const Client *client = client_current();
    warnings_print(client->report_stream, &session->warnings,
                   console_look(client->reports.fd).colour);
    if (client->log)
        warnings_print(client->log, &session->warnings, false);
    if (session->options.profile)
        profile_report(&session->profile, &session->warnings, session->options.profile_file, err);
    warnings_free(&session->warnings);
    TrStatus status = error_failed(err) ? report_failure(session, queue, err) : TR_OK;
    log_outcome(queue, status);
    *queue = (WorkQueue){ .held = queue->held };
    return status;
}
