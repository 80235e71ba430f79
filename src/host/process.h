/* process.h - a child that runs functions in another language, and the exchange with it.
 *
 * Requests and replies are values in the encoding of value/encode/row.h. A request is read in full
 * before any of its reply is written. A reply is null and then its values, or else the tuple
 * (message, detail, hint). Replies have two more codes, for what a child would be slow to encode:
 * 14 is a double whose bits are not zigzagged, and 15 has a type as its number and is followed by a
 * chararray that spells the value.
 *
 * An exchange is: request_begin, the request's values, request_end, reply_begin, the reply's
 * values. Failures land in the Context given to request_begin, so the steps in between need no
 * checks. After a failure the process is good only for process_free.
 * A Process belongs to one thread at a time. */
#pragma once

#include "base/channel.h"
#include "runtime/context.h"
#include "value/schema.h"

typedef struct HostProgram {
    /* Ends with NULL. Three more follow: the descriptors for requests and for replies, and the
     * subject, which shows in the list of processes. What it prints is reported. */
    const char *const *arguments;
    const char *input;  /* All of its standard input. */
    const char *hint;   /* How to install it. */
    const char *folder; /* NULL for the working folder. */
} HostProgram;

typedef struct Process {
    Buffer request; /* First, so that its drain finds the Process. */
    Context *context;
    const char *subject;    /* The function or file that messages blame. */
    Span where;             /* For warnings. */
    struct Process *parked; /* For its host's list of idle processes. */
    Child child;
    Channel channel;
    size_t next; /* In `reply`. */
    size_t end;
    char reply[32 * KIB];
} Process;

/* NULL after failing the context. */
Process *process_start(const HostProgram *program, const char *subject, Context *context);
/* More pipes to a child that is running, to which the caller passes the ends in `theirs`: for
 * requests, then for replies. The caller closes those, even after a failure. */
Process *process_attach(const char *peer, int theirs[2], const char *subject, Context *context);
/* Accepts NULL. Unless it has `failed`, the child sees its requests end and is waited for. */
void process_free(Process *process, bool failed);

void request_begin(Process *process, const char *subject, Context *context);
bool request_end(Process *process);

bool process_receive(Process *process, void *bytes, size_t length);
bool reply_begin(Process *process);               /* False if the reply is a failure. */
bool reply_fail(Process *process, Value failure); /* Takes (message, detail, hint). */
/* Converts the next value to `type`. It lies in the context's arena. Null on failure. */
Value reply_value(Process *process, const Field *type);
/* A field travels as the tuple (name, type, tuple name, members...). Allocates by tr_alloc. */
Field field_from_reply(TrCall *call, Value tuple);
const char *text_from_reply(TrCall *call, Value text); /* NULL for what is no text. */
