#include "cli/prompt/prompt.h"

#include "base/interrupt.h"
#include "cli/prompt/editor.h"
#include "session/help.h"

#include <signal.h>
#include <strings.h>
#include <unistd.h>

static bool must_end(void)
{
    return interrupt_signal() && interrupt_signal() != SIGINT;
}

static void finish_statement(ScriptScope *scope, Error *err)
{
    if (interrupt_signal() == SIGINT)
        fputc('\n', stderr); /* After the terminal's own ^C. */
    scope->quitting |= err->kind == ERROR_PIPE_CLOSED;
    queue_finish(scope->session, scope->queue, err);
    error_clear(err);
}

static void do_entry(ScriptScope *scope, Buffer *entry, size_t lines_before)
{
    Error err = { 0 };
    StatementList statements = { 0 };
    Source *source =
        script_source(&scope->session->arena, "grunt", buffer_text(entry), entry->length, &err);
    if (source)
        source->lines_before = lines_before;
    if (!source || !scope_parse(scope, source, &statements, &err)) {
        finish_statement(scope, &err);
        return;
    }
    for (size_t i = 0; i < statements.count && !scope->quitting && !interrupt_signal(); i++) {
        interpret_statement(scope, source, statements.items[i], &err);
        finish_statement(scope, &err);
    }
}

/* Whether a line that left its statement open was likely meant as a command. */
static bool expects_an_answer(const char *line, bool is_first)
{
    char word[32] = "";
    sscanf(line, " %31[^ \t\n;(]", word);
    if (strchr(line, '=') || !word[0] || strchr("-/", word[0]))
        return false;
    if (!is_first)
        return command_find(word) || strcasecmp(word, "exit") == 0;
    for (size_t i = 0; help_topic(i); i++) {
        if (strcasecmp(word, help_topic(i)) == 0)
            return false;
    }
    return !strpbrk(line, "(,;");
}

/* Reads until a statement is complete. False if there will be no more. */
static bool read_entry(Editor *editor, Buffer *entry, size_t *lines, Error *err)
{
    ScriptProgress progress = { 0 };
    for (size_t start = 0; editor_read_line(editor, entry, err); start = entry->length) {
        ++*lines;
        if (!script_needs_more(&progress, buffer_text(entry)))
            return true;
        if (isatty(STDIN_FILENO) && expects_an_answer(buffer_text(entry) + start, start == 0))
            fputs("(The statement is still open: \";\" ends it, and Ctrl-C drops it.)\n", stderr);
    }
    return interrupt_signal() == SIGINT;
}

bool prompt_run(ScriptScope *scope, Error *err)
{
    Editor *editor = editor_new(scope, err);
    if (!editor)
        return false;
    if (isatty(STDIN_FILENO))
        fputs("Trotter " TROTTER_VERSION ". Type help for help, and quit or Ctrl-D to leave.\n",
              stderr);
    scope->at_prompt = true;
    size_t lines = 0;
    for (bool more = true; more && !scope->quitting && !must_end();) {
        Buffer entry = { 0 };
        size_t lines_before = lines;
        more = read_entry(editor, &entry, &lines, err);
        editor_remember(editor, buffer_text(&entry), entry.length);
        if (!interrupt_signal() && !error_failed(err))
            do_entry(scope, &entry, lines_before);
        buffer_free(&entry);
        if (!must_end())
            interrupt_clear();
    }
    editor_free(editor);
    return !error_failed(err);
}
