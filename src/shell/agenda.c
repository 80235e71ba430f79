/* The second of the two steps that shell.h describes: doing the work, and saying how it went. */
#include "base/interrupt.h"
#include "base/terminal.h"
#include "shell/commands.h"
#include "shell/console.h"
#include "shell/progress.h"
#include "shell/properties.h"

#include <stdlib.h>
#include <unistd.h>

/* ---- Jobs ---- */

typedef struct Observer {
    ProgressBar bar;
    Profile *profile;
} Observer;

static void observe_progress(void *observer, const Progress *progress)
{
    progress_update(&((Observer *)observer)->bar, progress);
}

static void observe_step(void *observer, const StepProfile *step)
{
    profile_add(((Observer *)observer)->profile, step);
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

bool run_job(Shell *shell, const Settings *settings, const Plan *const *targets, size_t count,
             bool *succeeded, Error *err)
{
    Error *outcomes = calloc(count, sizeof *outcomes);
    if (!outcomes)
        return error_no_memory(err);
    Observer observer = { .profile = &shell->profile };
    shell->profile.jobs++;
    Job job = { .settings = settings,
                .targets = targets,
                .target_count = count,
                .progress = progress_start(&observer.bar) ? observe_progress : NULL,
                .profile = shell->options->profile ? observe_step : NULL,
                .observer = &observer,
                .outcomes = outcomes,
                .warnings = &shell->warnings };
    bool done = shell->options->on_spark ? cluster_run(&shell->cluster, &job) : job_run(&job);
    progress_stop(&observer.bar);
    warnings_drop_suspicions(&shell->warnings);
    for (size_t i = 0; succeeded && i < count; i++)
        succeeded[i] = !error_failed(&outcomes[i]);
    if (!done)
        fail_job(outcomes, count, err);
    free(outcomes);
    return done;
}

/* ---- The agenda ---- */

static bool reads_any(const PlannedStore *store, const Output *outputs, size_t count)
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

static void put_assertions_first(Output *outputs, size_t count)
{
    for (size_t i = 0, placed = 0; i < count; i++) {
        Output output = outputs[i];
        if (!is_assertion(&output))
            continue;
        memmove(outputs + placed + 1, outputs + placed, (i - placed) * sizeof output);
        outputs[placed++] = output;
    }
}

bool agenda_hand_over_assertions(Shell *shell, Agenda *agenda, Task *task, Error *err)
{
    size_t count = agenda->output_count - agenda->outputs_begun;
    for (size_t i = agenda->outputs_begun; i < agenda->output_count; i++) {
        if (!is_assertion(&agenda->outputs[i]))
            return true;
    }
    const Plan **targets = ARENA_ARRAY(&shell->arena, const Plan *, count + task->target_count);
    if (!targets)
        return error_no_memory(err);
    for (size_t i = 0; i < count; i++)
        targets[i] = agenda->outputs[agenda->outputs_begun++].store.plan;
    for (size_t i = 0; i < task->target_count; i++)
        targets[count + i] = task->targets[i];
    task->targets = targets;
    task->target_count += count;
    return true;
}

/* Runs the next STOREs and ASSERTs as one job, up to the first that reads what one of them writes.
 */
static bool run_stores(Shell *shell, Agenda *agenda, Error *err)
{
    Output *outputs = agenda->outputs + agenda->outputs_begun;
    size_t waiting = agenda->output_count - agenda->outputs_begun;
    size_t count = 1;
    while (count < waiting && !reads_any(&outputs[count].store, outputs, count))
        count++;
    put_assertions_first(outputs, count);
    const Plan **targets = ARENA_ARRAY(&shell->arena, const Plan *, count);
    bool *stored = ARENA_ARRAY(&shell->arena, bool, count);
    if (!targets || !stored)
        return error_no_memory(err);
    for (size_t i = 0; i < count; i++)
        targets[i] = outputs[i].store.plan;

    Settings settings = shell->settings;
    settings.stop_on_failure |= property_is(&settings, STOP_ON_FAILURE_PROPERTY, "true");
    agenda->outputs_begun += count;
    agenda->store_failed = !run_job(shell, &settings, targets, count, stored, err);
    for (size_t i = 0; i < count; i++)
        outputs[i].stored = stored[i];
    return !agenda->store_failed;
}

static bool print_text(const Task *task, Error *err)
{
    return !task->text || console_write(task->text, strlen(task->text), err);
}

static bool run_task(Shell *shell, const Task *task, Error *err)
{
    if (print_text(task, err) && (!task->command->run || task->command->run(shell, task, err)))
        return true;
    return err->kind != ERROR_INTERRUPTED && error_locate(err, task->statement->span);
}

bool agenda_run(Shell *shell, Agenda *agenda, Error *err)
{
    if (agenda->held)
        return true;
    while (agenda->tasks_begun < agenda->task_count) {
        if (!interrupt_check(err) || !run_task(shell, &agenda->tasks[agenda->tasks_begun++], err))
            return false;
    }
    while (agenda->outputs_begun < agenda->output_count) {
        if (!interrupt_check(err) || !run_stores(shell, agenda, err))
            return false;
    }
    return true;
}

/* ---- The end ---- */

ExitStatus exit_status_for(const Error *err)
{
    static const ExitStatus statuses[] = {
        [ERROR_NONE] = EXIT_DONE,
        [ERROR_RUN] = EXIT_RUN_FAILED,
        [ERROR_SCRIPT] = EXIT_BAD_SCRIPT,
        [ERROR_USAGE] = EXIT_BAD_USAGE,
        [ERROR_INTERRUPTED] = EXIT_RUN_FAILED,
        [ERROR_PIPE_CLOSED] = EXIT_DONE,
    };
    return statuses[err->kind];
}

/* The rows of a STORE INTO '-' are neither kept nor missed. */
static bool is_listed(const Output *output, bool stored)
{
    return !is_assertion(output) && output->stored == stored &&
           strcmp(output->store.plan->store->location, "-") != 0;
}

static size_t count_outputs(const Agenda *agenda, bool stored)
{
    size_t count = 0;
    for (size_t i = 0; i < agenda->output_count; i++)
        count += is_listed(&agenda->outputs[i], stored);
    return count;
}

static void list_outputs(const Agenda *agenda, bool stored, const char *label)
{
    bool started = false;
    for (size_t i = 0; i < agenda->output_count; i++) {
        if (!is_listed(&agenda->outputs[i], stored))
            continue;
        fprintf(stderr, "%s \"", started ? "," : label);
        terminal_print(stderr, agenda->outputs[i].store.plan->store->location);
        fputc('"', stderr);
        started = true;
    }
    if (started)
        fputc('\n', stderr);
}

static ExitStatus report_failure(Shell *shell, const Agenda *agenda, const Error *err)
{
    size_t kept = count_outputs(agenda, true);
    size_t missing = count_outputs(agenda, false);
    shell->cut_short |= missing > 0 || agenda->tasks_begun < agenda->task_count;
    console_report(err);
    /* Nothing has run after a mistake, and a lone STORE's own error says it all. */
    bool goes_without_saying =
        err->kind == ERROR_SCRIPT || agenda->held || (missing == 1 && agenda->store_failed);
    if (kept > 0 || !goes_without_saying) {
        list_outputs(agenda, false, "trotter: not stored:");
        list_outputs(agenda, true, "trotter: stored and kept:");
    }
    bool partly = agenda->store_failed && kept > 0 && missing > 0;
    return partly ? EXIT_PARTLY_STORED : exit_status_for(err);
}

ExitStatus agenda_finish(Shell *shell, Agenda *agenda, Error *err)
{
    /* A DESCRIBE before a mistake is often there to explain it. */
    if (err->kind == ERROR_SCRIPT && !agenda->held) {
        for (size_t i = agenda->tasks_begun; i < agenda->task_count; i++)
            print_text(&agenda->tasks[i], err);
    }
    warnings_print(stderr, &shell->warnings, console_look(STDERR_FILENO).colour);
    warnings_free(&shell->warnings);
    if (shell->options->profile)
        profile_report(&shell->profile, shell->options->profile_file, err);
    ExitStatus status = error_failed(err) ? report_failure(shell, agenda, err) : EXIT_DONE;
    *agenda = (Agenda){ .held = agenda->held };
    return status;
}
