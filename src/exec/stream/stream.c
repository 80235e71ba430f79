/* STREAM: one process sees all the rows, in order.
 *
 * Each thread formats its own slice and writes it when its turn comes; the first to do so starts
 * the command. Meanwhile the drain spools whatever the command writes, so neither side can wait for
 * the other for ever. When the command has ended, the spool becomes the source.
 *
 * Whatever goes wrong with the command is kept until its input is done. That way it fails only
 * what depends on the STREAM, however soon it happened. */
#include "base/channel.h"
#include "exec/stream/drain.h"
#include "exec/stream/workdir.h"
#include "format/encode.h"
#include "format/standalone.h"

#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_HELD_BACK (4 * MIB)
#define MOST_GATHERED (64 * MIB)

typedef enum Phase {
    PHASE_IDLE,
    PHASE_FEEDING,
    PHASE_ENDED, /* Any more rows are dropped. */
    PHASE_FAILED,
} Phase;

/* Only the thread whose turn it is may change this. */
typedef struct Stream {
    Sorting sorting; /* First, for the sorter's roles. */
    const StreamCommand *command;
    Standalone *sink;
    EncoderSetup setup;
    Buffer header;
    Workdir workdir;
    Child child;
    /* To the command, or to its INPUT file. What the command leaves running may go on reading. */
    Channel feed;
    Drain drain;
    size_t drain_memory;
    _Atomic Phase phase;
    Context context; /* Holds the command's failure and warnings. */
} Stream;

/* ---- The command ---- */

/* Gives the child its standard input and output, and keeps our ends. Leaves errno. */
static bool connect_ports(Stream *stream, ChildSetup *setup, int *printed)
{
    if (!stream->command->input.file && !child_pipe(&stream->feed.to_child, &setup->input, true))
        return false;
    setup->output = CHILD_TO_REPORTS;
    return stream->command->output.file || child_pipe(printed, &setup->output, false);
}

/* Bash heeds only the last stage of a pipeline, and its pipefail would also fail a grep that finds
 * nothing. These traps look at all the stages once a pipeline has ended, and exit with the status
 * of one that could not be run (126 and 127) or that a signal other than SIGPIPE ended. */
static const char check_stages[] =
    "trap 'for trotter_status in ${PIPESTATUS[1]+\"${PIPESTATUS[@]}\"}; do "
    "if ((trotter_status >= 126 && trotter_status <= 192 && trotter_status != 128 && "
    "trotter_status != 141)); then trap - DEBUG EXIT; exit $trotter_status; fi; done' DEBUG EXIT\n";

static bool launch(Stream *stream, Error *err)
{
    const char *text = stream->command->command;
    Buffer script = { 0 };
    buffer_printf(&script, "%s%s", strchr(text, '|') ? check_stages : "", text);
    /* Apache Pig runs bash, and scripts rely on it, as in sort -t$'\t'. */
    const char *arguments[] = { "/bin/bash", "-c", "--", buffer_text(&script), NULL };
    ChildSetup setup = { .arguments = arguments,
                         .environment = stream->workdir.environment,
                         .folder = stream->workdir.is_private ? stream->workdir.folder.path : NULL,
                         .input = -1,
                         .output = -1,
                         .apart = true };
    int printed = -1;
    bool started = (!script.failed || error_no_memory(err)) &&
                   connect_ports(stream, &setup, &printed) && child_start(&stream->child, &setup);
    buffer_free(&script);
    descriptor_close(&setup.input);
    descriptor_close(&setup.output);
    if (!started) {
        descriptor_close(&printed);
        return error_system(err, "cannot run the command `%s`", text);
    }
    return printed < 0 || drain_start(&stream->drain, printed, stream->drain_memory, err);
}

static bool await_command(Stream *stream, Error *err)
{
    const Child *child = &stream->child;
    if (!child_await(&stream->child, err))
        return false;
    if (child_check(child, err, "the command `%s`", stream->command->command))
        return true;
    int status = WIFEXITED(child->status) ? WEXITSTATUS(child->status) : 0;
    if (status > 128 && status <= 128 + SIGRTMAX)
        error_detail(err, "That status means that a program was ended by signal %d.", status - 128);
    if (status == 127)
        error_hint(err, "That status means that a program was not found. Put it on PATH or in the "
                        "working folder, or SHIP it.");
    return false;
}

static bool run_to_end(Stream *stream)
{
    Context *context = &stream->context;
    Error *err = &context->error;
    channel_close(&stream->feed);
    if (stream->command->input.file && !launch(stream, err))
        return false;
    if (!stream->command->output.file)
        return drain_finish(&stream->drain, context) && await_command(stream, err);
    int fd = await_command(stream, err) ? workdir_open_output(&stream->workdir, err) : -1;
    return fd >= 0 && drain_start(&stream->drain, fd, stream->drain_memory, err) &&
           drain_finish(&stream->drain, context);
}

static void conclude(Stream *stream)
{
    bool succeeded = !context_failed(&stream->context) && run_to_end(stream) &&
                     workdir_keep_new_files(&stream->workdir, &stream->context.error);
    child_stop(&stream->child);
    workdir_leave(&stream->workdir);
    stream->phase = succeeded ? PHASE_ENDED : PHASE_FAILED;
}

/* False on failure, and when the command takes no more. */
static bool feed(Stream *stream, const Buffer *text)
{
    return !stream->drain.failed &&
           channel_send(&stream->feed, text->bytes, text->length, &stream->context.error) &&
           stream->feed.to_child >= 0;
}

static bool begin(Stream *stream, const Task *task)
{
    Error *err = &stream->context.error;
    stream->phase = PHASE_FEEDING;
    stream->drain_memory = size_min(task->memory / 2 * task->op->execution->threads, MOST_GATHERED);
    if (!workdir_enter(&stream->workdir, err))
        return false;
    if (stream->command->input.file)
        stream->feed.to_child = workdir_create_input(&stream->workdir, err);
    else
        launch(stream, err);
    return !error_failed(err) && feed(stream, &stream->header);
}

/* ---- Rows in ---- */

typedef struct Feeder {
    Encoder encoder;
    Buffer held;
    Task *task;
} Feeder;

static bool send_held(Task *task)
{
    Stream *stream = task->op->state;
    Buffer *text = &((Feeder *)task->state)->held;
    if (text->length == 0)
        return true;
    if (!context_await_turn(task->context))
        return false;
    if (stream->phase <= PHASE_FEEDING) {
        bool is_ready = stream->phase == PHASE_FEEDING || begin(stream, task);
        if (!is_ready || !feed(stream, text))
            conclude(stream);
    }
    text->length = 0;
    return true;
}

static bool send_when_full(Buffer *text)
{
    return send_held(((Feeder *)((char *)text - offsetof(Feeder, held)))->task);
}

static bool start_feeding(Task *task)
{
    Stream *stream = task->op->state;
    Feeder *feeder = task->state;
    if (!encoder_open(&feeder->encoder, &stream->setup, &feeder->held, task->context))
        return false;
    feeder->task = task;
    feeder->encoder.verbatim = true; /* What a line means is up to the command. */
    feeder->held.drain = send_when_full;
    feeder->held.drain_at = size_min(task->memory / 4, MOST_HELD_BACK);
    return true;
}

/* A command that ends early and well, such as head, does not stop the rows: how far they had come
 * is a matter of timing, and so would be the bad data met on the way. */
static bool feed_batch(Task *task, const Batch *batch)
{
    Stream *stream = task->op->state;
    Encoder *encoder = &((Feeder *)task->state)->encoder;
    if (stream->phase > PHASE_FEEDING)
        return stream->phase == PHASE_ENDED;
    if (encoder_is_shared(encoder) && !context_await_turn(task->context))
        return false;
    return encoder_write(encoder, batch);
}

static void stop_feeding(Task *task)
{
    Feeder *feeder = task->state;
    encoder_close(&feeder->encoder);
    buffer_free(&feeder->held);
}

static const Role feeding_input = {
    .state_size = sizeof(Feeder),
    .takes_memory = true,
    .start = start_feeding,
    .push = feed_batch,
    .end_slice = send_held,
    .stop = stop_feeding,
};

/* ---- Rows out ---- */

static bool produce_spooled(Task *task)
{
    return order_operator.source->produce(task);
}

static const Role spooled_source = {
    .state_size = sizeof(Merging),
    .verb = "streaming",
    .prepare = merging_prepare,
    .start = merging_start,
    .claim = merging_claim,
    .produce = produce_spooled,
    .stop = merging_stop,
    .progress = merging_progress,
};

/* ---- The operator ---- */

/* Opens the sink, lets it refuse the schema, and takes its header. */
static bool open_sink(Stream *stream, const Field *schema, Context *context)
{
    Callee callee = stream->command->input.callee;
    TrSink sink = sink_of(stream->command->sink);
    stream->sink = standalone_sink(&sink, callee, context->workspace->settings, &context->error);
    if (!stream->sink)
        return false;
    stream->setup =
        (EncoderSetup){ stream->command->sink, callee, schema, .shared = &stream->sink->call };
    Encoder encoder;
    encoder_borrow(&encoder, &stream->setup, &stream->header, context);
    TrFolder folder = { .location = "-" };
    if (encoder_prepare(&encoder, &folder) && (folder.block_size || sink.footer))
        return error_script(&context->error, callee.where,
                            "%s writes whole files, so it cannot feed a command", sink.name);
    return !context_failed(context) && encoder_header(&encoder);
}

static bool open_stream(Operator *op, Context *context)
{
    Stream *stream = op->state;
    const Plan *plan = op->node->plan;
    const StreamCommand *command = plan->command;
    const Settings *settings = context->workspace->settings;
    Error *err = &context->error;
    stream->command = command;
    stream->feed = (Channel){ .to_child = -1, .from_child = -1 };
    context_open(&stream->context, context->workspace);
    stream->feed.peer = guarded_printf(&op->execution->arena, "the command `%s`", command->command);
    drain_open(&stream->drain, op);
    return open_sink(stream, &plan->inputs->plan->schema, context) &&
           workdir_plan(&stream->workdir, command, settings, &op->execution->arena, err);
}

static bool end_input(Operator *op, size_t input, Context *context)
{
    (void)input;
    Stream *stream = op->state;
    if (stream->phase == PHASE_FEEDING)
        conclude(stream);
    op->usage.spilled += stream->context.spilled;
    if (stream->phase == PHASE_FAILED) {
        context->error = stream->context.error;
        return false;
    }
    return warnings_merge(&context->warnings, &stream->context.warnings, &context->error);
}

static void close_stream(Operator *op)
{
    Stream *stream = op->state;
    /* Before the pipe closes, or the command would take part of its input for the whole. */
    child_stop(&stream->child);
    channel_close(&stream->feed);
    drain_close(&stream->drain);
    workdir_leave(&stream->workdir);
    standalone_free(stream->sink, NULL);
    buffer_free(&stream->header);
    context_close(&stream->context);
}

const OperatorType stream_operator = {
    .state_size = sizeof(Stream),
    .open = open_stream,
    .close = close_stream,
    .input = &feeding_input,
    .input_done = end_input,
    .source = &spooled_source,
};
