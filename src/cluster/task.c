/* The process that Spark starts for one task. Its standard input and output are files:
 *
 *     in:   | task:8 | length:8 | the TaskRequest | blocks |
 *     out:  | blocks | a last block, of the report | */
#include "cluster/cluster.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "cluster/run.h"
#include "cluster/shares.h"
#include "function/catalog.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define REPORT_NODE UINT32_MAX /* Marks the block that holds the report. */

typedef struct ClusterTask {
    GuardedArena arena;
    Error *err;
    TaskRequest request;
    TaskWire wire;
    StageRun run;
    Buffer report;
} ClusterTask;

static bool read_exactly(ClusterTask *task, void *bytes, size_t length)
{
    Shuffle *shuffle = &task->run.shuffle;
    ssize_t got = file_read_at(shuffle->inbox, bytes, length, shuffle->inbox_offset);
    shuffle->inbox_offset += length;
    if (got < 0)
        return error_system(task->err, "cannot read the task from standard input");
    return (size_t)got == length || error_run(task->err, "standard input holds no task");
}

static bool read_environment(ClusterTask *task)
{
    uint64_t head[2];
    if (!read_exactly(task, head, sizeof head))
        return false;
    task->run.shuffle.task = head[0];
    char *bytes = guarded_alloc(&task->arena, head[1]);
    wire_start_reading(&task->wire.wire, bytes, head[1]);
    return read_exactly(task, bytes, head[1]) && code_environment(&task->wire);
}

/* The working folder matters only to commands and plugins, so a node need not have it. */
static bool imitate_submitter(TaskRequest *request, Error *err)
{
    if (!request->settings.temp_dir)
        request->settings.temp_dir = settings_default().temp_dir;
    if (request->folder && access(request->folder, X_OK) == 0 &&
        !client_change_folder(request->folder))
        return error_system(err, "cannot change to \"%s\"", request->folder);
    return true;
}

/* ---- Each of these makes a spec that describes this task's share of the node's files ---- */

static const LoadSpec *own_load(ClusterTask *task, const LoadSpec *whole, const NodeFiles *files)
{
    LoadSpec *spec = guarded_copy(&task->arena, whole, sizeof *spec);
    spec->share = files_share(spec, files, task->run.shuffle.task, task->request.fragment.tasks,
                              &task->request.settings, &task->arena);
    return spec;
}

static void end_commit(void *report)
{
    commit_end(((NodeReport *)report)->commit);
}

static const StoreSpec *own_store(ClusterTask *task, const Node *node, const NodeFiles *files)
{
    StoreSpec *spec = guarded_copy(&task->arena, node->plan->store, sizeof *spec);
    NodeReport *report = &task->run.report.nodes[node->index];
    guarded_defer(&task->arena, end_commit, report);
    unsigned flags = store_commit_flags(spec);
    if (files->ticket)
        report->commit = commit_join(spec->path, spec->location, flags, files->ticket, task->err);
    spec->sole_part = &task->run.shuffle.task;
    return spec;
}

static const StreamCommand *own_command(ClusterTask *task, const StreamCommand *whole,
                                        NodeFiles *files)
{
    for (size_t i = 0; i < files->shipped_count; i++) {
        const char *name = files->shipped[i];
        files->shipped[i] =
            name ? guarded_printf(&task->arena, "%s/%s", task->run.shuffle.folder, name)
                 : whole->shipped[i];
    }
    StreamCommand *command = guarded_copy(&task->arena, whole, sizeof *command);
    command->shipped = files->shipped;
    return command;
}

static void take_share(ClusterTask *task, Node *node)
{
    NodeFiles *files = &task->request.nodes[node->index];
    Plan own = *node->plan;
    if (node->kind == NODE_LOAD)
        own.load = own_load(task, own.load, files);
    else if (node->kind == NODE_STORE)
        own.store = own_store(task, node, files);
    else if (node->kind == NODE_STREAM)
        own.command = own_command(task, own.command, files);
    else
        return;
    node->plan = guarded_copy(&task->arena, &own, sizeof own);
}

/* ---- The task ---- */

static bool prepare(ClusterTask *task)
{
    if (!read_environment(task) || !imitate_submitter(&task->request, task->err) ||
        !code_fragment(&task->wire))
        return false;
    stage_run_prepare(&task->run, &task->arena);
    const Graph *graph = &task->request.fragment.graph;
    for (size_t i = 0; i < graph->node_count; i++)
        take_share(task, graph->nodes[i]);
    return !error_failed(task->err);
}

static bool perform(void *argument)
{
    ClusterTask *task = argument;
    if (!prepare(task))
        return false;
    stage_run(&task->run);
    TaskReport report = task->run.report;
    task->wire.wire.out = &task->report;
    return interrupt_check(task->err) && code_report(&task->wire, &report) &&
           block_write(task->run.shuffle.outbox, (BlockHead){ .node = REPORT_NODE }, &task->report,
                       task->err);
}

bool cluster_task(Registry *registry, const char *shipped_folder, Error *err)
{
    /* When Spark gives a task up, it ends only our parent. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    registry->skips_checks = true;
    Arena memory = { 0 };
    ClusterTask task = { .arena.plain = &memory, .err = err };
    Mounts *mounts = client_current()->mounts; /* File systems read the job's properties. */
    const Settings *usual = mounts->settings;
    mounts->settings = &task.request.settings;
    task.run = (StageRun){ &task.request, .shuffle.folder = shipped_folder };
    task.wire = (TaskWire){ wire_new(&task.arena, err), &task.request, registry, shipped_folder };
    task.run.shuffle.inbox = client_current()->input;
    task.run.shuffle.outbox = client_current()->results.fd;
    bool done = guarded_run(&task.arena, perform, &task, err);
    buffer_free(&task.report);
    arena_free(&memory);
    mounts->settings = usual;
    return done;
}
