/* Handing a stage to its tasks. What earlier stages have reported completes its fragment: the
 * ranges of an ORDER, the first rank of each task. */
#include "base/child.h"
#include "base/client.h"
#include "base/file.h"
#include "cluster/run.h"
#include "cluster/shares.h"
#include "cluster/submission.h"
#include "exec/stream/workdir.h"
#include "function/catalog.h"

#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define USUAL_TASK_MEMORY (1024 * MIB)

static const char *in_folder(const Submission *job, const char *name)
{
    return guarded_printf(job->arena, "%s/%s", spark_folder(job->cluster->spark), name);
}

static bool ask(Submission *job, Error *err)
{
    const char *request = buffer_text(&job->request);
    job->request.length = 0;
    return job->request.failed ? error_no_memory(err)
                               : spark_ask(job->cluster->spark, request, err);
}

/* ---- What all stages are told ---- */

/* With one thread and a budget that no node changes, a task that runs again sends the same bytes.
 */
static Settings task_settings(const Submission *job)
{
    Settings settings = *job->execution.job->settings;
    size_t memory = job->cluster->task_memory;
    settings.threads = 1;
    settings.memory = memory ? memory : size_min(settings.memory, USUAL_TASK_MEMORY);
    if (strcmp(settings.temp_dir, settings_default().temp_dir) == 0)
        settings.temp_dir = NULL;
    return settings;
}

static bool ship_libraries(Submission *job, Error *err)
{
    const Registry *registry = job->cluster->registry;
    for (const Entry *entry = registry->entries; entry < registry->entries + registry->count;
         entry++) {
        Library library = { .tables = entry->tables,
                            .has_file_systems = entry->library && entry->tables->file_systems };
        if (entry->source) {
            library.origin = entry->origin;
            library.source = entry->source->bytes;
            library.source_length = entry->source->length;
        } else if (entry->library) {
            library.shipped =
                spark_ship(job->cluster->spark, entry->library, ".so", job->arena, err);
            if (!library.shipped)
                return false;
        }
        for (const char *const *file = entry->files; file && *file; file++) {
            const char *name = spark_ship(job->cluster->spark, *file, "", job->arena, err);
            if (!name)
                return false;
            GUARDED_PUSH(job->arena, library.files, library.file_count, name);
        }
        GUARDED_PUSH(job->arena, job->task.libraries, job->task.library_count, library);
    }
    return true;
}

bool dispatch_prepare(Submission *job, Error *err)
{
    TaskRequest *request = &job->task;
    request->settings = task_settings(job);
    request->folder = *client_current()->folder ? client_current()->folder : NULL;
    request->started_millis = job->execution.workspace.started_millis;
    if (getrandom(&request->seed, sizeof request->seed, 0) != sizeof request->seed)
        return error_system(err, "cannot get a seed from the system");
    job->program = spark_ship(job->cluster->spark, job->cluster->program, "", job->arena, err);
    return job->program && ship_libraries(job, err);
}

/* ---- What one stage is told ---- */

static bool gather(Submission *job, const Fragment *fragment, Exchange *exchange, Error *err)
{
    NodeRef sender = exchange->senders[0];
    NodeState *state = state_of(job, sender);
    if (!state->gathered) {
        const char *name = spark_new_name(job->cluster->spark, "", job->arena);
        buffer_printf(&job->request,
                      "{\"do\":\"gather\",\"stage\":%zu,\"step\":%zu,\"name\":\"%s\"}",
                      sender.fragment, sender.index, name);
        if (!ask(job, err) ||
            (!fragment->in_submitter && !spark_distribute(job->cluster->spark, name, err)))
            return false;
        state->gathered = name;
    }
    exchange->gathered = state->gathered;
    return true;
}

static size_t tasks_of(const Submission *job, NodeRef node)
{
    return job->fragments.at[node.fragment]->tasks;
}

static void count_ranks(Submission *job, Exchange *exchange)
{
    NodeRef rank = exchange->senders[0];
    int64_t used = 0;
    for (size_t task = 0; task < tasks_of(job, rank); task++) {
        GUARDED_PUSH(job->arena, exchange->ranks_before, exchange->rank_count, used);
        used += job->states[rank.fragment].reports[task].nodes[rank.index].ranks_used;
    }
}

/* A folder is not copied: it must be where every node can see it. */
static bool ship_for_command(Submission *job, const StreamCommand *command, NodeFiles *files,
                             Error *err)
{
    Workdir workdir;
    if (!workdir_plan(&workdir, command, job->execution.job->settings, job->arena, err))
        return false;
    files->shipped_count = command->shipped_count;
    files->shipped = GUARDED_ARRAY(job->arena, const char *, command->shipped_count);
    for (size_t i = 0; i < command->shipped_count; i++) {
        Shipment shipment = workdir.shipments[i];
        struct stat file;
        if (stat(shipment.path, &file) != 0 || !S_ISREG(file.st_mode))
            continue;
        const char *name = spark_ship(job->cluster->spark, shipment.path, "", job->arena, err);
        if (!name)
            return false;
        files->shipped[i] = guarded_printf(job->arena, "%s#%s", name, shipment.name);
    }
    return true;
}

static bool complete_node(Submission *job, const Fragment *fragment, Node *node, Error *err)
{
    Exchange *exchange = &node->exchange;
    NodeFiles *files = &job->task.nodes[node->index];
    if (node->kind == NODE_RECEIVE && exchange->routing == ROUTE_TO_ALL)
        return gather(job, fragment, exchange, err);
    if (node->kind == NODE_STREAM)
        return ship_for_command(job, node->plan->command, files, err);
    if (node->kind == NODE_RECEIVE && exchange->routing == ROUTE_BY_RANGE) {
        NodeRef sender = exchange->senders[0];
        keys_divide(exchange, fragment->tasks, job->states[sender.fragment].reports,
                    tasks_of(job, sender), job->arena);
    } else if (node->kind == NODE_RENUMBER) {
        count_ranks(job, exchange);
    } else if (node->kind == NODE_LOAD) {
        files->files = job->files[node->number - 1].items;
        files->file_count = job->files[node->number - 1].count;
    } else if (node_writes_parts(node)) {
        files->ticket = job->tickets[node->number - 1];
    }
    return true;
}

/* ---- Running it ---- */

static void print_routes(Submission *job, const Exchange *exchange, NodeRef sender,
                         size_t first_task)
{
    Buffer *out = &job->request;
    if (exchange->routing == ROUTE_BY_HASH) {
        buffer_add_text(out, "null");
        return;
    }
    const TaskReport *reports = job->states[sender.fragment].reports;
    for (size_t task = 0; task < tasks_of(job, sender); task++) {
        buffer_add_text(out, task ? ",[" : "[[");
        if (exchange->routing == ROUTE_BY_RANGE)
            keys_print_routes(out, &reports[task].sent[sender.index].samples, exchange);
        else
            buffer_printf(out, "[%zu,%zu]", first_task + task, first_task + task);
        buffer_add_byte(out, ']');
    }
    buffer_add_byte(out, ']');
}

static void print_run_request(Submission *job, const Fragment *fragment)
{
    Buffer *out = &job->request;
    buffer_printf(out,
                  "{\"do\":\"run\",\"stage\":%zu,\"tasks\":%zu,\"program\":\"%s\",\"inputs\":[",
                  fragment->index, fragment->tasks, job->program);
    const char *separator = "";
    for (size_t i = 0; i < fragment->graph.node_count; i++) {
        const Node *node = fragment->graph.nodes[i];
        const Exchange *exchange = &node->exchange;
        if (node->kind != NODE_RECEIVE || exchange->routing == ROUTE_TO_ALL)
            continue;
        for (size_t k = 0, first_task = 0; k < exchange->sender_count; k++, separator = ",") {
            NodeRef sender = exchange->senders[k];
            buffer_printf(out, "%s{\"stage\":%zu,\"step\":%zu,\"routes\":", separator,
                          sender.fragment, sender.index);
            print_routes(job, exchange, sender, first_task);
            buffer_add_byte(out, '}');
            first_task += tasks_of(job, sender);
        }
    }
    buffer_add_text(out, "]}");
}

static bool save_request(Submission *job, TaskWire *wire, Error *err)
{
    job->bytes.length = 0;
    wire->wire.out = &job->bytes;
    if (!code_environment(wire) || !code_fragment(wire))
        return false;
    const char *path = in_folder(job, "task");
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool saved = fd >= 0 && file_write(fd, job->bytes.bytes, job->bytes.length);
    descriptor_close(&fd);
    return saved || error_system(err, "cannot write \"%s\"", path);
}

static bool load_reports(Submission *job, const Fragment *fragment, TaskWire *wire, Error *err)
{
    const char *path = in_folder(job, "reports");
    job->bytes.length = 0;
    if (!file_load(path, SIZE_MAX / 2, &job->bytes))
        return error_system(err, "cannot read \"%s\"", path);
    wire_start_reading(&wire->wire, job->bytes.bytes, job->bytes.length);
    for (size_t task = 0; task < fragment->tasks; task++) {
        if (!code_report(wire, &job->states[fragment->index].reports[task]))
            return false;
    }
    /* What the tasks have written to standard error follows. */
    client_report(wire->wire.at, (size_t)(wire->wire.end - wire->wire.at));
    return true;
}

static bool run_on_spark(Submission *job, const Fragment *fragment, Error *err)
{
    TaskWire wire = { .wire = wire_new(job->arena, err), .request = &job->task };
    if (!save_request(job, &wire, err))
        return false;
    print_run_request(job, fragment);
    return ask(job, err) && load_reports(job, fragment, &wire, err);
}

static bool run_here(Submission *job, const Fragment *fragment)
{
    const Job *whole = job->execution.job;
    StageRun *run = GUARDED_NEW(job->arena, StageRun);
    *run = (StageRun){ &job->task, .shuffle.folder = spark_folder(job->cluster->spark) };
    stage_run_prepare(run, job->arena);
    run->job.settings = whole->settings;
    run->job.progress = whole->progress;
    run->job.observer = whole->observer;
    stage_run(run);
    job->states[fragment->index].reports[0] = run->report;
    unlink(in_folder(job, fragment->graph.nodes[0]->exchange.gathered));
    return true;
}

bool dispatch_stage(Submission *job, Fragment *fragment, Error *err)
{
    for (size_t i = 0; i < fragment->need_count; i++) {
        *err = state_of(job, fragment->needs[i])->failure;
        if (error_failed(err))
            return false;
    }
    const Job *whole = job->execution.job;
    if (whole->progress)
        whole->progress(whole->observer,
                        &(Progress){ fragment->graph.nodes[0]->plan->alias, "Spark is at",
                                     .stage = ++job->execution.stages_run });
    job->task.fragment = *fragment;
    job->task.nodes = GUARDED_ARRAY(job->arena, NodeFiles, fragment->graph.node_count);
    for (size_t i = 0; i < fragment->graph.node_count; i++) {
        if (!complete_node(job, fragment, fragment->graph.nodes[i], err))
            return false;
    }
    return fragment->in_submitter ? run_here(job, fragment) : run_on_spark(job, fragment, err);
}
