#include "base/file.h"
#include "base/interrupt.h"
#include "cli/crash.h"
#include "cli/new_plugin.h"
#include "cli/prompt/prompt.h"
#include "cli/signals.h"
#include "function/reference.h"
#include "session/display/console.h"
#include "session/files.h"
#include "session/properties.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* If one were closed, the first file that we opened would take its place and its output. */
static void fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && errno == EBADF)
            open("/dev/null", O_RDONLY);
    }
}

/* What the command line names and cannot be read is a mistake on the command line. */
static bool blame_command_line(Error *err)
{
    if (err->kind != ERROR_INTERRUPTED)
        err->kind = ERROR_USAGE;
    return false;
}

static Source *read_standard_input(Arena *arena, Error *err)
{
    Buffer text = { 0 };
    Source *source = NULL;
    if (file_read_all(STDIN_FILENO, SCRIPT_MAX_BYTES, &text))
        source = script_source(arena, "<stdin>", buffer_text(&text), text.length, err);
    else if (interrupt_check(err))
        error_system(err, "cannot read the script from standard input");
    buffer_free(&text);
    return source;
}

static bool names_a_file(const Options *options)
{
    return options->script && strcmp(options->script, "-") != 0;
}

static Source *read_script(ScriptScope *scope, Error *err)
{
    const Options *options = scope->session->options;
    Arena *arena = &scope->session->arena;
    if (options->text)
        return script_source(arena, "-e", options->text, strlen(options->text), err);
    if (!names_a_file(options))
        return read_standard_input(arena, err);
    Source *source = scope_load(scope, options->script, err);
    if (!source)
        blame_command_line(err);
    return source;
}

static bool dry_run(ScriptScope *scope, const Source *source, Error *err)
{
    const Options *options = scope->session->options;
    Buffer expanded = { 0 };
    StatementList statements;
    scope->reader.expanded = &expanded;
    bool done = scope_parse(scope, source, &statements, err);
    scope->reader.expanded = NULL;
    if (done && names_a_file(options)) {
        const char *path = arena_printf(&scope->session->arena, "%s.substituted", options->script);
        done = path ? files_save(path, &expanded, err) : error_no_memory(err);
    } else if (done) {
        done = console_flush(&expanded, err);
    }
    buffer_free(&expanded);
    return done;
}

static bool run_script(ScriptScope *scope, Error *err)
{
    const Source *source = read_script(scope, err);
    if (!source)
        return false;
    if (scope->session->options->action == ACTION_DRY_RUN)
        return dry_run(scope, source, err);
    return interpret_main_script(scope, source, err) &&
           queue_run(scope->session, scope->queue, err);
}

static bool wants_prompt(const Options *options)
{
    if (options->text || names_a_file(options) || options->action != ACTION_RUN)
        return false;
    return options->interactive || isatty(STDIN_FILENO);
}

/* Does for each jar in the property what REGISTER would. */
static bool register_jars(Session *session, Error *err)
{
    const char *list = settings_property(&session->settings, JARS_PROPERTY);
    while (list && *(list += strspn(list, ":,"))) {
        size_t length = strcspn(list, ":,");
        const char *path = arena_text(&session->arena, list, length);
        if (!path)
            return error_no_memory(err);
        if (!registry_load(session->registry, path, ".", NOWHERE, err))
            return false;
        list += length;
    }
    return true;
}

/* As in Apache Pig, the file may be missing, and -e goes without it. */
static bool read_bootup_file(ScriptScope *scope, Error *err)
{
    Session *session = scope->session;
    const char *path = settings_property(&session->settings, BOOTUP_PROPERTY);
    const char *home = getenv("HOME");
    if (!path && home && !(path = arena_printf(&session->arena, "%s/.pigbootup", home)))
        return error_no_memory(err);
    if (!path || session->options->text || access(path, F_OK) != 0)
        return true;
    const Source *source = script_load(&session->arena, path, err);
    if (!source)
        return false;
    StatementList unused;
    return session->options->action == ACTION_DRY_RUN ? scope_parse(scope, source, &unused, err)
                                                      : interpret_source(scope, source, err);
}

static bool run(ScriptScope *scope, Error *err)
{
    const Options *options = scope->session->options;
    if (options->foreign_mode)
        console_notice("-x %s runs on this machine, with local files", options->foreign_mode);
    if (options->hadoop_file)
        console_notice("-conf %s is not read; give properties with -D or -P", options->hadoop_file);
    if (!scope_add_parameters(scope, &options->parameters, err) ||
        !register_jars(scope->session, err))
        return blame_command_line(err);
    if (!read_bootup_file(scope, err))
        return false;
    return wants_prompt(options) ? prompt_run(scope, err) : run_script(scope, err);
}

static void print_functions(Buffer *out)
{
    FILE *stream = buffer_stream(out);
    if (!stream) {
        out->failed = true;
        return;
    }
    reference_print(stream);
    fclose(stream);
}

static bool act(ScriptScope *scope, Error *err)
{
    Buffer out = { 0 };
    switch (scope->session->options->action) {
    case ACTION_HELP:
        options_print_help(&out);
        break;
    case ACTION_VERSION:
        buffer_add_text(&out,
                        "Trotter " TROTTER_VERSION ", for the Pig Latin of Apache Pig 0.18\n");
        break;
    case ACTION_FUNCTIONS:
        print_functions(&out);
        break;
    case ACTION_SPARK_TASK:
        return cluster_task(scope->session->registry, scope->session->options->shipped_folder, err);
    case ACTION_NEW_PLUGIN:
        if (!new_plugin(scope->session->options->plugin_name, &out, err))
            return false;
        break;
    case ACTION_RUN:
    case ACTION_CHECK:
    case ACTION_DRY_RUN:
        return run(scope, err);
    }
    return console_flush(&out, err);
}

int main(int argc, char **argv)
{
    fill_standard_descriptors();
    static Client client;
    if (!client_open(&client)) {
        fputs("trotter: error: out of memory\n", stderr);
        return EXIT_RUN_FAILED;
    }
    client.input = STDIN_FILENO;
    client.results.fd = STDOUT_FILENO;
    client.reports.fd = STDERR_FILENO;
    client_enter(&client);
    signals_catch(&client);
    crashes_catch();
    Error err = { 0 };
    Options options;
    Session session = { .options = &options };
    WorkQueue queue = { 0 };
    ScriptScope scope;
    if (!options_parse(&options, argc, argv, &session.arena, &err)) {
        options.profile = false;
        blame_command_line(&err);
    } else if (session_open(&session, &queue, &scope, &err)) {
        act(&scope, &err);
    }
    ExitStatus status = queue_finish(&session, &queue, &err);
    bool left_undone = err.kind == ERROR_PIPE_CLOSED && session.cut_short;
    session_close(&session);
    if (interrupt_signal())
        signals_die_by(interrupt_signal());
    if (left_undone)
        signals_die_by(SIGPIPE);
    crashes_allow_exit();
    return (int)status;
}
