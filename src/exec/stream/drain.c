#include "exec/stream/drain.h"

#include "base/child.h"
#include "base/threads.h"
#include "format/decode.h"
#include "format/survey.h"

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

/* Asks the loader what a LOAD would: for its fields, and whether its records are lines. */
static void consult_loader(Drain *drain, GuardedArena *arena)
{
    const TrLoader *loader = drain->spec.loader;
    Call *call = &drain->loader->call;
    const Call *outer = call_enter(call);
    call->lasting = &call->own;
    const Field *schema = loader->schema ? loader->schema(&call->public, NULL) : NULL;
    bool has_lines = loader->has_lines && loader->has_lines(&call->public);
    call->lasting = NULL;
    call_leave(outer);
    if (schema && schema->count > 0)
        drain->spec.schema = *schema;
    if (has_lines) {
        TrLoader *by_lines = guarded_copy(arena, loader, sizeof *loader);
        by_lines->measure = NULL;
        drain->spec.loader = by_lines;
    }
}

bool drain_open(Drain *drain, Operator *op, Error *err)
{
    Execution *execution = op->execution;
    const Settings *settings = execution->job->settings;
    const Plan *plan = op->node->plan;
    const StreamCommand *command = plan->command;
    const char *name = command->output.file ? command->output.file : command->command;
    *drain = (Drain){
        .op = op,
        .spec = { .location = name,
                  .where = plan->where,
                  .callee = command->output.callee,
                  .loader = command->loader,
                  .schema = field_of(TR_TUPLE) },
        .file = { .path = name, .name = name },
        .spooling = { .op = op, .role = &sorting_input, .context = &drain->context },
        .fd = -1,
        .nothing = -1,
    };
    context_open(&drain->context, &execution->workspace);
    drain->spooling.state = guarded_zeroed(&execution->arena, 1, sorting_input.state_size);
    open_spool(op);

    drain->loader = standalone_loader(command->loader, drain->spec.callee, settings, err);
    if (!drain->loader)
        return false;
    drain->loader->call.context = &execution->context;
    consult_loader(drain, &execution->arena);
    if (drain->spec.loader->measure)
        drain->measurer = standalone_loader(command->loader, drain->spec.callee, settings, err);
    return !error_failed(err);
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

static void spool_chunks(Drain *drain, Decoder *decoder)
{
    Chunker chunker = { .in = { .fd = drain->fd, .name = drain->file.name },
                        .file = &drain->file,
                        .loader = drain->spec.loader,
                        .call = drain->measurer ? &drain->measurer->call : NULL,
                        .at_start = true };
    Chunk chunk = { 0 };
    BatchSink sink = { spool_batch, &drain->spooling };
    Survey survey = { 0 };
    bool surveys = loader_surveys(drain->spec.loader);
    bool going = !surveys || survey_begin(&survey, decoder, &chunker);
    decoder->input.notes = survey.notes;
    while (going && (survey_take_chunk(&survey, &chunk) ||
                     chunker_next(&chunker, &chunk, &drain->context))) {
        going = decoder_run(decoder, &chunk, sink);
        drain->context.slice += going;
    }
    if (surveys && going && !context_failed(&drain->context))
        survey_slice_done(&survey, decoder);
    survey_free(&survey);
    chunk_free(&chunk);
    chunker_close(&chunker);
}

static void *run_drain(void *argument)
{
    Drain *drain = argument;
    Context *context = &drain->context;
    const Node *node = drain->op->node;
    Decoder *decoder =
        decoder_new(&drain->spec, &node->plan->schema, node->live, &drain->loader->call, context);
    if (sorting_start(&drain->spooling) && decoder)
        spool_chunks(drain, decoder);
    if (!context_failed(context))
        sorting_flush(&drain->spooling);
    sorting_stop(&drain->spooling);
    decoder_free(decoder);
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
    return drain->running || error_run(err, "cannot start a thread to read the command's output");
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
    standalone_free(drain->loader, NULL);
    standalone_free(drain->measurer, NULL);
    context_close(&drain->context);
    sorting_close(drain->op);
}
