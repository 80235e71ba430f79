#include "flow/run.h"

#include "cli/signals.h"
#include "flow/report.h"
#include "flow/worker.h"

#include <errno.h>
#include <signal.h>

typedef struct FlowRun {
    const FlowPlan *plan;
    const FlowState *state;
    size_t first_waiting; /* No task before it waits. */
    FlowTask **running;
    size_t running_count;
    FlowTask *locked_out; /* The first that was ready, but whose job another run has. */
    bool failed;
} FlowRun;

/* ---- Deciding ---- */

static bool is_ready(FlowTask *task)
{
    while (task->children_settled < task->child_count &&
           task->children[task->children_settled]->status > FLOW_RUNNING)
        task->children_settled++;
    return task->status == FLOW_WAITING && task->children_settled == task->child_count;
}

static void take_in_children(FlowTask *task)
{
    FlowDigest stamps = { 0 };
    digest_add(&stamps, "");
    for (size_t i = 0; i < task->child_count; i++) {
        const FlowTask *child = task->children[i];
        if (child->status != FLOW_PASSED_OVER)
            digest_add(&stamps, child->stamp.hex);
        if (!task->failure)
            task->failure = child->failure;
    }
    task->inputs.children = stamps;
}

/* Settles a ready task, unless its action is due. */
static bool is_due(const FlowRun *run, FlowTask *task)
{
    take_in_children(task);
    if (task->failure) {
        task->status = FLOW_BLOCKED;
        task->reason = lasting_printf("%s failed", task->failure->name);
    } else if (task->mode->action.kind == FLOW_NO_ACTION) {
        task->status = FLOW_GROUPED;
        task->stamp = task->inputs.children;
    } else if (run->plan->options->force) {
        task->reason = "--force is given";
    } else if (!(task->reason = state_why_run(run->state, task))) {
        task->status = FLOW_SKIPPED;
    }
    return task->status == FLOW_WAITING;
}

int print_plan(const FlowPlan *plan, FlowState *state)
{
    const FlowRun run = { .plan = plan, .state = state };
    for (size_t i = 0; i < plan->count; i++) {
        FlowTask *task = plan->tasks[i];
        if (task->status != FLOW_WAITING || !is_due(&run, task))
            continue;
        printf("%s: %s\n", task->name, task->reason);
        task->status = FLOW_RAN; /* Its empty stamp puts its parents out of date. */
    }
    if (fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    say_error("cannot write to standard output: %s", strerror(errno));
    return EXIT_JOB_FAILED;
}

/* ---- Hooks ---- */

static void call_hook(const char *key, const char *command, FlowParams params)
{
    WorkOrder order = { .action = { .kind = FLOW_COMMAND, .text = command }, .params = params };
    pid_t worker = worker_start(&order);
    const char *failure = NULL;
    for (int earlier = signals_pending(); worker > 0 && !worker_ended(worker, &failure);) {
        workers_await(false);
        if (signals_pending() != earlier)
            kill(worker, earlier = signals_pending());
    }
    if (failure)
        say("warning: %s failed: %s", key, failure);
}

static void alert(const FlowRun *run, const FlowTask *task)
{
    const char *command = run->plan->tree->on_failure;
    if (!task->mode->alert || !command)
        return;
    FlowParams params = task_params(run->plan, task->mode, task->period);
    params_set(&params, "LOG", task->failure->log ? task->failure->log : "/dev/null");
    call_hook("on_failure", command, params);
}

/* ---- Running ---- */

static void fail_task(FlowRun *run, FlowTask *task, const char *reason)
{
    run->failed = true;
    task->status = FLOW_FAILED;
    task->reason = reason;
    task->failure = task;
    report_failed_task(task);
    alert(run, task);
}

static bool start_worker(FlowRun *run, FlowTask *task)
{
    const FlowPlan *plan = run->plan;
    if (plan->options->verbose) {
        printf("%s: %s\n", task->name, task->reason);
        fflush(stdout);
    }
    task->ended = task->started = seconds_now();
    task->log = state_run_file(run->state, task, ".log");
    if (task->mode->action.kind != FLOW_COMMAND)
        task->profile = state_run_file(run->state, task, ".json");
    WorkOrder order = { task->mode->action, task_params(plan, task->mode, task->period),
                        plan->options, task->log, task->profile };
    if ((task->worker = worker_start(&order)) < 0)
        return false;
    task->status = FLOW_RUNNING;
    run->running[run->running_count++] = task;
    return true;
}

/* With `wait`, this run holds no lock, so that two runs cannot wait for each other. */
static void start_task(FlowRun *run, FlowTask *task, bool wait)
{
    FlowJob *job = task->mode->job;
    workers_admit_signals(wait);
    LockResult lock = signals_pending() ? LOCK_BUSY : state_lock(run->state, job, wait);
    workers_admit_signals(false);
    if (lock == LOCK_BUSY) {
        if (!task->has_waited && run->plan->options->verbose)
            printf("%s: waiting for another run\n", task->name);
        fflush(stdout);
        task->has_waited = true;
        run->locked_out = run->locked_out ? run->locked_out : task;
        return;
    }
    /* Another run may have finished it meanwhile. */
    bool failed =
        lock == LOCK_FAILED ||
        (is_due(run, task) && !(state_forget(run->state, task) && start_worker(run, task)));
    if (lock == LOCK_TAKEN && task->status != FLOW_RUNNING)
        state_unlock(job);
    if (failed)
        fail_task(run, task, "it could not be started");
}

static void start_tasks(FlowRun *run)
{
    const FlowPlan *plan = run->plan;
    run->locked_out = NULL;
    for (size_t i = run->first_waiting; i < plan->count; i++) {
        FlowTask *task = plan->tasks[i];
        if (run->running_count == plan->options->jobs || signals_pending())
            return;
        if (is_ready(task)) {
            if (task->has_waited || is_due(run, task))
                start_task(run, task, false);
            else if (task->failure && task->mode->action.kind == FLOW_NO_ACTION)
                alert(run, task); /* A group fails when a child does. */
        }
        if (i == run->first_waiting && task->status != FLOW_WAITING)
            run->first_waiting++;
    }
}

static void finish_task(FlowRun *run, FlowTask *task, const char *failure)
{
    task->ended = seconds_now();
    task->stamp = (FlowDigest){ 0 };
    digest_add(&task->stamp, task->log); /* No other task or run has that name. */
    if (!failure && !state_record(run->state, task))
        failure = "its end could not be recorded";
    state_unlock(task->mode->job);
    if (!failure) {
        task->status = FLOW_RAN;
        report_bad_data(task);
    } else if (signals_pending()) {
        task->status = FLOW_STOPPED;
        task->reason = failure;
    } else {
        fail_task(run, task, failure);
    }
}

static bool finish_one(FlowRun *run)
{
    for (size_t i = 0; i < run->running_count; i++) {
        FlowTask *task = run->running[i];
        const char *failure;
        if (worker_ended(task->worker, &failure)) {
            run->running[i] = run->running[--run->running_count];
            finish_task(run, task, failure);
            return true;
        }
    }
    return false;
}

static void run_tasks(FlowRun *run)
{
    for (int passed_on = 0;;) {
        start_tasks(run);
        for (size_t i = 0; signals_pending() != passed_on && i < run->running_count; i++)
            kill(run->running[i]->worker, signals_pending());
        passed_on = signals_pending();
        if (finish_one(run))
            continue;
        if (run->running_count > 0)
            workers_await(run->locked_out != NULL);
        else if (run->locked_out && !signals_pending())
            start_task(run, run->locked_out, true);
        else
            return;
    }
}

int run_plan(const FlowPlan *plan, FlowState *state)
{
    double started = seconds_now();
    if (!state_begin_run(state))
        return EXIT_JOB_FAILED;
    FlowRun run = { plan, state,
                    .running = lasting_array(plan->options->jobs, sizeof(FlowTask *)) };
    workers_prepare();
    run_tasks(&run);

    const char *status = signals_pending() ? "stopped" : run.failed ? "failed" : "succeeded";
    const char *report = lasting_printf("%s/report.json", state->run);
    if (!report_write(plan, status, started, report))
        return EXIT_JOB_FAILED;
    report_failures(plan, state->run);
    if (plan->tree->on_finish) {
        FlowParams params = task_params(plan, plan->root, plan->tasks[plan->count - 1]->period);
        params_set(&params, "REPORT", report);
        call_hook("on_finish", plan->tree->on_finish, params);
    }
    return run.failed ? EXIT_JOB_FAILED : 0;
}
