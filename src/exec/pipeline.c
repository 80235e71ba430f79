/* Running a pipeline on many threads, with the results of one.
 *
 * Each thread is a Worker with its own copy of the tree of tasks. It claims the source's next slice
 * under the `claims` lock, which numbers the slices in input order, and then pushes the slice
 * through its tasks with no lock held.
 *
 * Order. Each worker publishes, under the `turns` lock, the slice that it holds and how many tasks
 * that slice has passed. A task that needs its rows in order waits until no worker holds an earlier
 * slice that has yet to pass it. The earliest slice never waits, so there is no deadlock.
 *
 * Stopping. `failed_in` is the earliest slice that has failed, and `satisfied_in` the earliest
 * after which no rows were wanted, as when a LIMIT is full. Later slices give up at their next
 * batch or wait, and earlier ones run to their end. So the failure that is reported is the first in
 * the input, and errors and bad data in slices that were read ahead of a LIMIT are dropped: one
 * thread would never have met them.
 *
 * `claims` is taken before `turns`, never after. */
#include "exec/pipeline.h"

#include "base/interrupt.h"
#include "base/threads.h"
#include "exec/key_filter.h"

#include <stdlib.h>
#include <time.h>

#define NO_SLICE UINT64_MAX
#define END_OF_SLICE SIZE_MAX   /* As a stage. */
#define FLUSHING (NO_SLICE - 1) /* Stands for the work after all slices. */

/* Of the budget. docs/architecture.md has the whole division. */
#define WORKING_SHARE 0.8
#define LEAST_WORKING_SHARE 0.15
#define LEAST_TASK_MEMORY (32 * KIB)
/* Of the budget, for each task that takes memory. A combiner needs 200 KiB before its first row. */
#define ROOM_FOR_EACH_STAGE (512 * KIB)

typedef struct Pipeline Pipeline;

struct Worker {
    Context context; /* First, so that a Context leads to its Worker. */
    Pipeline *pipeline;
    Task *tasks;
    Arena states;
    uint64_t slice;       /* In hand, or NO_SLICE. Other threads read it, under `turns`. */
    size_t stages_passed; /* Of the slice in hand, by task_end_turn. Likewise. */
    uint64_t failed_in;
    bool has_turn;
    double share;
    uint64_t rows_reported;
    Warnings confirmed; /* From slices that a LIMIT is known not to have cut off. */

    Task *running; /* Is charged for what has been used since these were read. */
    double clock;
    uint64_t spilled;
    char padding[64]; /* Keeps threads out of each other's cache lines. */
};

struct Pipeline {
    Execution *execution;
    const Stage *stages;
    size_t stage_count;
    size_t task_memory;
    bool stops_early;
    Worker *workers;
    size_t worker_count;

    pthread_mutex_t claims; /* Guards the source, `exhausted` and `progress`. */
    bool exhausted;
    Progress progress;

    pthread_mutex_t turns; /* Guards each worker's `slice`, and changes to the two below. */
    pthread_cond_t turn_ended;
    _Atomic uint64_t failed_in;    /* The earliest slice that failed, */
    _Atomic uint64_t satisfied_in; /* and after which no rows were wanted. */
};

/* ---- Accounting ---- */

/* Charges the running task, makes another the running one, and returns the first. */
static Task *switch_to(Worker *worker, Task *task)
{
    Task *previous = worker->running;
    worker->running = task;
    if (previous)
        previous->usage.spilled += worker->context.spilled - worker->spilled;
    worker->spilled = worker->context.spilled;
    if (!worker->pipeline->execution->job->profile)
        return previous;
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    double clock = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
    if (previous)
        previous->usage.seconds += clock - worker->clock;
    worker->clock = clock;
    return previous;
}

/* ---- What tasks call ---- */

static bool is_overtaken(const Worker *worker)
{
    uint64_t slice = worker->context.slice;
    return worker->pipeline->failed_in < slice || worker->pipeline->satisfied_in < slice;
}

static bool give_up(Worker *worker)
{
    return error_set(&worker->context.error, ERROR_INTERRUPTED, NOWHERE, "interrupted");
}

static bool earlier_slice_is_before(const Worker *worker, size_t stage)
{
    const Pipeline *pipeline = worker->pipeline;
    for (size_t i = 0; i < pipeline->worker_count; i++) {
        const Worker *other = &pipeline->workers[i];
        if (other->slice < worker->context.slice && other->stages_passed <= stage)
            return true;
    }
    return false;
}

static bool await_stage(Worker *worker, size_t stage)
{
    Pipeline *pipeline = worker->pipeline;
    pthread_mutex_lock(&pipeline->turns);
    while (!is_overtaken(worker) && earlier_slice_is_before(worker, stage))
        pthread_cond_wait(&pipeline->turn_ended, &pipeline->turns);
    bool reached = !is_overtaken(worker);
    pthread_mutex_unlock(&pipeline->turns);
    return reached || give_up(worker);
}

static bool await_turn(Context *context)
{
    Worker *worker = (Worker *)context;
    worker->has_turn = worker->has_turn || await_stage(worker, END_OF_SLICE);
    return worker->has_turn;
}

bool task_await_turn(Task *task)
{
    return await_stage(task->worker, (size_t)(task - task->worker->tasks));
}

void task_end_turn(Task *task)
{
    task_lock(task);
    task->worker->stages_passed = (size_t)(task - task->worker->tasks) + 1;
    pthread_cond_broadcast(&task->worker->pipeline->turn_ended);
    task_unlock(task);
}

bool task_emit(Task *task, const Batch *batch)
{
    Context *context = task->context;
    if (is_overtaken(task->worker))
        return give_up(task->worker);
    if (context_failed(context) || !interrupt_check(&context->error))
        return false;
    task->usage.rows += batch->rows;
    bool wanted = false;
    for (Task *reader = task->first_reader; reader; reader = reader->next_sibling) {
        if (reader->op->satisfied)
            continue;
        ArenaMark mark = arena_mark(&context->arena);
        switch_to(task->worker, reader);
        bool wants_more = reader->filters || reader->gathers_keys
                              ? key_filters_push(reader, batch)
                              : reader->role->push(reader, batch);
        switch_to(task->worker, task);
        arena_rewind(&context->arena, mark);
        if (context_failed(context))
            return error_locate(&context->error, reader->op->node->plan->where);
        if (!wants_more)
            reader->op->satisfied = true;
        wanted |= wants_more;
    }
    return wanted;
}

static bool emit_to_readers(void *task, const Batch *batch)
{
    return task_emit(task, batch);
}

BatchSink task_sink(Task *task)
{
    return (BatchSink){ emit_to_readers, task };
}

double task_share(const Task *task)
{
    return task->worker->share;
}

void task_lock(const Task *task)
{
    pthread_mutex_lock(&task->worker->pipeline->turns);
}

void task_unlock(const Task *task)
{
    pthread_mutex_unlock(&task->worker->pipeline->turns);
}

/* ---- A worker's life ---- */

/* Calls one of the task's callbacks, if it has it. */
static bool call_task(Task *task, bool (*callback)(Task *))
{
    if (!callback)
        return true;
    switch_to(task->worker, task);
    callback(task);
    switch_to(task->worker, NULL);
    Context *context = task->context;
    return !context_failed(context) || error_locate(&context->error, task->op->node->plan->where);
}

static bool make_tasks(Worker *worker)
{
    const Pipeline *pipeline = worker->pipeline;
    worker->tasks = ARENA_ARRAY(&worker->states, Task, pipeline->stage_count);
    if (!worker->tasks)
        return error_no_memory(&worker->context.error);
    for (size_t i = pipeline->stage_count; i-- > 0;) {
        const Stage *stage = &pipeline->stages[i];
        Task *task = &worker->tasks[i];
        *task = (Task){ .op = stage->op,
                        .role = stage->role,
                        .input = stage->input,
                        .state = arena_zeroed(&worker->states, 1, stage->role->state_size),
                        .context = &worker->context,
                        .memory = pipeline->task_memory,
                        .worker = worker,
                        .first_reader = task->first_reader };
        if (!task->state)
            return error_no_memory(&worker->context.error);
        if (i > 0) {
            if (!key_filters_start(task, &worker->states))
                return false;
            task->next_sibling = worker->tasks[stage->parent].first_reader;
            worker->tasks[stage->parent].first_reader = task;
        }
    }
    return true;
}

/* All but the source start only once there is a slice for them, as some start a process. */
static bool start_tasks(Worker *worker, size_t count)
{
    for (Task *task = worker->tasks; task < worker->tasks + count; task++) {
        if (task->started)
            continue;
        task->started = true;
        if (!call_task(task, task->role->start))
            return false;
    }
    return true;
}

static void stop_tasks(Worker *worker)
{
    for (size_t i = 0; worker->tasks && i < worker->pipeline->stage_count; i++) {
        Task *task = &worker->tasks[i];
        if (!task->started)
            continue;
        if (task->role->stop)
            task->role->stop(task);
        task_lock(task);
        task->op->usage.rows += task->usage.rows;
        task->op->usage.seconds += task->usage.seconds;
        task->op->usage.spilled += task->usage.spilled;
        task_unlock(task);
    }
}

static void lower_to(_Atomic uint64_t *earliest, uint64_t slice)
{
    if (slice < *earliest)
        *earliest = slice;
}

static void set_slice(Worker *worker, uint64_t slice, bool satisfied)
{
    Pipeline *pipeline = worker->pipeline;
    pthread_mutex_lock(&pipeline->turns);
    if (satisfied)
        lower_to(&pipeline->satisfied_in, worker->context.slice);
    if (context_failed(&worker->context) && worker->failed_in == NO_SLICE) {
        worker->failed_in = worker->context.slice;
        lower_to(&pipeline->failed_in, worker->failed_in);
    }
    worker->slice = slice;
    worker->stages_passed = 0;
    worker->has_turn = false;
    pthread_cond_broadcast(&pipeline->turn_ended);
    pthread_mutex_unlock(&pipeline->turns);
}

static void report_progress(Pipeline *pipeline)
{
    const Job *job = pipeline->execution->job;
    if (job->progress)
        job->progress(job->observer, &pipeline->progress);
}

static bool claim_slice(Worker *worker)
{
    Pipeline *pipeline = worker->pipeline;
    Task *source = &worker->tasks[0];
    pthread_mutex_lock(&pipeline->claims);
    worker->context.slice = pipeline->execution->next_slice++;
    bool claimed = !pipeline->exhausted && !is_overtaken(worker);
    if (claimed) {
        set_slice(worker, worker->context.slice, false);
        worker->share = source->role->progress ? source->role->progress(source->op) : 0;
        pipeline->progress.share = worker->share;
        pipeline->progress.rows += source->usage.rows - worker->rows_reported;
        worker->rows_reported = source->usage.rows;
        report_progress(pipeline);
        switch_to(worker, source);
        claimed = source->role->claim(source);
        switch_to(worker, NULL);
        pipeline->exhausted = !claimed;
        source->op->usage.slices += claimed;
    }
    pthread_mutex_unlock(&pipeline->claims);
    return claimed;
}

/* Bad data in a slice that was read ahead of a LIMIT must not count. */
static void confirm_warnings(Worker *worker)
{
    Context *context = &worker->context;
    if (worker->pipeline->stops_early && context->warnings.count && await_turn(context))
        warnings_merge(&worker->confirmed, &context->warnings, &context->error);
}

static bool readers_are_satisfied(const Task *task)
{
    for (const Task *reader = task->first_reader; reader; reader = reader->next_sibling) {
        bool passes_on = reader->role->passes_rows_on;
        if (!reader->op->satisfied && !(passes_on && readers_are_satisfied(reader)))
            return false;
    }
    return true;
}

static bool run_slice(Worker *worker)
{
    size_t count = worker->pipeline->stage_count;
    Task *tasks = worker->tasks;
    bool ran = start_tasks(worker, count) && call_task(tasks, tasks->role->produce);
    for (size_t i = 1; ran && i < count; i++)
        ran = call_task(&tasks[i], tasks[i].role->end_slice);
    arena_rewind(&worker->context.arena, (ArenaMark){ 0 });
    if (ran)
        confirm_warnings(worker);
    set_slice(worker, NO_SLICE, ran && readers_are_satisfied(tasks));
    return !context_failed(&worker->context);
}

static void flush_tasks(Worker *worker)
{
    Pipeline *pipeline = worker->pipeline;
    worker->context.slice = FLUSHING;
    for (size_t i = 1; i < pipeline->stage_count; i++) {
        Task *task = &worker->tasks[i];
        if (task->started && !call_task(task, task->role->flush))
            break;
    }
    set_slice(worker, NO_SLICE, false);
}

/* Drops an error from a slice that was read ahead of a LIMIT. */
static void forget_if_surplus(Worker *worker)
{
    Pipeline *pipeline = worker->pipeline;
    if (!pipeline->stops_early || worker->failed_in == NO_SLICE)
        return;
    pthread_mutex_lock(&pipeline->turns);
    while (earlier_slice_is_before(worker, END_OF_SLICE))
        pthread_cond_wait(&pipeline->turn_ended, &pipeline->turns);
    pthread_mutex_unlock(&pipeline->turns);
    if (pipeline->satisfied_in < worker->failed_in) {
        error_clear(&worker->context.error);
        warnings_free(&worker->context.warnings);
        worker->failed_in = NO_SLICE;
    }
}

static void work(void *argument, size_t index)
{
    Pipeline *pipeline = argument;
    Worker *worker = &pipeline->workers[index];
    if (make_tasks(worker) && start_tasks(worker, 1)) {
        while (claim_slice(worker) && run_slice(worker))
            continue;
    }
    set_slice(worker, NO_SLICE, false);
    forget_if_surplus(worker);
    bool doomed = pipeline->failed_in <= pipeline->satisfied_in && pipeline->failed_in != NO_SLICE;
    if (!doomed && !context_failed(&worker->context))
        flush_tasks(worker);
    stop_tasks(worker);
}

/* ---- The pipeline ---- */

size_t pipeline_most_memory_stages(const Settings *settings)
{
    return settings->memory / (2 * ROOM_FOR_EACH_STAGE);
}

static void divide_memory(Pipeline *pipeline)
{
    Execution *execution = pipeline->execution;
    size_t memory_stages = 0;
    for (size_t i = 0; i < pipeline->stage_count; i++)
        memory_stages += pipeline->stages[i].role->takes_memory;
    memory_stages = size_max(memory_stages, 1);
    size_t affordable = execution->job->settings->memory / (memory_stages * ROOM_FOR_EACH_STAGE);
    pipeline->worker_count = size_clamp(affordable, 1, execution->threads);

    double budget = (double)execution->job->settings->memory;
    double working = WORKING_SHARE * budget - (double)execution->tables.used;
    working = working > LEAST_WORKING_SHARE * budget ? working : LEAST_WORKING_SHARE * budget;
    size_t for_each_thread = (size_t)working / pipeline->worker_count;
    execution->workspace.thread_memory = for_each_thread / 4;
    pipeline->task_memory = size_max(for_each_thread / 4 * 3 / memory_stages, LEAST_TASK_MEMORY);
}

static bool prepare_stages(Pipeline *pipeline, Context *context)
{
    const Stage *source = pipeline->stages;
    pipeline->progress = (Progress){ .alias = source->op->node->plan->alias,
                                     .verb = source->role->verb,
                                     .stage = ++pipeline->execution->stages_run };
    for (const Stage *stage = source; stage < source + pipeline->stage_count; stage++) {
        pipeline->stops_early |= stage->role->stops_early;
        pipeline->progress.prints |= operator_prints(stage->op);
        uint64_t spilled = context->spilled;
        context->merge_passes = 0;
        if (stage->role->prepare && !stage->role->prepare(stage->op, context))
            return error_locate(&context->error, stage->op->node->plan->where);
        stage->op->usage.spilled += context->spilled - spilled;
        stage->op->usage.merge_passes += context->merge_passes;
    }
    report_progress(pipeline);
    return true;
}

static bool retire_workers(Pipeline *pipeline, Context *context)
{
    const Worker *first_failed = NULL;
    for (Worker *worker = pipeline->workers; worker < pipeline->workers + pipeline->worker_count;
         worker++) {
        if (context_failed(&worker->context) &&
            (!first_failed || worker->failed_in < first_failed->failed_in))
            first_failed = worker;
    }
    if (first_failed)
        context->error = first_failed->context.error;
    for (size_t i = 0; i < pipeline->worker_count; i++) {
        Worker *worker = &pipeline->workers[i];
        warnings_merge(&context->warnings, &worker->confirmed, &context->error);
        warnings_merge(&context->warnings, &worker->context.warnings, &context->error);
        warnings_free(&worker->confirmed);
        context_close(&worker->context);
        arena_free(&worker->states);
    }
    return !context_failed(context);
}

bool pipeline_run(const Stage *stages, size_t count, Context *context)
{
    Execution *execution = stages->op->execution;
    Pipeline pipeline = { .execution = execution,
                          .stages = stages,
                          .stage_count = count,
                          .claims = PTHREAD_MUTEX_INITIALIZER,
                          .turns = PTHREAD_MUTEX_INITIALIZER,
                          .turn_ended = PTHREAD_COND_INITIALIZER,
                          .failed_in = NO_SLICE,
                          .satisfied_in = NO_SLICE };
    divide_memory(&pipeline);
    if (!prepare_stages(&pipeline, context))
        return false;
    pipeline.workers = calloc(pipeline.worker_count, sizeof(Worker));
    if (!pipeline.workers)
        return error_no_memory(&context->error);
    for (size_t i = 0; i < pipeline.worker_count; i++) {
        Worker *worker = &pipeline.workers[i];
        context_open_for_thread(&worker->context, &execution->workspace, i);
        worker->context.await_turn = await_turn;
        worker->context.pig_task = node_first_pig_task(stages->op->node);
        worker->pipeline = &pipeline;
        worker->slice = NO_SLICE;
        worker->failed_in = NO_SLICE;
    }
    threads_run(pipeline.worker_count, work, &pipeline);
    bool ran = retire_workers(&pipeline, context);
    free(pipeline.workers);
    return ran;
}
