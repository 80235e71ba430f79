#include "host/process.h"

#include <errno.h>
#include <stdlib.h>

#define REQUEST_PIECE (64 * KIB)

/* ---- Bytes ---- */

void request_begin(Process *process, const char *subject, Context *context)
{
    process->context = context;
    process->subject = subject;
}

/* If the child has stopped listening, its reply or its status will tell why. */
bool request_end(Process *process)
{
    Buffer *request = &process->request;
    if (request->failed)
        return error_no_memory(&process->context->error);
    size_t length = request->length;
    request->length = 0;
    return channel_send(&process->channel, request->bytes, length, &process->context->error);
}

static bool send_piece(Buffer *request)
{
    return request_end((Process *)request);
}

static bool refill(Process *process)
{
    Error *err = &process->context->error;
    ssize_t got = channel_receive(&process->channel, process->reply, sizeof process->reply, err);
    process->next = 0;
    process->end = got > 0 ? (size_t)got : 0;
    if (got != 0)
        return got > 0;
    const char *program = process->channel.peer;
    return child_await(&process->child, err) &&
           child_check(&process->child, err, "%s: %s", process->subject, program) &&
           error_run(err, "%s: %s ended without an answer", process->subject, program);
}

bool process_receive(Process *process, void *bytes, size_t length)
{
    if (context_failed(process->context))
        return false;
    for (size_t done = 0; done < length;) {
        if (process->next == process->end && !refill(process))
            return false;
        size_t piece = size_min(length - done, process->end - process->next);
        bytes_copy((char *)bytes + done, process->reply + process->next, piece);
        process->next += piece;
        done += piece;
    }
    return true;
}

/* ---- Starting and ending ---- */

/* Leaves errno. */
static bool spawn(Process *process, const HostProgram *program, int input, const int exchange[2])
{
    char numbers[2][16];
    for (size_t i = 0; i < 2; i++)
        snprintf(numbers[i], sizeof numbers[i], "%d", exchange[i]);
    const char *more[] = { numbers[0], numbers[1], process->subject, NULL };
    Buffer arguments = { 0 };
    for (const char *const *given = program->arguments; *given; given++)
        buffer_add(&arguments, (const void *)given, sizeof *given);
    buffer_add(&arguments, (const void *)more, sizeof more);
    ChildSetup setup = { .arguments = (const char *const *)arguments.bytes,
                         .folder = program->folder,
                         .input = input,
                         .output = CHILD_TO_REPORTS,
                         .inherited = exchange,
                         .inherited_count = 2,
                         .apart = true };
    errno = ENOMEM;
    bool started = !arguments.failed && child_start(&process->child, &setup);
    buffer_free(&arguments);
    return started;
}

static bool launch(Process *process, const HostProgram *program, int theirs[2])
{
    process->channel.child = &process->child;
    Channel input = { process->channel.peer, &process->child, -1, -1 };
    int their_input = -1;
    bool started = child_pipe(&input.to_child, &their_input, true) &&
                   spawn(process, program, their_input, theirs);
    descriptor_close(&their_input);
    descriptor_close(&theirs[0]);
    descriptor_close(&theirs[1]);
    Error *err = &process->context->error;
    if (started) {
        channel_send(&input, program->input, strlen(program->input), err);
    } else if (errno == ENOENT) {
        error_run(err, "%s needs %s, which %s", process->subject, input.peer,
                  strchr(input.peer, '/') ? "does not exist" : "is not on PATH");
        error_hint(err, "%s", program->hint);
    } else {
        error_system(err, "%s: cannot run %s", process->subject, input.peer);
    }
    channel_close(&input);
    return !error_failed(err);
}

Process *process_attach(const char *peer, int theirs[2], const char *subject, Context *context)
{
    Process *process = calloc(1, sizeof *process);
    if (!process) {
        error_no_memory(&context->error);
        return NULL;
    }
    process->request = (Buffer){ .drain = send_piece, .drain_at = REQUEST_PIECE };
    process->channel = (Channel){ peer, NULL, -1, -1 };
    request_begin(process, subject, context);
    if (child_pipe(&process->channel.to_child, &theirs[0], true) &&
        child_pipe(&process->channel.from_child, &theirs[1], false))
        return process;
    error_system(&context->error, "%s: cannot run %s", subject, peer);
    process_free(process, true);
    return NULL;
}

Process *process_start(const HostProgram *program, const char *subject, Context *context)
{
    int theirs[2] = { -1, -1 };
    Process *process = process_attach(program->arguments[0], theirs, subject, context);
    if (process && launch(process, program, theirs))
        return process;
    descriptor_close(&theirs[0]);
    descriptor_close(&theirs[1]);
    process_free(process, true);
    return NULL;
}

void process_free(Process *process, bool failed)
{
    if (!process)
        return;
    if (failed)
        child_stop(&process->child);
    channel_close(&process->channel);
    child_await(&process->child, &(Error){ 0 });
    buffer_free(&process->request);
    free(process);
}
