/* commands.h - the Grunt commands: one table, from which the interpreter, help and completion read.
 * A new command also needs its name in the lexer, which reads a command's words to the line's end.
 */
#pragma once

#include "session/session.h"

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
    bool (*prepare)(ScriptScope *scope, QueuedCommand *queued, Error *err);
    /* Optional. Does the work, after the command's text is printed. */
    bool (*run)(Session *session, const QueuedCommand *queued, Error *err);
};

#define ANY_NUMBER SIZE_MAX

const Command *command_at(size_t index);       /* NULL past the last. */
const Command *command_find(const char *name); /* In any letter case; NULL if there is none. */

/* Finds the statement's command, and checks the number of its words. */
bool command_start(QueuedCommand *queued, Session *session, const Statement *statement, Error *err);
Span command_word_span(const QueuedCommand *queued, size_t index);
Settings command_settings(const Session *session, const QueuedCommand *queued);
/* Makes `text` what the command prints, and frees it. */
bool command_keep_text(ScriptScope *scope, QueuedCommand *queued, Buffer *text, Error *err);
/* Fails, with the command's usage as the hint. */
bool command_misused(const QueuedCommand *queued, Span where, Error *err, const char *format, ...)
    PRINTF_LIKE(4, 5);
