/* session.h - the interpreter: the state behind a TrSession, and how statements get done.
 *
 * A text is parsed whole. Its statements are then taken in two steps, so that mistakes come to
 * light before data is read:
 *
 *   - interpret_source resolves each statement's names and types. What it asks to be done, a STORE
 *     or a command, goes on the WorkQueue.
 *   - queue_run does what is on the queue. That happens at the end of the text, and earlier only
 *     where later statements depend on it: see Timing in commands.h. Before a file is removed, the
 *     rest of the text is checked: see rehearsal.h.
 *
 * Syntax trees, plans and errors all point into the session's arena, which lasts until it is
 * closed. A session belongs to one thread at a time. */
#pragma once

#include "cluster/cluster.h"
#include "plan/planner.h"
#include "session/options.h"
#include "session/profile.h"
#include "syntax/script.h"

#include <trotter/trotter.h>

typedef struct Command Command;
typedef struct Rehearsal Rehearsal;

/* A command that has been prepared, and waits for its turn. */
typedef struct QueuedCommand {
    const Command *command;
    const Statement *statement;
    Words words;           /* Its arguments. */
    size_t property_count; /* A later SET does not apply to it. */

    /* What `prepare` has made of it. */
    const char *text; /* To be printed. */
    const Plan **targets;
    size_t target_count;
    void *state;
} QueuedCommand;

/* A STORE, or an ASSERT, which waits for a job as a STORE does. */
typedef struct QueuedStore {
    PlannedStore store;
    bool stored;
} QueuedStore;

static inline bool is_assertion(const QueuedStore *output)
{
    return output->store.plan->kind == PLAN_ASSERT;
}

typedef struct WorkQueue {
    bool held; /* Nothing on it is ever run, as under -c. */
    QueuedCommand *commands;
    size_t command_count;
    size_t commands_begun;
    QueuedStore *outputs;
    size_t output_count;
    size_t outputs_begun;
    bool store_failed;
} WorkQueue;

/* What a command in back quotes has printed. */
typedef struct Answer {
    const char *command;
    const char *output;
    size_t length;
    bool is_used; /* False while it waits to be replayed. */
} Answer;

struct Session {
    Options options;
    Settings settings;
    Arena arena;
    GuardedArena guarded; /* The same, for the script reader. */
    Registry *registry;
    Cluster cluster; /* For -x spark. */
    Warnings warnings;
    Profile profile;
    Span *history; /* The Pig Latin statements that were accepted. */
    size_t history_count;
    const Source **entries; /* All that was typed at the prompt, mistakes too. */
    size_t entry_count;
    const TrStore **stores; /* Those that have succeeded. */
    size_t store_count;
    Words plugins; /* For those: the paths that REGISTER has loaded. */
    Answer *answers;
    size_t answer_count;
    Words overridden; /* Aliases of bound inputs, which no statement may assign to. */
    bool has_bound_input;
    bool cut_short; /* A failure left something else undone. */
};

/* The surroundings of one script, or of the prompt. A copy is a scope inside it. */
typedef struct ScriptScope {
    Session *session;
    Planner *planner;
    ScriptReader reader;
    WorkQueue *queue;
    Rehearsal *rehearsal; /* NULL in the real run. */
    const char *folder;   /* The script's, for REGISTER. */
    size_t depth;         /* Of run and exec. */
    bool at_prompt;       /* Each statement is done at once. */
    bool quitting;
} ScriptScope;

/* ---- interpreter.c ---- */

/* Takes a zeroed session. Close it even if this fails. */
bool session_open(Session *session, WorkQueue *queue, ScriptScope *scope, Error *err);
void session_close(Session *session);
bool session_keep_answer(Session *session, Answer answer, Error *err); /* Copies its texts. */

bool scope_forget_names(ScriptScope *scope,
                        Error *err); /* Starts afresh: no aliases and no macros. */
/* Makes it the scope's, and has the session's arena free it. `planner` is NULL after a failure. */
bool scope_adopt_planner(ScriptScope *scope, Planner *planner, Error *err);
bool scope_add_parameters(ScriptScope *scope, const Parameters *parameters, Error *err);
/* Reads a script file, and makes its folder the scope's. */
Source *scope_load(ScriptScope *scope, const char *path, Error *err);

bool scope_parse(ScriptScope *scope, const Source *source, StatementList *statements, Error *err);
bool interpret_statement(ScriptScope *scope, const Source *source, const Statement *statement,
                         Error *err);
/* Stops at the first failure. It may leave work in the queue. */
bool interpret_source(ScriptScope *scope, const Source *source, Error *err);
/* The same for a script that the client gives, which should use each -p. */
bool interpret_main_script(ScriptScope *scope, const Source *source, Error *err);

/* ---- queue.c ---- */

/* The commands in order, then the STOREs together. Stops at the first failure. */
bool queue_run(Session *session, WorkQueue *queue, Error *err);

/* If only ASSERTs wait, moves them into the job of a command that prints rows, so that their input
 * is read once. */
bool queue_hand_over_assertions(Session *session, WorkQueue *queue, QueuedCommand *queued,
                                Error *err);

/* Runs one job, with the progress bar and the profile. If targets fail for different reasons, the
 * last reason is left in `err` and the others are printed. `succeeded` is NULL, or has room for a
 * flag for each target. */
bool run_job(Session *session, const Settings *settings, const Plan *const *targets, size_t count,
             bool *succeeded, Error *err);

TrStatus status_for(const Error *err);

/* Ends a script, or a statement at the prompt. Prints the bad data, the profile, `err` if it holds
 * a failure, and what that leaves stored and missing; then empties the queue. */
TrStatus queue_finish(Session *session, WorkQueue *queue, Error *err);
