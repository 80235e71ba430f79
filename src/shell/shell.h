/* shell.h - the interpreter: the state of one run of the program, and how statements get done.
 *
 * A text is parsed whole. Its statements are then taken in two steps, so that mistakes come to
 * light before data is read:
 *
 *   - interpret_source resolves each statement's names and types. What it asks to be done, a STORE
 *     or a command, goes on the Agenda.
 *   - agenda_run does what is on the Agenda. That happens at the end of the text, and earlier only
 *     where later statements depend on it: see Timing in commands.h. Before a file is removed,
 *     the rest of the text is checked: see rehearsal.h.
 *
 * Syntax trees, plans and errors all point into the Shell's arena, which lasts until the end.
 * All of this belongs to the main thread. */
#ifndef TROTTER_SHELL_SHELL_H
#define TROTTER_SHELL_SHELL_H

#include "cluster/cluster.h"
#include "plan/planner.h"
#include "shell/options.h"
#include "shell/profile.h"
#include "syntax/script.h"

typedef struct Command Command;
typedef struct Rehearsal Rehearsal;

/* A command that has been prepared, and waits for its turn. */
typedef struct Task {
    const Command *command;
    const Statement *statement;
    Words words;           /* Its arguments. */
    size_t property_count; /* A later SET does not apply to it. */

    /* What `prepare` has made of it. */
    const char *text; /* To be printed. */
    const Plan **targets;
    size_t target_count;
    void *state;
} Task;

/* A STORE, or an ASSERT, which waits for a job as a STORE does. */
typedef struct Output {
    PlannedStore store;
    bool stored;
} Output;

static inline bool is_assertion(const Output *output)
{
    return output->store.plan->kind == PLAN_ASSERT;
}

typedef struct Agenda {
    bool held; /* Nothing on it is ever run, as under -c. */
    Task *tasks;
    size_t task_count;
    size_t tasks_begun;
    Output *outputs;
    size_t output_count;
    size_t outputs_begun;
    bool store_failed;
} Agenda;

typedef struct Shell {
    const Options *options;
    Settings settings;
    Arena arena;
    GuardedArena guarded; /* The same, for the script reader. */
    Registry *registry;
    Cluster cluster; /* For -x spark. */
    Warnings warnings;
    Profile profile;
    Span *history; /* The Pig Latin statements that were accepted. */
    size_t history_count;
    bool cut_short; /* A failure left something else undone. */
} Shell;

/* The surroundings of one script, or of the prompt. A copy is a scope inside it. */
typedef struct Scope {
    Shell *shell;
    Planner *planner;
    ScriptReader reader;
    Agenda *agenda;
    Rehearsal *rehearsal; /* NULL in the real run. */
    const char *folder;   /* The script's, for REGISTER. */
    size_t depth;         /* Of run and exec. */
    bool at_prompt;       /* Each statement is done at once. */
    bool quitting;
} Scope;

/* ---- interpreter.c ---- */

/* Set `options` and zero the rest; the arena may be in use. Close the shell even if this fails. */
bool shell_open(Shell *shell, Agenda *agenda, Scope *scope, Error *err);
void shell_close(Shell *shell);

bool scope_forget_names(Scope *scope, Error *err); /* Starts afresh: no aliases and no macros. */
/* Makes it the scope's, and has the shell's arena free it. `planner` is NULL after a failure. */
bool scope_adopt_planner(Scope *scope, Planner *planner, Error *err);
bool scope_add_parameters(Scope *scope, const Parameters *parameters, Error *err);
/* Reads a script file, and makes its folder the scope's. */
Source *scope_load(Scope *scope, const char *path, Error *err);

bool scope_parse(Scope *scope, const Source *source, StatementList *statements, Error *err);
bool interpret_statement(Scope *scope, const Source *source, const Statement *statement,
                         Error *err);
/* Stops at the first failure. It may leave work on the agenda. */
bool interpret_source(Scope *scope, const Source *source, Error *err);
/* The same for the script that the command line names, which should use each -p. */
bool interpret_main_script(Scope *scope, const Source *source, Error *err);

/* ---- agenda.c ---- */

/* The commands in order, then the STOREs together. Stops at the first failure. */
bool agenda_run(Shell *shell, Agenda *agenda, Error *err);

/* If only ASSERTs wait, moves them into the job of a task that prints rows, so that their input is
 * read once. */
bool agenda_hand_over_assertions(Shell *shell, Agenda *agenda, Task *task, Error *err);

/* Runs one job, with the progress bar and the profile. If targets fail for different reasons, the
 * last reason is left in `err` and the others are printed. `succeeded` is NULL, or has room for a
 * flag for each target. */
bool run_job(Shell *shell, const Settings *settings, const Plan *const *targets, size_t count,
             bool *succeeded, Error *err);

typedef enum ExitStatus {
    EXIT_DONE = 0,
    EXIT_RUN_FAILED = 2,
    EXIT_PARTLY_STORED = 3,
    EXIT_BAD_USAGE = 4,
    EXIT_BAD_SCRIPT = 6,
} ExitStatus;

ExitStatus exit_status_for(const Error *err);

/* Ends a script, or a statement at the prompt. Prints the bad data, the profile, `err` if it holds
 * a failure, and what that leaves stored and missing; then empties the agenda. */
ExitStatus agenda_finish(Shell *shell, Agenda *agenda, Error *err);

#endif
