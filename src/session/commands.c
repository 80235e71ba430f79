#include "session/commands.h"
#include "base/secrets.h"

#include "session/display/console.h"
#include "session/file_commands.h"
#include "session/help.h"
#include "session/inspect.h"
#include "session/properties.h"
#include "session/script_call.h"
#include "session/sh.h"

#include <strings.h>
#include <unistd.h>

/* ---- Queued commands ---- */

bool command_misused(const QueuedCommand *queued, Span where, Error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    error_setv(err, ERROR_SCRIPT, where, format, args);
    va_end(args);
    const Command *command = queued->command;
    return error_hint(err, "Write: %s%s%s", command->name, *command->usage ? " " : "",
                      command->usage);
}

bool command_start(QueuedCommand *queued, Session *session, const Statement *statement, Error *err)
{
    const Command *command = command_find(statement->command);
    size_t count = statement->list.count;
    *queued =
        (QueuedCommand){ .command = command,
                         .statement = statement,
                         .words = { ARENA_ARRAY(&session->arena, const char *, count), count },
                         .property_count = session->settings.property_count };
    if (!queued->words.at)
        return error_no_memory(err);
    for (size_t i = 0; i < count; i++) {
        const AstNode *word = statement->list.items[i];
        if (strlen(word->text) != word->length)
            return error_script(err, word->span, "a command cannot hold a NUL character");
        queued->words.at[i] = word->text;
    }
    if (count < command->least_words)
        return command_misused(queued, statement->span, err, "%s is missing an argument",
                               command->name);
    if (count > command->most_words)
        return command_misused(queued, command_word_span(queued, command->most_words), err,
                               "%s does not expect \"%s\" here", command->name,
                               queued->words.at[command->most_words]);
    return true;
}

Span command_word_span(const QueuedCommand *queued, size_t index)
{
    const Statement *statement = queued->statement;
    return index < statement->list.count ? statement->list.items[index]->span : statement->span;
}

Settings command_settings(const Session *session, const QueuedCommand *queued)
{
    Settings settings = session->settings;
    settings.property_count = queued->property_count;
    return settings;
}

bool command_keep_text(ScriptScope *scope, QueuedCommand *queued, Buffer *text, Error *err)
{
    queued->text =
        text->failed ? NULL : arena_text(&scope->session->arena, text->bytes, text->length);
    buffer_free(text);
    return queued->text || error_no_memory(err);
}

/* ---- The interpreter's own state ---- */

static bool list_properties(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    const Settings *settings = &scope->session->settings;
    Buffer text = { 0 };
    for (size_t i = 0; i < settings->property_count; i++) {
        const Property *property = &settings->properties[i];
        bool wanted = queued->words.count == 0 || strcmp(property->key, queued->words.at[0]) == 0;
        if (wanted && settings_property(settings, property->key) == property->value)
            buffer_printf(&text, "%s=%s\n", property->key,
                          name_is_secret(property->key, strlen(property->key)) ? "********"
                                                                               : property->value);
    }
    return command_keep_text(scope, queued, &text, err);
}

static bool prepare_set(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    if (queued->words.count < 2)
        return list_properties(scope, queued, err);
    Property property = { queued->words.at[0], queued->words.at[1] };
    bool is_number = property.value[0] && !property.value[strspn(property.value, "-0123456789")];
    if (strcmp(property.key, "default_parallel") == 0 && !is_number)
        return error_script(err, command_word_span(queued, 1),
                            "default_parallel needs a whole number, not \"%s\"", property.value);
    return properties_set(&scope->session->settings, property, &scope->session->arena, err);
}

static bool prepare_aliases(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    Buffer text = { 0 };
    const char *alias;
    for (size_t i = 0; (alias = planner_alias(scope->planner, i)); i++) {
        if (!planner_describe(scope->planner, alias, queued->statement->span, &text, err)) {
            buffer_free(&text);
            return false;
        }
    }
    return command_keep_text(scope, queued, &text, err);
}

/* Each line has the number by which messages name it. */
static void list_entries(const Session *session, Buffer *text)
{
    for (size_t i = 0; i < session->entry_count; i++) {
        const Source *entry = session->entries[i];
        size_t number = entry->lines_before;
        for (const char *at = entry->text; *at;) {
            size_t length = strcspn(at, "\n");
            buffer_printf(text, "%-3zu %.*s\n", ++number, (int)length, at);
            at += length + (at[length] != '\0');
        }
    }
}

static bool prepare_history(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    bool numbered = queued->words.count == 0;
    if (!numbered && strcmp(queued->words.at[0], "-n") != 0)
        return command_misused(queued, command_word_span(queued, 0), err,
                               "history has no option \"%s\"", queued->words.at[0]);
    Buffer text = { 0 };
    bool as_typed = numbered && scope->at_prompt;
    if (as_typed)
        list_entries(scope->session, &text);
    for (size_t i = 0; !as_typed && i < scope->session->history_count; i++) {
        Span span = scope->session->history[i];
        const char *start = span.source->text + span.offset;
        if (numbered)
            buffer_printf(&text, "%-3zu ", i + 1);
        buffer_add(&text, start, span.length);
        buffer_add_text(&text, span.length && start[span.length - 1] == ';' ? "\n" : ";\n");
    }
    if (*buffer_text(&text) && !text.failed)
        secrets_mask(text.bytes);
    return command_keep_text(scope, queued, &text, err);
}

static bool prepare_clear(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    (void)scope;
    (void)err;
    queued->text = console_takes_escapes(client_current()->results.fd) ? "\033[H\033[2J" : NULL;
    return true;
}

static bool prepare_quit(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    (void)queued;
    (void)err;
    scope->quitting = true;
    return true;
}

static bool run_kill(Session *session, const QueuedCommand *queued, Error *err)
{
    (void)session;
    error_run(err, "there is no job \"%s\"", queued->words.at[0]);
    return error_hint(err, "Jobs run in the foreground, where Ctrl-C stops them.");
}

static bool run_sh(Session *session, const QueuedCommand *queued, Error *err)
{
    (void)session;
    return child_run("/bin/sh", queued->statement->text->text, NULL, 0, err);
}

/* ---- The table ---- */

#define PARAMETERS "[-param NAME=VALUE] [-param_file FILE]"
#define FILE_COMMAND prepare_file_command, run_file_command

/* clang-format off */
static const Command commands[] = {
    { "describe", "[ALIAS]", "Print a relation's schema; also \\de.",
      0, 1, SUBJECT_ALIAS, TIMING_IN_TURN, prepare_describe, NULL },
    { "dump", "[ALIAS]", "Print every row; also \\d.",
      0, 1, SUBJECT_ALIAS, TIMING_AFTER_STORES, prepare_dump, run_dump },
    { "show", "[ALIAS] [ROWS]", "Print the first rows as a table.",
      0, 2, SUBJECT_ALIAS, TIMING_AFTER_STORES, prepare_show, run_show },
    { "summarize", "[ALIAS]", "Print each column's nulls, distinct values, range and mean.",
      0, 1, SUBJECT_ALIAS, TIMING_AFTER_STORES, prepare_summarize, run_summarize },
    { "plot", "[ALIAS] [ROWS]", "Draw rows of label and number as bars.",
      0, 2, SUBJECT_ALIAS, TIMING_AFTER_STORES, prepare_plot, run_plot },
    { "illustrate", "[-script SCRIPT] " PARAMETERS " [ALIAS]",
      "Follow a few rows through every step; also \\i.",
      0, ANY_NUMBER, SUBJECT_ALIAS, TIMING_AFTER_STORES, prepare_plans, run_illustrate },
    { "explain", "[-dot] [-out PATH] [-script SCRIPT] " PARAMETERS " [ALIAS]",
      "Print the logical and physical plans; also \\e.",
      0, ANY_NUMBER, SUBJECT_ALIAS, TIMING_IN_TURN, prepare_plans, run_explain },
    { "aliases", "", "List the relations, with their schemas.",
      0, 0, SUBJECT_NONE, TIMING_IN_TURN, prepare_aliases, NULL },

    { "run", PARAMETERS " SCRIPT", "Run a script as if it were typed here.",
      1, ANY_NUMBER, SUBJECT_PATH, TIMING_IN_TURN, prepare_run, NULL },
    { "exec", PARAMETERS " [SCRIPT]", "Run the waiting STOREs, then a script with its own aliases.",
      0, ANY_NUMBER, SUBJECT_PATH, TIMING_AT_ONCE, prepare_exec, NULL },
    { "sh", "COMMAND", "Run a command with /bin/sh.",
      1, ANY_NUMBER, SUBJECT_PATH, TIMING_AT_ONCE, NULL, run_sh },
    { "set", "[KEY [VALUE]]", "Set a property, or list those that are set.",
      0, 2, SUBJECT_NONE, TIMING_IN_TURN, prepare_set, NULL },

    { "ls", "[PATH...]", "List a folder.",
      0, ANY_NUMBER, SUBJECT_PATH, TIMING_AFTER_STORES, FILE_COMMAND },
    { "cat", "PATH...", "Print files, or the files in a folder.",
      1, ANY_NUMBER, SUBJECT_PATH, TIMING_AFTER_STORES, FILE_COMMAND },
    { "pwd", "", "Print the working folder.",
      0, 0, SUBJECT_NONE, TIMING_AFTER_STORES, FILE_COMMAND },
    { "cd", "[FOLDER]", "Change the working folder.",
      0, 1, SUBJECT_PATH, TIMING_AT_ONCE, FILE_COMMAND },
    { "mkdir", "FOLDER...", "Make folders, with their parents.",
      1, ANY_NUMBER, SUBJECT_PATH, TIMING_AT_ONCE, FILE_COMMAND },
    { "cp", "FROM TO", "Copy a file or folder.",
      2, 2, SUBJECT_PATH, TIMING_AT_ONCE, FILE_COMMAND },
    { "copyFromLocal", "FROM TO", "The same as cp.",
      2, 2, SUBJECT_PATH, TIMING_AT_ONCE, FILE_COMMAND },
    { "copyToLocal", "FROM TO", "The same as cp.",
      2, 2, SUBJECT_PATH, TIMING_AT_ONCE, FILE_COMMAND },
    { "mv", "FROM TO", "Move a file or folder.",
      2, 2, SUBJECT_PATH, TIMING_AT_ONCE, FILE_COMMAND },
    { "rm", "PATH...", "Remove files, and folders with all that they hold.",
      1, ANY_NUMBER, SUBJECT_PATH, TIMING_AT_ONCE, FILE_COMMAND },
    { "rmf", "PATH...", "Like rm, but a missing path is no error.",
      1, ANY_NUMBER, SUBJECT_PATH, TIMING_AT_ONCE, FILE_COMMAND },
    { "fs", "-COMMAND [ARGUMENT...]", "Run one of Hadoop's file commands.",
      1, ANY_NUMBER, SUBJECT_PATH, TIMING_AT_ONCE, FILE_COMMAND },

    { "history", "[-n]", "List what was typed; with -n, its statements as a script.",
      0, 1, SUBJECT_NONE, TIMING_IN_TURN, prepare_history, NULL },
    { "clear", "", "Clear the screen.",
      0, 0, SUBJECT_NONE, TIMING_IN_TURN, prepare_clear, NULL },
    { "kill", "JOB", "Always fails, as no job runs in the background.",
      1, 1, SUBJECT_NONE, TIMING_IN_TURN, NULL, run_kill },
    { "help", "[NAME]", "Explain a statement, command, function or topic.",
      0, 1, SUBJECT_TOPIC, TIMING_IN_TURN, prepare_help, NULL },
    { "quit", "", "End the script or the shell; also \\q and Ctrl-D.",
      0, 0, SUBJECT_NONE, TIMING_IN_TURN, prepare_quit, NULL },
};
/* clang-format on */

const Command *command_at(size_t index)
{
    return index < COUNT_OF(commands) ? &commands[index] : NULL;
}

const Command *command_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcasecmp(commands[i].name, name) == 0)
            return &commands[i];
    }
    return NULL;
}
