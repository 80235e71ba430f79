/* process.h - one python3 that runs host.py, and the exchange with it.
 *
 * An exchange is: request_begin, the request's values, request_end, reply_begin, the reply's
 * values. Failures land in the Context given to request_begin, so the steps in between need no
 * checks. After a failure the process is good only for process_free.
 * A Process belongs to one thread at a time. */
#ifndef TROTTER_HOST_PYTHON_PROCESS_H
#define TROTTER_HOST_PYTHON_PROCESS_H

#include "base/child.h"
#include "runtime/context.h"
#include "value/schema.h"

typedef struct Process {
    Buffer request; /* First, so that its drain finds the Process. */
    Context *context;
    const char *subject; /* The function or file that messages blame. */
    Span where;          /* For warnings. */
    Child child;
    int request_fd; /* -1 once it has stopped listening. */
    int reply_fd;
    size_t next; /* In `reply`. */
    size_t end;
    char reply[32 * KIB];
} Process;

/* NULL after failing the context. `subject` also shows in the list of processes. */
Process *process_start(const char *subject, Context *context);
/* Accepts NULL. Unless it has `failed`, Python gets to flush its files and run atexit. */
void process_free(Process *process, bool failed);

bool process_send(Process *process); /* Empties `request`. */
bool process_receive(Process *process, void *bytes, size_t length);

/* ---- request.c. A request is a tuple that opens with a verb. ---- */

void request_begin(Process *process, const char *verb, const char *subject, Context *context);
void request_text(Process *process, const char *text);
void request_value(Process *process, Value value); /* A bag of any size can pass through. */
void request_field(Process *process, const Field *field);
bool request_end(Process *process);

/* ---- reply.c ---- */

bool reply_begin(Process *process); /* False if the reply is an exception. */
/* The value lies in the context's arena. Null on failure. */
Value reply_value(Process *process, const Field *type);

#endif
