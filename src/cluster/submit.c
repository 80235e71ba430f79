/* The submitter's side of a job. It opens the operators as a local run would, which finds the same
 * mistakes and sizes, and then has Spark run one stage after another. What the tasks of a stage
 * report decides the orders for later ones: the ranges of an ORDER, the first rank of each task. */
#include "cluster/cluster.h"

#include "base/child.h"
#include "base/file.h"
#include "cluster/parts.h"
#include "cluster/run.h"
#include "cluster/shares.h"
#include "cluster/spark.h"
#include "exec/schedule.h"
#include "exec/stream_site.h"
#include "function/catalog.h"

#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define USUAL_TASK_MEMORY (1024 * MIB)

typedef struct StepState {
    Error failure;        /* Of a sink. */
    const char *gathered; /* The file that holds all that it has sent, once there is one. */
} StepState;

typedef struct StageState {
    bool has_run;
    Report *reports; /* For each task. */
    StepState *steps;
} StageState;

typedef struct Submission {
    Execution execution; /* Its operators stay closed, and gather the outcomes and the profile. */
    Arena *arena;        /* The execution's, under a guard. */
    Cluster *cluster;
    Parcel parcel;
    const char *program; /* The name that it has travelled under. */
    InputFiles *files;   /* For each node. */
    Parts **parts;       /* Likewise. */
    Stages stages;
    StageState *states;
    uint64_t reports_taken;
    Buffer request;
    Buffer bytes; /* A parcel or the reports. */
} Submission;

static StepState *state_of(const Submission *job, const ClusterStep *step)
{
    return &job->states[step->stage->index].steps[step->index];
}

static const StepReport *report_of(const Submission *job, const ClusterStep *step, size_t task)
{
    return &job->states[step->stage->index].reports[task].steps[step->index];
}

/* NULL for a spool. */
static Operator *operator_for(const Submission *job, const ClusterStep *step)
{
    return pointer_map_get(&job->execution.by_node, step->node, 0);
}

static const char *in_folder(const Submission *job, const char *name)
{
    return arena_printf(job->arena, "%s/%s", spark_folder(job->cluster->spark), name);
}

static bool ask(Submission *job, Error *err)
{
    const char *request = buffer_text(&job->request);
    job->request.length = 0;
    return job->request.failed ? error_no_memory(err)
                               : spark_ask(job->cluster->spark, request, err);
}

/* ---- Before Spark starts ---- */

static void release_files(void *files)
{
    input_files_free(files);
}

static bool list_files(Submission *job, const Node *node, Error *err)
{
    const LoadSpec *spec = node->plan->load;
    InputFiles *files = &job->files[node->index];
    arena_defer(job->arena, release_files, files);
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
    if (node->kind == NODE_STORE && node->plan->store->path)
        job->parts[node->index] =
            parts_open(node->plan->store, job->execution.job->settings, job->arena, err);
    return !error_failed(err);
}

static bool survey(Submission *job, Error *err)
{
    Execution *execution = &job->execution;
    if (!execution_plan(execution))
        return false;
    size_t count = execution->graph->node_count;
    job->parcel.facts = ARENA_ARRAY(job->arena, NodeFacts, count);
    job->parcel.node_count = count;
    job->files = ARENA_ARRAY(job->arena, InputFiles, count);
    job->parts = ARENA_ARRAY(job->arena, Parts *, count);
    for (size_t i = 0; i < count; i++) {
        if (!survey_operator(job, execution->operators[i], err))
            return false;
    }
    return true;
}

/* ---- What all stages are told ---- */

static const char *local_zone(Arena *arena)
{
    char path[PATH_MAX];
    const char *zone = getenv("TZ");
    if (zone)
        return zone;
    const char *folder = realpath("/etc/localtime", path) ? strstr(path, "zoneinfo/") : NULL;
    return folder ? arena_printf(arena, "%s", folder + strlen("zoneinfo/")) : "/etc/localtime";
}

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
        ARENA_PUSH(job->arena, job->parcel.libraries, job->parcel.library_count, library);
    }
    return true;
}

static bool pack(Submission *job, Error *err)
{
    Parcel *parcel = &job->parcel;
    char folder[PATH_MAX];
    parcel->settings = task_settings(job);
    parcel->folder = getcwd(folder, sizeof folder) ? arena_printf(job->arena, "%s", folder) : NULL;
    parcel->zone = local_zone(job->arena);
    parcel->started_millis = job->execution.workspace.started_millis;
    parcel->targets = job->execution.job->targets;
    parcel->target_count = job->execution.job->target_count;
    parcel->cores = spark_cores(job->cluster->spark);
    if (getrandom(&parcel->seed, sizeof parcel->seed, 0) != sizeof parcel->seed)
        return error_system(err, "cannot get a seed from the system");
    /* The program that is running, even if its file has been replaced. */
    const char *program = arena_printf(job->arena, "/proc/%d/exe", (int)getpid());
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
        ARENA_PUSH(job->arena, orders->ranks_before, orders->rank_count, used);
        used += report_of(job, ranker, task)->ranks_used;
    }
}

/* A folder is not copied: it must be where every node can see it. */
static bool ship_for_command(Submission *job, const StreamCommand *command, StepOrders *orders,
                             Error *err)
{
    Site site;
    if (!site_plan(&site, command, job->execution.job->settings, job->arena, err))
        return false;
    orders->shipped_count = command->shipped_count;
    orders->shipped = ARENA_ARRAY(job->arena, const char *, command->shipped_count);
    for (size_t i = 0; i < command->shipped_count; i++) {
        Shipment shipment = site.shipments[i];
        struct stat file;
        if (stat(shipment.path, &file) != 0 || !S_ISREG(file.st_mode))
            continue;
        const char *name = spark_ship(job->cluster->spark, shipment.path, "", job->arena, err);
        if (!name)
            return false;
        orders->shipped[i] = arena_printf(job->arena, "%s#%s", name, shipment.name);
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
    fwrite(wire->wire.at, 1, (size_t)(wire->wire.end - wire->wire.at), stderr);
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
    StageRun *run = ARENA_NEW(job->arena, StageRun);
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

/* False if it could not be run, so that there are no reports. */
static bool run_tasks(Submission *job, const ClusterStage *stage, Error *err)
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
    parcel->steps = ARENA_ARRAY(job->arena, StepOrders, stage->step_count);
    for (size_t i = 0; i < stage->step_count; i++) {
        if (!give_orders(job, stage->steps[i], &parcel->steps[i], err))
            return false;
    }
    return stage->at_home ? run_at_home(job, stage) : run_on_spark(job, stage, err);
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
    if (step_writes_parts(step)) {
        Parts *parts = job->parts[step->node->index];
        if (!error_failed(failure))
            parts_commit(parts, step, job->states[step->stage->index].reports, failure);
        parts_close(parts);
    }
    if (step->kind != STEP_SEND) {
        Operator *op = operator_for(job, step);
        *op->outcome = *failure;
        op->failed = error_failed(failure);
        op->finished = true;
    }
    bool ends_all = failure->kind == ERROR_INTERRUPTED || job->parcel.settings.stop_on_failure ||
                    !spark_is_ready(job->cluster->spark);
    if (error_failed(failure) && ends_all && !context_failed(&job->execution.context))
        job->execution.context.error = *failure;
}

/* False if the whole job must end. */
static bool run_stage(Submission *job, const ClusterStage *stage)
{
    StageState *state = &job->states[stage->index];
    *state = (StageState){ true, ARENA_ARRAY(job->arena, Report, stage->tasks),
                           ARENA_ARRAY(job->arena, StepState, stage->step_count) };
    Error err = { 0 };
    bool ran = run_tasks(job, stage, &err);
    for (size_t task = 0; ran && task < stage->tasks; task++) {
        if (!take_warnings(job, &state->reports[task].warnings))
            return false;
    }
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
    return cluster->spark != NULL;
}

static bool submit(void *argument)
{
    Submission *job = argument;
    Error *err = &job->execution.context.error;
    if (!survey(job, err) || !start_spark(job->cluster, job->execution.job, err) || !pack(job, err))
        return false;
    job->stages = stages_cut(job->execution.graph, job->parcel.facts, job->parcel.cores);
    job->states = ARENA_ARRAY(job->arena, StageState, job->stages.count);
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
    if (execution_open(execution, job))
        arena_guard(&execution->arena, submit, &submission, &execution->context.error);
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
