/* Handing a stage to its tasks. What earlier stages have reported decides its orders: the ranges of
 * an ORDER, the first rank of each task. */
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
        Library library = { .tables = entry->tables };
        if (entry->source) {
            library.origin = entry->origin;
            library.source = (Bytes){ entry->source->bytes, entry->source->length };
        } else if (entry->library) {
            library.shipped =
                spark_ship(job->cluster->spark, entry->library, ".so", job->arena, err);
            if (!library.shipped)
                return false;
        }
        GUARDED_PUSH(job->arena, job->parcel.libraries, job->parcel.library_count, library);
    }
    return true;
}

bool dispatch_prepare(Submission *job, Error *err)
{
    Parcel *parcel = &job->parcel;
    char folder[PATH_MAX];
    parcel->settings = task_settings(job);
    parcel->folder =
        getcwd(folder, sizeof folder) ? guarded_printf(job->arena, "%s", folder) : NULL;
    parcel->started_millis = job->execution.workspace.started_millis;
    parcel->targets = job->execution.job->targets;
    parcel->target_count = job->execution.job->target_count;
    parcel->cores = spark_cores(job->cluster->spark);
    if (getrandom(&parcel->seed, sizeof parcel->seed, 0) != sizeof parcel->seed)
        return error_system(err, "cannot get a seed from the system");
    /* The program that is running, even if its file has been replaced. */
    const char *program = guarded_printf(job->arena, "/proc/%d/exe", (int)getpid());
    job->program = spark_ship(job->cluster->spark, program, "", job->arena, err);
    return job->program && ship_libraries(job, err);
}

/* ---- The orders for one stage ---- */

static bool gather(Submission *job, const ClusterStep *step, StepOrders *orders, Error *err)
{
    const ClusterStep *sender = step->senders[0];
    StepState *state = state_of(job, sender);
    if (!state->gathered) {
        const char *name = spark_new_name(job->cluster->spark, "", job->arena);
        buffer_printf(&job->request,
                      "{\"do\":\"gather\",\"stage\":%zu,\"step\":%zu,\"name\":\"%s\"}",
                      sender->stage->index, sender->index, name);
        if (!ask(job, err) ||
            (!step->stage->at_home && !spark_distribute(job->cluster->spark, name, err)))
            return false;
        state->gathered = name;
    }
    orders->gathered = state->gathered;
    return true;
}

static void count_ranks(Submission *job, const ClusterStep *ranker, StepOrders *orders)
{
    int64_t used = 0;
    for (size_t task = 0; task < ranker->stage->tasks; task++) {
        GUARDED_PUSH(job->arena, orders->ranks_before, orders->rank_count, used);
        used += report_of(job, ranker, task)->ranks_used;
    }
}

/* A folder is not copied: it must be where every node can see it. */
static bool ship_for_command(Submission *job, const StreamCommand *command, StepOrders *orders,
                             Error *err)
{
    Workdir workdir;
    if (!workdir_plan(&workdir, command, job->execution.job->settings, job->arena, err))
        return false;
    orders->shipped_count = command->shipped_count;
    orders->shipped = GUARDED_ARRAY(job->arena, const char *, command->shipped_count);
    for (size_t i = 0; i < command->shipped_count; i++) {
        Shipment shipment = workdir.shipments[i];
        struct stat file;
        if (stat(shipment.path, &file) != 0 || !S_ISREG(file.st_mode))
            continue;
        const char *name = spark_ship(job->cluster->spark, shipment.path, "", job->arena, err);
        if (!name)
            return false;
        orders->shipped[i] = guarded_printf(job->arena, "%s#%s", name, shipment.name);
    }
    return true;
}

static bool give_orders(Submission *job, const ClusterStep *step, StepOrders *orders, Error *err)
{
    const Node *node = step->node;
    if (step->sender_count && step->routing == ROUTE_TO_ALL)
        return gather(job, step, orders, err);
    if (node->kind == NODE_STREAM)
        return ship_for_command(job, node->plan->command, orders, err);
    if (step->sender_count && step->routing == ROUTE_BY_RANGE) {
        const ClusterStep *sender = step->senders[0];
        keys_divide(sender, job->states[sender->stage->index].reports, orders, job->arena);
    } else if (step->kind == STEP_RENUMBER) {
        count_ranks(job, step->ranker, orders);
    } else if (node->kind == NODE_LOAD) {
        orders->files = job->files[node->index].items;
        orders->file_count = job->files[node->index].count;
    } else if (step_writes_parts(step)) {
        orders->attempts = job->parts[node->index]->attempts;
    }
    return true;
}

/* ---- Running it ---- */

static void print_routes(Submission *job, const ClusterStep *sender, size_t first_task)
{
    Buffer *out = &job->request;
    if (sender->routing == ROUTE_BY_HASH) {
        buffer_add_text(out, "null");
        return;
    }
    for (size_t task = 0; task < sender->stage->tasks; task++) {
        buffer_add_text(out, task ? ",[" : "[[");
        if (sender->routing == ROUTE_BY_RANGE)
            keys_print_routes(out, &report_of(job, sender, task)->samples, job->parcel.steps);
        else
            buffer_printf(out, "[%zu,%zu]", first_task + task, first_task + task);
        buffer_add_byte(out, ']');
    }
    buffer_add_byte(out, ']');
}

static void print_run_request(Submission *job, const ClusterStage *stage)
{
    Buffer *out = &job->request;
    buffer_printf(out,
                  "{\"do\":\"run\",\"stage\":%zu,\"tasks\":%zu,\"program\":\"%s\",\"inputs\":[",
                  stage->index, stage->tasks, job->program);
    const ClusterStep *source = stage->steps[0];
    for (size_t i = 0, first_task = 0; i < source->sender_count; i++) {
        const ClusterStep *sender = source->senders[i];
        buffer_printf(out, "%s{\"stage\":%zu,\"step\":%zu,\"routes\":", i ? "," : "",
                      sender->stage->index, sender->index);
        print_routes(job, sender, first_task);
        buffer_add_byte(out, '}');
        first_task += sender->stage->tasks;
    }
    buffer_add_text(out, "]}");
}

static bool save_parcel(Submission *job, ParcelWire *wire, Error *err)
{
    job->bytes.length = 0;
    wire->wire.out = &job->bytes;
    if (!parcel_orders(wire) || !parcel_plans(wire))
        return false;
    const char *path = in_folder(job, "parcel");
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool saved = fd >= 0 && file_write(fd, job->bytes.bytes, job->bytes.length);
    descriptor_close(&fd);
    return saved || error_system(err, "cannot write \"%s\"", path);
}

static bool load_reports(Submission *job, const ClusterStage *stage, ParcelWire *wire, Error *err)
{
    const char *path = in_folder(job, "reports");
    job->bytes.length = 0;
    if (!file_load(path, SIZE_MAX / 2, &job->bytes))
        return error_system(err, "cannot read \"%s\"", path);
    wire_aim(&wire->wire, job->bytes.bytes, job->bytes.length);
    size_t sent = wire->wire.count;
    for (size_t task = 0; task < stage->tasks; task++) {
        Report *report = NULL;
        wire_rewind(&wire->wire, sent);
        if (!parcel_report(wire, &report))
            return false;
        job->states[stage->index].reports[task] = *report;
    }
    /* What the tasks have written to standard error follows. */
    client_report(wire->wire.at, (size_t)(wire->wire.end - wire->wire.at));
    return true;
}

static bool run_on_spark(Submission *job, const ClusterStage *stage, Error *err)
{
    ParcelWire wire = { .wire = wire_new(job->arena, err), .parcel = &job->parcel };
    if (!save_parcel(job, &wire, err))
        return false;
    print_run_request(job, stage);
    return ask(job, err) && load_reports(job, stage, &wire, err);
}

static bool run_at_home(Submission *job, const ClusterStage *stage)
{
    const Job *whole = job->execution.job;
    StageRun *run = GUARDED_NEW(job->arena, StageRun);
    *run = (StageRun){ &job->parcel, job->execution.graph, stage,
                       .shipped_folder = spark_folder(job->cluster->spark) };
    stage_run_prepare(run, job->arena);
    run->job.settings = whole->settings;
    run->job.progress = whole->progress;
    run->job.observer = whole->observer;
    stage_run(run);
    job->states[stage->index].reports[0] = run->report;
    unlink(in_folder(job, job->parcel.steps->gathered));
    return true;
}

bool dispatch_stage(Submission *job, const ClusterStage *stage, Error *err)
{
    for (size_t i = 0; i < stage->need_count; i++) {
        *err = state_of(job, stage->needs[i])->failure;
        if (error_failed(err))
            return false;
    }
    const Job *whole = job->execution.job;
    if (whole->progress)
        whole->progress(whole->observer,
                        &(Progress){ stage->steps[0]->node->plan->alias, "Spark is at",
                                     .stage = ++job->execution.stages_run });
    Parcel *parcel = &job->parcel;
    parcel->stage = stage->index;
    parcel->step_count = stage->step_count;
    parcel->steps = GUARDED_ARRAY(job->arena, StepOrders, stage->step_count);
    for (size_t i = 0; i < stage->step_count; i++) {
        if (!give_orders(job, stage->steps[i], &parcel->steps[i], err))
            return false;
    }
    return stage->at_home ? run_at_home(job, stage) : run_on_spark(job, stage, err);
}
