/* syntax_support.h - reading a text in one call, for the tests of src/syntax. */
#ifndef TROTTER_TESTS_SYNTAX_SUPPORT_H
#define TROTTER_TESTS_SYNTAX_SUPPORT_H

#include "support.h"
#include "syntax/script.h"

/* Stands in for a shell: a command's output is its own text in angle brackets. */
static inline bool echo_command(void *host, const char *command, Buffer *output, Error *err)
{
    (void)host;
    if (strcmp(command, "false") == 0)
        return error_run(err, "the command failed");
    buffer_printf(output, " <%s>\n", command);
    return true;
}

/* Its memory is released when the test ends. */
static inline ScriptReader test_reader(void)
{
    return (ScriptReader){ .arena = test_guarded(), .run_command = echo_command };
}

static inline bool test_parse(ScriptReader *reader, const char *text, StatementList *out,
                              Error *err)
{
    const Source *source = script_source(reader->arena->plain, "test.pig", text, strlen(text), err);
    return source && script_parse(reader, source, out, err);
}

static inline StatementList must_parse(ScriptReader *reader, const char *text)
{
    Error err = { 0 };
    StatementList statements = { 0 };
    bool parsed = test_parse(reader, text, &statements, &err);
    ck_assert_msg(parsed, "%.200s: %s", text, err.message);
    return statements;
}

/* The text must be refused with `words` somewhere in the message, the detail or the hint. */
static inline Error must_refuse(ScriptReader *reader, const char *text, const char *words)
{
    Error err = { 0 };
    StatementList statements;
    ck_assert_msg(!test_parse(reader, text, &statements, &err), "accepted: %.200s", text);
    ck_assert_msg(strstr(err.message, words) || strstr(err.detail, words) ||
                      strstr(err.hint, words),
                  "%.200s: %s / %s", text, err.message, err.hint);
    return err;
}

#endif
