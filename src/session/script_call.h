/* script_call.h - commands that name another script: run, exec, and EXPLAIN or ILLUSTRATE -script.
 */
#pragma once

#include "session/commands.h"

/* A command takes the options that its usage shows. */
typedef struct ScriptCall {
    Parameters parameters;
    const char *script; /* From -script. */
    const char *out;    /* From -out. */
    bool dot;
    bool xml;
    const char *operand; /* The one word that is no option; may be NULL. */
    Span operand_span;
} ScriptCall;

bool script_call_parse(ScriptScope *scope, const QueuedCommand *queued, ScriptCall *call,
                       Error *err);
/* Interprets a script in `inner`, which is a copy of the caller's scope. */
bool script_call_interpret(ScriptScope *inner, const QueuedCommand *queued, const ScriptCall *call,
                           const char *path, Error *err);

bool prepare_run(ScriptScope *scope, QueuedCommand *queued, Error *err);
bool prepare_exec(ScriptScope *scope, QueuedCommand *queued, Error *err);
