/* trotter.h - Trotter as a library. docs/library.md teaches it by example.
 *
 * A session holds aliases, parameters and settings from one call to the next. Open it, set its
 * options, execute Pig Latin, query a relation and fetch its rows, and close it.
 *
 * The process. A session installs no signal handler, leaves the working folder alone, and reads and
 * prints nothing until it is told where.
 * Threads. Sessions run side by side. Each belongs to one thread at a time, which should have 8 MiB
 * of stack; only tr_cancel may be called meanwhile. A callback may run on any of the session's
 * threads, one call at a time, and must call nothing else on its own session.
 * Memory. Texts that a session is given are copied. What it returns is its own. */
#ifndef TROTTER_TROTTER_H
#define TROTTER_TROTTER_H

#include <trotter/io.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Sessions ---- */

typedef struct TrSession TrSession;

typedef enum TrStatus {
    TR_OK,
    TR_RUN_FAILED,    /* Data, files or the machine were at fault. */
    TR_PARTLY_STORED, /* Likewise, but some STOREs succeeded, and their output is kept. */
    TR_BAD_USAGE,     /* An option or a call is wrong, or a file that it names cannot be read. */
    TR_BAD_SCRIPT,
    TR_CANCELLED,
    TR_OUTPUT_CLOSED, /* The reader of the results has gone, and other work was left undone. */
    TR_QUIT,          /* Only when "interactive": there is no point in asking for more. */
} TrStatus;

/* It grows only at its end. No text is NULL; those that do not apply are empty. */
typedef struct TrError {
    TrStatus status;
    const char *message; /* One line. */
    const char *detail;
    const char *hint;
    const char *file; /* The script's name. */
    size_t line;      /* From 1, as is `column`; 0 if there is no place to blame. */
    size_t column;
    const char *report; /* All of these, with the script's line, as the command line prints them. */
} TrError;

TrSession *tr_open(void);          /* NULL when memory runs out. */
void tr_close(TrSession *session); /* Accepts NULL. Closes the session's cursor too. */

/* Why the latest call that gave a TrStatus, or a tr_fetch that gave NULL, failed; NULL if it did
 * not. It lasts until the next such call. */
const TrError *tr_error(const TrSession *session);

/* Options have the command line's long names, as in tr_set(session, "memory", "1G"). A switch takes
 * "true" or "false", and NULL means "true". */
TrStatus tr_set(TrSession *session, const char *option, const char *value);

/* Results are what DUMP, DESCRIBE and `cat` print. Reports are errors, the summary of bad data and,
 * on a terminal, the progress bar. The input is for LOAD '-'. -1 is none; none is ever closed. */
void tr_use_descriptors(TrSession *session, int input, int results, int reports);

/* The same for functions, of which either may be NULL. False is a failed write. */
typedef bool TrWriter(void *user, const void *bytes, size_t length);
void tr_use_writers(TrSession *session, TrWriter *results, TrWriter *reports, void *user);

/* Each runs a whole script, with its STOREs. After a failure the session can go on, and has the
 * aliases that came before it. Messages call the text `name`, and number it from `line`. */
TrStatus tr_execute(TrSession *session, const char *text);
TrStatus tr_execute_at(TrSession *session, const char *text, const char *name, size_t line);
TrStatus tr_execute_file(TrSession *session, const char *path); /* "-" is the session's input. */

/* Stops the call under way, and every later one until tr_resume. Unfinished output is removed, and
 * running commands get the signal, or SIGTERM for 0. Safe on any thread and in a signal handler. */
void tr_cancel(TrSession *session, int signal_number);
void tr_resume(TrSession *session);

/* ---- What has been done ---- */

/* A STORE that has published its output. It grows only at its end, and no text is NULL. */
typedef struct TrStore {
    const char *alias;    /* Empty for an inline relation. */
    const char *location; /* As the script has it, with its parameters filled in. */
    const char *path;     /* Absolute; or the location, if that is no file's. */
    const char *function; /* The storer, with any DEFINE looked through. */
    const char *const *options;
    size_t option_count;
    const char *const *plugins; /* The shared objects and jars that REGISTER had named by then. */
    size_t plugin_count;
} TrStore;

/* The session's STOREs, in the order that they ran; NULL past the last. Each lasts as it does. */
const TrStore *tr_store_at(const TrSession *session, size_t index);

/* Copies what commands in back quotes have printed in a session, in place of this one's. Each such
 * text stands in, once and in order, for running the same command in this one. */
TrStatus tr_replay_back_quotes(TrSession *session, const TrSession *earlier);

/* ---- Fetching rows ---- */

typedef struct TrCursor TrCursor;

/* Opens a cursor on a relation; `*cursor` is NULL after a failure. Nothing runs until the first
 * fetch. Until it is closed, the session refuses to set, execute, bind or query. */
TrStatus tr_query(TrSession *session, const char *alias, TrCursor **cursor);

/* A tuple field, which lasts as long as the session. Where its `fields` are NULL the relation has
 * no schema, and each batch is one column of tuples. */
const TrField *tr_cursor_schema(const TrCursor *cursor);

/* The next rows, in order and at least one; NULL at the end or on failure. They are read-only, and
 * last until the next fetch. The job waits meanwhile, so any number of rows fit in its memory. */
const TrBatch *tr_fetch(TrCursor *cursor);

/* For reading the rows with tr_bag_read, tr_c_string and the like. What it makes lasts as they do.
 */
TrCall *tr_cursor_call(TrCursor *cursor);

/* Accepts NULL. Stops the job if rows remain, and gives its status. */
TrStatus tr_cursor_close(TrCursor *cursor);

/* ---- Binding an input ---- */

/* Gives any number of rows that start at `row`, or NULL at the end or after tr_fail. They must last
 * until it is next called; `call` makes values that do. Each job reads in order from row 0, and may
 * stop early. An input that cannot start again should then fail. */
typedef const TrBatch *TrReader(void *user, TrCall *call, uint64_t row);

enum {
    TR_OVERRIDE = 1, /* Statements that assign to the alias are skipped, as a test wants. */
};

/* Makes `alias` a relation with a schema such as "name:chararray, age:int". Each value must be null
 * or of its field's type. `user` is borrowed until the session is closed. */
TrStatus tr_bind(TrSession *session, const char *alias, const char *schema, TrReader *reader,
                 void *user, unsigned flags);

/* ---- For a prompt ---- */

typedef enum TrEntry {
    TR_ENTRY_COMPLETE,
    TR_ENTRY_OPEN,     /* It stops inside a statement, string or comment. */
    TR_ENTRY_STRANDED, /* Likewise, though its last line looks like a command. */
} TrEntry;

/* Ask after each line. `last_line` is where that line starts in `text`; 0 begins a new entry. */
TrEntry tr_check_entry(TrSession *session, const char *text, size_t last_line);

typedef struct TrCompletions {
    size_t start;             /* Where the word starts in the text. */
    const char *const *words; /* What could replace it, in order. */
    size_t count;
    const char *after; /* To follow the word, if there is only one. */
} TrCompletions;

/* `text` is the entry up to the cursor. The result lasts until the next completion. */
const TrCompletions *tr_complete(TrSession *session, const char *text);

/* ---- For a command line ---- */

/* Reports the client's own TR_BAD_USAGE or TR_RUN_FAILED as Trotter's are. `hint` may be NULL. */
__attribute__((format(printf, 4, 5))) TrStatus
tr_complain(TrSession *session, TrStatus status, const char *hint, const char *format, ...);
/* The name that `typed` is most likely a slip for, or NULL. */
const char *tr_suggest(const char *typed, const char *const *names, size_t count);
char *tr_mask_secrets(char *text); /* Writes stars over the credentials in a script's text. */
void tr_print_escaped(FILE *out, const char *text); /* So that it cannot command a terminal. */
/* The reference of builtins, in Markdown. */
TrStatus tr_print_functions(TrSession *session, FILE *out);

/* Lets the program fit its allocator to each job, which is told the bytes that a thread may use. */
void tr_before_jobs(TrSession *session, void (*prepare)(size_t memory_per_thread));

/* For a handler of fatal signals: says which plugin function did `what`, such as "crashed". */
void tr_report_crash(int fd, const char *what);
/* The whole life of a process that Spark starts as `PROGRAM --spark-task FOLDER`. The session's
 * input and results must be the files that it was started with. */
TrStatus tr_serve_task(TrSession *session, const char *folder);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
