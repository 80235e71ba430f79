/* call.h - running a function: one instance, on one thread at a time.
 * Failures land in the instance's Context, at the call's place in the script. */
#pragma once

#include "function/binding.h"
#include "runtime/context.h"

/* What a function makes on its way through one bag is dropped whenever it passes this size. */
#define MOST_LEFTOVERS (256 * KIB)

typedef struct Borrowed Borrowed;

typedef struct Call {
    TrCall public;    /* First, so that a callback's TrCall is its Call. */
    Context *context; /* May be switched between rows, when an instance changes threads. */
    Callee callee;
    const Binding *binding; /* NULL for a loader or storer. */
    Arena *lasting; /* While set, as in open and schema callbacks, tr_alloc takes from it. */
    Arena own;
    Borrowed *borrowed; /* The builtins that it has called; they lie in `own`. */
    size_t first_field; /* An aggregate over a bag takes each tuple from this field on. */
    bool opened;
    bool refused; /* It has called tr_fail, so the machine is not to blame. */
} Call;

/* For builtins, which may use the runtime's own interfaces. */
static inline Span call_where(TrCall *call)
{
    return ((Call *)call)->callee.where;
}

static inline Context *call_context(TrCall *call)
{
    return ((Call *)call)->context;
}

/* What this thread is inside, for the last words after a crash, or NULL. Code that makes a callback
 * itself brackets it with call_enter and call_leave. */
const Call *call_running(void); /* Safe in a signal handler. */
/* The name of the plugin function that any thread called last, or NULL. It is the suspect when a
 * thread that Trotter did not start crashes. Safe in a signal handler. */
const char *call_latest(void);
void call_forget_latest(void); /* Before a function's descriptor goes away. */
/* Writes that this thread's function `what`, such as "crashed". Safe in a signal handler. */
void call_report_crash(int fd, const char *what);
const Call *call_enter(const Call *call);
void call_leave(const Call *outer); /* Takes what call_enter returned. */

/* Readies `call` for any descriptor, and runs `open` if there is one. */
bool call_start(Call *call, Callee callee, const void *data, void (*open)(TrCall *),
                Context *context);
void call_finish(Call *call, void (*close)(TrCall *)); /* Accepts a zeroed Call. */

bool call_open(Call *call, const Binding *binding, Context *context);
void call_close(Call *call); /* Accepts a zeroed Call. */

/* Asks the function's schema callback for the result, which lives in `arena`. */
bool call_schema(const Binding *binding, const Settings *settings, Arena *arena, Field *result,
                 Error *err);

/* Row r has its `arg_count` arguments at args[r * arg_count], which may be overwritten. This serves
 * every kind of function: an aggregate is run over each row's bag. */
bool call_rows(Call *call, Value *args, size_t arg_count, size_t rows, Value *results);

/* An aggregate, step by step. After update and merge, what the state points at lies in `keep`. */
bool call_update(Call *call, Value *state, Value tuple, Arena *keep);
bool call_merge(Call *call, Value *state, const Value *other, Arena *keep);
Value call_finish_aggregate(Call *call, const Value *state);

static inline void call_release(void *call) /* For arena_defer. */
{
    call_close(call);
}
