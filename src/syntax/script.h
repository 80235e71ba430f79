/* script.h - text in, statements out.
 *
 *     text -> parameters -> tokens -> syntax tree -> macros and IMPORT
 *
 * A ScriptReader remembers parameters and macros from one text to the next. It is a plain value
 * whose tables are never changed in place, so a copy is a scope: `run` and `exec` copy the reader,
 * add their parameters and drop the copy afterwards. Fill in the first members and zero the rest.
 * All memory comes from the arena, which must outlive the statements and any Error. A call that
 * fails leaves the reader as it was. A reader belongs to one thread at a time. */
#pragma once

#include "base/buffer.h"
#include "base/guarded.h"
#include "syntax/ast.h"
#include "syntax/lexer_state.h"

enum {
    SCRIPT_MAX_BYTES = 16 << 20, /* Of a file, and of a script with all that it expands to. */
    SCRIPT_MAX_TOKENS = 1000000, /* Likewise after expansion. */
    SCRIPT_MAX_NESTING = 100,    /* Macro calls and IMPORTs inside one another. */
};

typedef struct NameTable NameTable;

typedef struct ScriptReader {
    GuardedArena *arena;
    /* Runs a command in back quotes, appends its standard output and fails if the command does. */
    bool (*run_command)(void *host, const char *command, Buffer *output, Error *err);
    void *host;
    /* Optional. Folders, between commas, where IMPORT looks after the working folder and the
     * importing script's own. A script's `SET pig.import.search.path` replaces it. */
    const char *import_path;
    /* Optional. Receives the text with parameters, macros and imports expanded, for a dry run. */
    Buffer *expanded;

    const NameTable *parameters;
    const NameTable *macros;
    const struct RegisteredJar *jars; /* Where IMPORT looks last. */
} ScriptReader;

/* Each gives parameters their values, replacing earlier ones: so pass the files first. */
bool script_load_parameters(ScriptReader *reader, const char *path, Error *err);
bool script_set_parameter(ScriptReader *reader, const char *name_equals_value, Error *err);
/* Follows script_set_parameter when its text is a word of a script, as in `run -param to=a/$b`. */
void script_pass_empty_part(ScriptReader *reader, const AstNode *name_equals_value);
/* The name that script_set_parameter was given, if no text has used that value since; or NULL. */
const char *script_unused_parameter(const ScriptReader *reader, const char *name_equals_value);
/* Fails if an empty parameter is a whole part of `path`. `verb` is what would be done to it. */
bool script_check_removal(const AstNode *path, const char *verb, Error *err);

/* Each makes a Source in the arena, without any UTF-8 mark, and refuses UTF-16 and text past
 * SCRIPT_MAX_BYTES. The caller may then set `lines_before`, `entered_at` and `entered`. */
Source *script_source(Arena *arena, const char *name, const char *text, size_t length, Error *err);
Source *script_load(Arena *arena, const char *path, Error *err);

/* Parses a whole text. Its last statement needs no semicolon. */
bool script_parse(ScriptReader *reader, const Source *source, StatementList *out, Error *err);

/* Gives the statements that a STATEMENT_LATE_CALL stands for, once those before it are done. */
bool script_expand_late(ScriptReader *reader, const Statement *call, StatementList *out,
                        Error *err);

/* How much of a growing text has been looked at. Start with a zeroed one for each text. */
typedef struct ScriptProgress {
    size_t offset;
    Lexer lexer;
} ScriptProgress;

/* For the prompt: whether the text, which ends in a NUL, stops inside a statement, string or
 * comment, so that the caller should add a line and ask again before it parses. */
bool script_needs_more(ScriptProgress *progress, const char *text);

bool script_is_field_name(const char *text);

/* For completion. Each returns NULL past the end. Keywords are in capitals. The commands are:
 * aliases cat cd clear copyFromLocal copyToLocal cp describe dump exec explain fs help history
 * illustrate kill ls mkdir mv plot pwd quit rm rmf run set sh show summarize */
const char *script_keyword(size_t index);
const char *script_command(size_t index);
