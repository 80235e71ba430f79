/* binding.h - choosing the overload that a call means, and working out its types. */
#pragma once

#include "function/registry.h"
#include "function/signature.h"
#include "runtime/settings.h"

/* A flag for hosts, in place of TR_PARALLEL: there is an instance for each task that Apache Pig
 * would run. See optimize/pig_tasks.c. */
enum {
    PER_PIG_TASK = 1 << 30
};

/* A function, loader or storer as the script names it, with any DEFINE already looked through. */
typedef struct Callee {
    const char *name;
    const char *const *options;
    size_t option_count;
    Span where;
} Callee;

typedef struct CallShape {
    const Field *args;
    size_t arg_count;
    /* Some argument is `*` or an open range with no schema. It is listed as one bytearray, and
     * stands for any number of them. */
    bool ragged;
} CallShape;

typedef struct Binding {
    Callee callee;
    const TrFunction *function;
    const Field *params; /* One for each argument: the caller casts it to this if they differ. */
    size_t param_count;
    Field result;
    bool builtin; /* Its results are trusted to have the declared type. */
    Signature signature;
    bool ragged;   /* The arguments' places are not known yet, so call_rows casts them. */
    size_t number; /* No other call in the interpreter has the same. */
} Binding;

/* The result lives in `arena`. NULL after a script error. */
const Binding *function_bind(Registry *registry, const Settings *settings, Callee callee,
                             CallShape shape, GuardedArena *arena, Error *err);
