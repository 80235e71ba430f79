#include "exec/stream/drain.h"

#include "base/child.h"
#include "base/threads.h"
#include "format/scan.h"

#include <fcntl.h>
#include <unistd.h>

/* ---- Opening ---- */

static void open_spool(Operator *op)
{
    GuardedArena *arena = &op->execution->arena;
    Columns live = { 0 };
    for (size_t i = 0; i < op->node->width; i++) {
        if (op->node->live[i])
            GUARDED_PUSH(arena, live.at, live.count, i);
    }
    sorting_open(op, CUT_ANYWHERE);
    *((Sorting *)op->state)->packings = packing_new(arena, 0, (Columns){ 0 }, live);
}

void drain_open(Drain *drain, Operator *op)
{
    Execution *execution = op->execution;
    *drain = (Drain){
        .op = op,
        .spooling = { .op = op, .role = &sorting_input, .context = &drain->context },
        .fd = -1,
        .nothing = -1,
    };
    context_open(&drain->context, &execution->workspace);
    drain->spooling.state = guarded_zeroed(&execution->arena, 1, sorting_input.state_size);
    open_spool(op);
}

/* ---- The thread ---- */

/* Closes the pipe under whoever reads it, who then meets its end; its writer gets SIGPIPE. */
static void hang_up(const Drain *drain)
{
    dup3(drain->nothing, drain->fd, O_CLOEXEC);
}

static bool spool_batch(void *task, const Batch *batch)
{
    return sorting_push(task, batch) && !context_failed(((Task *)task)->context);
}

static void spool_rows(Drain *drain)
{
    Context *context = &drain->context;
    const Node *node = drain->op->node;
    ScanRequest request = { &node->plan->schema, node->live, .pipe = drain->fd };
    Scan *scan = scan_open(node->plan->command->load, request, context->workspace->settings,
                           &context->error);
    ScanReader *reader = scan ? scan_reader_new(scan, context) : NULL;
    while (reader && scan_claim(reader) &&
           scan_read(reader, (BatchSink){ spool_batch, &drain->spooling }))
        context->slice++;
    scan_reader_free(reader);
    scan_close(scan);
}

static void *run_drain(void *argument)
{
    Drain *drain = argument;
    Context *context = &drain->context;
    if (sorting_start(&drain->spooling))
        spool_rows(drain);
    if (!context_failed(context))
        sorting_flush(&drain->spooling);
    sorting_stop(&drain->spooling);
    if (context_failed(context)) {
        drain->failed = true;
        hang_up(drain);
    }
    return NULL;
}

bool drain_start(Drain *drain, int fd, size_t memory, Error *err)
{
    drain->fd = fd;
    drain->spooling.memory = memory;
    drain->nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (drain->nothing < 0)
        return error_system(err, "cannot open /dev/null");
    drain->running = thread_start(&drain->thread, run_drain, drain);
    return drain->running ||
           error_system(err, "cannot start a thread to read the command's output");
}

static void join(Drain *drain)
{
    if (drain->running)
        pthread_join(drain->thread, NULL);
    drain->running = false;
}

bool drain_finish(Drain *drain, Context *context)
{
    join(drain);
    if (drain->failed && !context_failed(context))
        context->error = drain->context.error;
    context->spilled += drain->context.spilled;
    return warnings_merge(&context->warnings, &drain->context.warnings, &context->error) &&
           !drain->failed;
}

void drain_close(Drain *drain)
{
    if (!drain->op)
        return;
    if (drain->running)
        hang_up(drain);
    join(drain);
    descriptor_close(&drain->fd);
    descriptor_close(&drain->nothing);
    context_close(&drain->context);
    sorting_close(drain->op);
}
