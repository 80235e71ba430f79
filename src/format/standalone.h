/* standalone.h - an instance of a source or sink that belongs to no thread.
 * It has a Context of its own to open and close in. In between, whoever runs a callback may point
 * call.context at theirs. It must not move once open. */
#pragma once

#include "function/call.h"

typedef struct Standalone {
    Workspace workspace;
    Context context;
    Call call;
    void (*close)(TrCall *call);
} Standalone;

/* Each returns NULL after an error. */
Standalone *standalone_source(const TrSource *source, Callee callee, const Settings *settings,
                              Error *err);
Standalone *standalone_sink(const TrSink *sink, Callee callee, const Settings *settings,
                            Error *err);

/* Accepts NULL. False if a callback failed in its own context; `err` may be NULL. */
bool standalone_free(Standalone *standalone, Error *err);
/* The same before any row is handled, when what the instance refuses is a mistake in the script. */
bool standalone_end_check(Standalone *standalone, Error *err);

/* A place for an instance, so that it is freed even if the guard abandons the work. */
Standalone **standalone_slot(GuardedArena *arena);
bool standalone_empty_slot(Standalone **slot, Error *err); /* As standalone_end_check. */
