#include "host/python/process.h"

#include "base/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

extern const unsigned char host_py[]; /* The text of host.py. */

/* Runs host.py from standard input, where the user's files cannot hide the modules it needs. */
static const char bootstrap[] = "import sys; sys.path[:] = filter(None, sys.path); "
                                "exec(compile(sys.stdin.read(), '<trotter>', 'exec'))";

#define REQUEST_PIECE (64 * KIB)

enum {
    WAKE_MILLISECONDS = 100
};

/* ---- Bytes ---- */

/* False on failure, and if the child has died but left the pipe open in a process of its own. */
static bool await_pipe(Process *process, int fd, short event)
{
    Error *err = &process->context->error;
    struct pollfd watched = { .fd = fd, .events = event };
    for (bool has_ended = false; interrupt_check(err);) {
        int ready = poll(&watched, 1, WAKE_MILLISECONDS);
        if (ready < 0 && errno != EINTR)
            return error_system(err, "cannot wait for python3");
        if (ready > 0 || has_ended)
            return ready > 0;
        has_ended = child_has_ended(&process->child);
    }
    return false;
}

/* If the child stops listening, this closes `*fd` and succeeds: the reply will tell why. */
static bool send_bytes(Process *process, int *fd, const char *bytes, size_t length)
{
    for (size_t done = 0; done < length && *fd >= 0;) {
        ssize_t written = write(*fd, bytes + done, length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EAGAIN && errno != EINTR && errno != EPIPE)
            return error_system(&process->context->error, "cannot write to python3");
        else if (errno == EPIPE || !await_pipe(process, *fd, POLLOUT))
            descriptor_close(fd);
    }
    return !context_failed(process->context);
}

bool process_send(Process *process)
{
    Buffer *request = &process->request;
    if (request->failed)
        return error_no_memory(&process->context->error);
    size_t length = request->length;
    request->length = 0;
    return interrupt_check(&process->context->error) &&
           send_bytes(process, &process->request_fd, request->bytes, length);
}

static bool send_piece(Buffer *request)
{
    return process_send((Process *)request);
}

static bool report_death(Process *process)
{
    Error *err = &process->context->error;
    if (error_failed(err) || !child_await(&process->child, err))
        return false;
    return child_check(&process->child, err, "%s: python3", process->subject) &&
           error_run(err, "%s: python3 ended without an answer", process->subject);
}

static bool refill(Process *process)
{
    while (await_pipe(process, process->reply_fd, POLLIN)) {
        ssize_t got = read(process->reply_fd, process->reply, sizeof process->reply);
        if (got == 0)
            break;
        if (got > 0) {
            process->next = 0;
            process->end = (size_t)got;
            return true;
        }
        if (errno != EAGAIN && errno != EINTR)
            return error_system(&process->context->error, "cannot read from python3");
    }
    return report_death(process);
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

static bool spawn(Process *process, int program, const int exchange[2])
{
    char numbers[2][16];
    for (size_t i = 0; i < 2; i++)
        snprintf(numbers[i], sizeof numbers[i], "%d", exchange[i]);
    /* -B leaves no __pycache__ among the user's files. */
    const char *arguments[] = { "python3",  "-B",       "-Xutf8",         "-c", bootstrap,
                                numbers[0], numbers[1], process->subject, NULL };
    ChildSetup setup = { .arguments = arguments,
                         .input = program,
                         .output = CHILD_TO_REPORTS,
                         .inherited = exchange,
                         .inherited_count = 2,
                         .apart = true };
    return child_start(&process->child, &setup);
}

static bool launch(Process *process)
{
    int program[2] = { -1, -1 };
    int exchange[2] = { -1, -1 };
    bool started = child_pipe(&program[1], &program[0], true) &&
                   child_pipe(&process->request_fd, &exchange[0], true) &&
                   child_pipe(&process->reply_fd, &exchange[1], false) &&
                   spawn(process, program[0], exchange);
    descriptor_close(&program[0]);
    descriptor_close(&exchange[0]);
    descriptor_close(&exchange[1]);
    Error *err = &process->context->error;
    if (started) {
        const char *source = (const char *)host_py;
        send_bytes(process, &program[1], source, strlen(source));
    } else if (errno == ENOENT) {
        error_run(err, "%s needs python3, which is not on PATH", process->subject);
        error_hint(err, "Install Python 3, as with \"apt install python3\".");
    } else {
        error_system(err, "%s: cannot run python3", process->subject);
    }
    descriptor_close(&program[1]);
    return !error_failed(err);
}

Process *process_start(const char *subject, Context *context)
{
    Process *process = calloc(1, sizeof *process);
    if (!process) {
        error_no_memory(&context->error);
        return NULL;
    }
    process->request = (Buffer){ .drain = send_piece, .drain_at = REQUEST_PIECE };
    process->context = context;
    process->subject = subject;
    process->request_fd = -1;
    process->reply_fd = -1;
    if (launch(process))
        return process;
    process_free(process, true);
    return NULL;
}

void process_free(Process *process, bool failed)
{
    if (!process)
        return;
    if (failed)
        child_stop(&process->child);
    descriptor_close(&process->request_fd);
    descriptor_close(&process->reply_fd);
    child_await(&process->child, &(Error){ 0 });
    buffer_free(&process->request);
    free(process);
}
