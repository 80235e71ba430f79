/* The process that Spark starts for one task. Its standard input and output are files:
 *
 *     in:   | task:8 | length:8 | the parcel | blocks |
 *     out:  | blocks | a last block, of the report | */
#include "cluster/cluster.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "cluster/blocks.h"
#include "cluster/parts.h"
#include "cluster/run.h"
#include "cluster/shares.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef struct ClusterTask {
    GuardedArena arena;
    Error *err;
    ParcelWire wire;
    StageRun run;
    Buffer report;
} ClusterTask;

/* The plugins and commands that we run get standard error in place of our output. */
static bool take_descriptors(StageRun *run, Error *err)
{
    run->inbox = STDIN_FILENO;
    run->outbox = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    return (run->outbox >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0) ||
           error_system(err, "cannot set up the task's output");
}

static bool read_exactly(ClusterTask *task, void *bytes, size_t length)
{
    StageRun *run = &task->run;
    ssize_t got = file_read_at(run->inbox, bytes, length, run->inbox_offset);
    run->inbox_offset += length;
    if (got < 0)
        return error_system(task->err, "cannot read the task from standard input");
    return (size_t)got == length || error_run(task->err, "standard input holds no task");
}

static bool read_orders(ClusterTask *task)
{
    uint64_t head[2];
    if (!read_exactly(task, head, sizeof head))
        return false;
    task->run.task = head[0];
    char *bytes = guarded_alloc(&task->arena, head[1]);
    wire_aim(&task->wire.wire, bytes, head[1]);
    return read_exactly(task, bytes, head[1]) && parcel_orders(&task->wire);
}

/* The working folder matters only to commands and plugins, so a node need not have it. */
static bool imitate_submitter(Parcel *parcel, Error *err)
{
    if (!parcel->settings.temp_dir)
        parcel->settings.temp_dir = settings_default().temp_dir;
    if (parcel->folder && access(parcel->folder, X_OK) == 0 && chdir(parcel->folder) != 0)
        return error_system(err, "cannot change to \"%s\"", parcel->folder);
    return true;
}

/* ---- The plan is this process's own copy, so it is changed to describe this task's share ---- */

static void use_shipped_files(ClusterTask *task, const ClusterStep *step, const StepOrders *orders)
{
    Plan *plan = (Plan *)step->node->plan;
    StreamCommand *command = guarded_copy(&task->arena, plan->command, sizeof *command);
    const char **shipped = GUARDED_ARRAY(&task->arena, const char *, orders->shipped_count);
    for (size_t i = 0; i < orders->shipped_count; i++) {
        shipped[i] = orders->shipped[i]
                         ? guarded_printf(&task->arena, "%s/%s", task->run.shipped_folder,
                                          orders->shipped[i])
                         : command->shipped[i];
    }
    command->shipped = shipped;
    plan->command = command;
}

static void fit_step(ClusterTask *task, const ClusterStep *step)
{
    StageRun *run = &task->run;
    const StepOrders *orders = &run->parcel->steps[step->index];
    const Plan *plan = step->node->plan;
    if (step->node->kind == NODE_LOAD) {
        ((LoadSpec *)plan->load)->share = files_share(
            plan->load, orders, run->task, run->stage->tasks, &run->parcel->settings, &task->arena);
    } else if (step->node->kind == NODE_STREAM) {
        use_shipped_files(task, step, orders);
    } else if (step_writes_parts(step)) {
        StoreSpec *spec = (StoreSpec *)plan->store;
        spec->path = parts_attempt(orders->attempts, &task->arena, task->err);
        spec->sole_part = &run->task;
        run->report.steps[step->index].part = spec->path;
    }
}

/* ---- The task ---- */

static bool prepare(ClusterTask *task)
{
    if (!read_orders(task) || !imitate_submitter(task->wire.parcel, task->err) ||
        !parcel_plans(&task->wire))
        return false;
    const Parcel *parcel = task->wire.parcel;
    Graph *graph =
        graph_build(parcel->targets, parcel->target_count, &parcel->settings, &task->arena);
    StageRun *run = &task->run;
    run->parcel = parcel;
    run->graph = graph;
    run->stage = stages_cut(graph, parcel->facts, parcel->cores).at[parcel->stage];
    stage_run_prepare(run, &task->arena);
    for (size_t i = 0; i < run->stage->step_count; i++)
        fit_step(task, run->stage->steps[i]);
    return !error_failed(task->err);
}

static bool perform(void *argument)
{
    ClusterTask *task = argument;
    if (!prepare(task))
        return false;
    stage_run(&task->run);
    Report *report = &task->run.report;
    task->wire.wire.out = &task->report;
    return interrupt_check(task->err) && parcel_report(&task->wire, &report) &&
           block_write(task->run.outbox, (BlockHead){ .step = REPORT_STEP }, &task->report,
                       task->err);
}

bool cluster_task(Registry *registry, const char *shipped_folder, Error *err)
{
    /* When Spark gives a task up, it ends only our parent. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    Arena memory = { 0 };
    ClusterTask task = { .arena.plain = &memory, .err = err, .run.shipped_folder = shipped_folder };
    task.wire = (ParcelWire){ wire_new(&task.arena, err), NULL, registry, shipped_folder };
    bool done = take_descriptors(&task.run, err) && guarded_run(&task.arena, perform, &task, err);
    buffer_free(&task.report);
    arena_free(&memory);
    return done;
}
