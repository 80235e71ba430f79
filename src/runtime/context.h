/* context.h - what code needs in order to make values: memory, a place to spill, and somewhere to
 * report failures and bad data. A job has one Workspace, and each of its threads a Context. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "runtime/budget.h"
#include "runtime/settings.h"
#include "runtime/spill.h"
#include "runtime/warnings.h"

typedef struct LargeBag LargeBag;

/* Writes to one file wait for each other in the kernel, so threads have files of their own, up to
 * this many. */
enum {
    SPILL_FILES = 8
};

typedef struct Workspace {
    const Settings *settings;
    bool wraps; /* Integer overflow wraps rather than gives null; see overflow.h. */
    SpillFile spills[SPILL_FILES];
    int64_t started_millis;     /* The one instant that the whole job calls now. */
    _Atomic uint64_t seed;      /* If not 0, RANDOM's next seed, so that a rerun is the same. */
    Budget resident;            /* Finished runs and large bags stay in memory while it lasts. */
    size_t thread_memory;       /* What one thread may use to sort a bag or to hold back output. */
    _Atomic(LargeBag *) pinned; /* Large bags that stored rows refer to; they last the job. */
} Workspace;

typedef struct Context Context;

struct Context {
    Workspace *workspace;
    SpillFile *spill; /* One of the workspace's. */
    Arena arena;      /* New values go here. It is rewound when their batch has been handled. */
    Buffer scratch;   /* For building one text; no call that takes the Context preserves it. */
    Error error;
    Warnings warnings;
    uint64_t slice;         /* The slice of input in hand. Numbers rise in input order. */
    uint64_t pig_task;      /* Of the rows in hand; see optimize/pig_tasks.c. */
    size_t instance;        /* While a PER_PIG_TASK function opens: which of its call's, from 0. */
    uint64_t spilled;       /* Bytes that this thread has written to its spill file. */
    uint64_t merge_passes;  /* Merge passes that this thread has started. */
    WarningLocator locator; /* Set by a scan while its bytes are in hand, */
    const char *block;      /* as are these. Text inside them may be read with its neighbours. */
    size_t block_length;
    /* Waits until every earlier slice has been handled in full; false if the job is stopping.
     * NULL where there is only one thread. */
    bool (*await_turn)(Context *context);
};

/* Borrows `settings`. Close every Context first. */
void workspace_open(Workspace *workspace, const Settings *settings);
void workspace_close(Workspace *workspace);

void context_open(Context *context, Workspace *workspace);
/* The same, for one of several threads that work side by side. */
void context_open_for_thread(Context *context, Workspace *workspace, size_t thread);
void context_close(Context *context);

static inline bool context_failed(const Context *context)
{
    return error_failed(&context->error);
}

static inline bool context_await_turn(Context *context)
{
    return !context->await_turn || context->await_turn(context);
}

/* Arena memory, uninitialised. When it runs out, this fails the context and returns NULL. */
static inline void *context_alloc(Context *context, size_t size)
{
    void *memory = arena_alloc(&context->arena, size);
    if (!memory)
        error_no_memory(&context->error);
    return memory;
}

static inline Value *context_cells(Context *context, size_t count)
{
    return context_alloc(context, count * sizeof(Value));
}

/* A value with its own copy of the bytes. Each returns null on failure. */
Value context_copy_bytes(Context *context, Type type, const void *bytes, size_t length);
Value context_take_scratch(Context *context, Type type); /* Also empties `scratch`. */

/* Counts bad data, or under --strict fails on it, and returns null. */
Value context_count(Context *context, Span where, const Cause *cause, Value sample);

/* The same, for a cause that has no hint and fails --strict. */
static inline Value context_warn(Context *context, Span where, const char *cause, Value sample)
{
    return context_count(context, where, &(Cause){ .text = cause }, sample);
}
