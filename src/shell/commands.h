/* commands.h - the Grunt commands: one table, from which the interpreter, help and completion read.
 * A new command also needs its name in the lexer, which reads a command's words to the line's end.
 */
#ifndef TROTTER_SHELL_COMMANDS_H
#define TROTTER_SHELL_COMMANDS_H

#include "shell/shell.h"

typedef enum Timing {
    TIMING_IN_TURN,      /* It runs in order with other commands, and leaves STOREs waiting. */
    TIMING_AFTER_STORES, /* It reads files, so the STOREs before it run first. */
    TIMING_AT_ONCE,      /* It changes files too, so it runs before the next statement is read. */
} Timing;

/* What its words are, for completion. */
typedef enum Subject {
    SUBJECT_NONE,
    SUBJECT_ALIAS,
    SUBJECT_PATH,
    SUBJECT_TOPIC,
} Subject;

struct Command {
    const char *name;
    const char *usage; /* What follows the name. */
    const char *summary;
    size_t least_words;
    size_t most_words;
    Subject subject;
    Timing timing;
    /* Optional. Resolves names when the statement is reached, under -c too. It has no effect
     * outside the interpreter. */
    bool (*prepare)(Scope *scope, Task *task, Error *err);
    /* Optional. Does the work, after the task's text is printed. */
    bool (*run)(Shell *shell, const Task *task, Error *err);
};

#define ANY_NUMBER SIZE_MAX

const Command *command_at(size_t index);       /* NULL past the last. */
const Command *command_find(const char *name); /* In any letter case; NULL if there is none. */

/* Finds the statement's command, and checks the number of its words. */
bool task_start(Task *task, Shell *shell, const Statement *statement, Error *err);
Span task_word_span(const Task *task, size_t index);
Settings task_settings(const Shell *shell, const Task *task);
/* Makes `text` what the task prints, and frees it. */
bool task_keep_text(Scope *scope, Task *task, Buffer *text, Error *err);
/* Fails, with the command's usage as the hint. */
bool task_misused(const Task *task, Span where, Error *err, const char *format, ...)
    PRINTF_LIKE(4, 5);

#endif
