/* The calls of trotter.h that open a session, set it up and run scripts in it. */
#include "session/api.h"
#include "host/host.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "fs/input_memo.h"
#include "fs/paths.h"
#include "session/display/console.h"
#include "session/files.h"
#include "session/properties.h"

#include <unistd.h>

/* ---- Around each call ---- */

void api_enter(TrSession *session)
{
    session->visit = client_enter(&session->client);
    session->error.status = TR_OK;
    session->state.cut_short = false;
    error_clear(&session->err);
}

bool api_begin(TrSession *session)
{
    api_enter(session);
    input_memo_clear();
    return !session->cursor ||
           error_set(&session->err, ERROR_USAGE, NOWHERE, "a cursor is still open");
}

/* For tr_error. */
static void keep_failure(TrSession *session, TrStatus status)
{
    if (status == TR_OK)
        return;
    const Error *err = memcpy(&session->failure, &session->err, sizeof *err);
    buffer_free(&session->report);
    FILE *stream = buffer_stream(&session->report);
    if (stream) {
        error_print(stream, err, false);
        fclose(stream);
    }
    const Source *source = err->where.source;
    session->error = (TrError){ .status = status,
                                .message = err->message,
                                .detail = err->detail,
                                .hint = err->hint,
                                .file = source ? source->name : "",
                                .line = source ? span_line(err->where) : 0,
                                .column = source ? span_column(err->where) : 0,
                                .report = buffer_text(&session->report) };
}

TrStatus api_end(TrSession *session)
{
    if (error_failed(&session->err))
        console_report(&session->err);
    keep_failure(session, status_for(&session->err));
    client_leave(&session->visit);
    return session->error.status;
}

void api_conclude(TrSession *session)
{
    keep_failure(session, queue_finish(&session->state, &session->queue, &session->err));
    error_clear(&session->err);
}

const TrError *tr_error(const TrSession *session)
{
    return session->error.status == TR_OK ? NULL : &session->error;
}

/* ---- Sessions ---- */

TrSession *tr_open(void)
{
    TrSession *session = calloc(1, sizeof *session);
    bool opened = session && client_open(&session->client);
    if (opened) {
        ClientVisit visit = client_enter(&session->client);
        opened = session_open(&session->state, &session->queue, &session->scope, &session->err);
        client_leave(&visit);
    }
    if (opened)
        return session;
    tr_close(session);
    return NULL;
}

void tr_close(TrSession *session)
{
    if (!session)
        return;
    tr_cursor_close(session->cursor);
    ClientVisit visit = client_enter(&session->client);
    session_close(&session->state);
    client_leave(&visit);
    client_close(&session->client);
    buffer_free(&session->report);
    arena_free(&session->completion_arena);
    free(session);
}

TrStatus tr_set(TrSession *session, const char *option, const char *value)
{
    if (api_begin(session) && !option_set(&session->state, option, value, &session->err))
        blame_usage(&session->err);
    return api_end(session);
}

void tr_use_descriptors(TrSession *session, int input, int results, int reports)
{
    session->client.input = input;
    session->client.results = (Outlet){ .fd = results };
    session->client.reports = (Outlet){ .fd = reports };
}

void tr_use_writers(TrSession *session, TrWriter *results, TrWriter *reports, void *user)
{
    session->client.results = (Outlet){ -1, results, user };
    session->client.reports = (Outlet){ -1, reports, user };
}

void tr_cancel(TrSession *session, int signal_number)
{
    interrupt_request(&session->client, signal_number ? signal_number : SIGTERM);
}

void tr_resume(TrSession *session)
{
    interrupt_request(&session->client, 0);
}

/* ---- Before a script ---- */

typedef struct NamedFiles {
    Session *state;
    const char **script;
    Error *err;
} NamedFiles;

/* A plain path stays as it was typed, for messages. */
static bool resolve_uri(const NamedFiles *named, const char **path)
{
    if (!*path || !(strstr(*path, ":/") || strncmp(*path, "file:", strlen("file:")) == 0))
        return true;
    *path = path_resolve(*path, &named->state->settings, &named->state->guarded, named->err);
    return *path != NULL;
}

static bool resolve_uris(void *argument)
{
    const NamedFiles *named = argument;
    Words files = named->state->options.parameters.files;
    for (size_t i = 0; i < files.count; i++) {
        if (!resolve_uri(named, &files.at[i]))
            return false;
    }
    return resolve_uri(named, named->script);
}

/* Does for each jar in the property what REGISTER would. */
static bool register_jars(Session *state, Error *err)
{
    const char *list = settings_property(&state->settings, JARS_PROPERTY);
    while (list && *(list += strspn(list, ":,"))) {
        size_t length = strcspn(list, ":,");
        const char *path = arena_text(&state->arena, list, length);
        if (!path)
            return error_no_memory(err);
        if (!registry_load(state->registry, path, ".", NOWHERE, err) ||
            !hosts_register(state->registry, (HostRequest){ .code.name = path }, err))
            return false;
        list += length;
    }
    return true;
}

/* As in Apache Pig, the file may be missing. */
static bool read_bootup_file(ScriptScope *scope, Error *err)
{
    Session *state = scope->session;
    const char *path = settings_property(&state->settings, BOOTUP_PROPERTY);
    const char *home = getenv("HOME");
    if (!path && home && !(path = arena_printf(&state->arena, "%s/.pigbootup", home)))
        return error_no_memory(err);
    if (!path || !fs_exists(path))
        return true;
    const Source *source = script_load(&state->arena, path, err);
    if (!source)
        return false;
    StatementList unused;
    return state->options.dry_run ? scope_parse(scope, source, &unused, err)
                                  : interpret_source(scope, source, err);
}

/* Acts on the options that were set since the last script. `*script` is its path, or NULL. */
static bool apply_options(TrSession *session, const char **script, Error *err)
{
    Session *state = &session->state;
    Options *options = &state->options;
    if (options->master && !options->on_spark)
        return error_set(err, ERROR_USAGE, NOWHERE, "--master needs -x spark");
    if (options->foreign_mode)
        console_notice("-x %s runs on this machine", options->foreign_mode);
    if (options->hadoop_file)
        console_notice("-conf %s is not read; give properties with -D or -P", options->hadoop_file);
    options->foreign_mode = options->hadoop_file = NULL;
    session->queue.held = options->check;
    state->settings.only_checks = options->check;
    session->scope.at_prompt = session->scope.quitting = false;
    session->scope.folder = ".";
    /* Plugins come first, as one may have the file system of the script. */
    if (!(session->has_jars || register_jars(state, err)) ||
        !guarded_run(&state->guarded, resolve_uris, &(NamedFiles){ state, script, err }, err) ||
        !scope_add_parameters(&session->scope, &options->parameters, err))
        return blame_usage(err);
    session->has_jars = true;
    bool bootup = options->bootup;
    options->bootup = false;
    return !bootup || read_bootup_file(&session->scope, err);
}

/* ---- Executing ---- */

static bool refuse_back_quotes(void *host, const char *command, Buffer *output, Error *err)
{
    (void)host;
    (void)command;
    (void)output;
    return error_set(err, ERROR_USAGE, NOWHERE, "commands in back quotes are turned off");
}

static bool dry_run(ScriptScope *scope, const Source *source, const char *script, Error *err)
{
    Buffer expanded = { 0 };
    StatementList statements;
    const ScriptReader usual = scope->reader;
    scope->reader.expanded = &expanded;
    if (scope->session->options.refuses_back_quotes)
        scope->reader.run_command = refuse_back_quotes;
    bool done = scope_parse(scope, source, &statements, err);
    scope->reader.expanded = NULL;
    scope->reader.run_command = usual.run_command;
    if (done && script) {
        const char *path = arena_printf(&scope->session->arena, "%s.substituted", script);
        done = path ? files_save(path, &expanded, err) : error_no_memory(err);
    } else if (done) {
        done = console_flush(&expanded, err);
    }
    buffer_free(&expanded);
    return done;
}

/* Each statement is done and reported by itself, so a failure costs only that one. */
static void interact(TrSession *session, const Source *source, Error *err)
{
    ScriptScope *scope = &session->scope;
    StatementList statements;
    scope->at_prompt = true;
    if (!scope_parse(scope, source, &statements, err))
        return;
    for (size_t i = 0; i < statements.count && !scope->quitting && !interrupt_signal(); i++) {
        interpret_statement(scope, source, statements.items[i], err);
        if (interrupt_signal() == SIGINT)
            client_report("\n", 1); /* After the terminal's own ^C. */
        scope->quitting |= err->kind == ERROR_PIPE_CLOSED;
        api_conclude(session);
    }
}

/* `source` is NULL after a failure, and `script` if it is no file. */
static TrStatus execute(TrSession *session, const Source *source, const char *script)
{
    Options *options = &session->state.options;
    Error *err = &session->err;
    if (session->cursor)
        return api_end(session);
    if (source && options->dry_run)
        dry_run(&session->scope, source, script, err);
    else if (source && options->interactive)
        interact(session, source, err);
    else if (source && interpret_main_script(&session->scope, source, err))
        queue_run(&session->state, &session->queue, err);
    options->parameters = (Parameters){ 0 };
    api_conclude(session);
    TrStatus status = api_end(session);
    return session->scope.at_prompt && session->scope.quitting ? TR_QUIT : status;
}

TrStatus tr_execute_at(TrSession *session, const char *text, const char *name, size_t line)
{
    Arena *arena = &session->state.arena;
    Source *source = NULL;
    if (api_begin(session) && apply_options(session, &(const char *){ NULL }, &session->err))
        source = script_source(arena, name, text, strlen(text), &session->err);
    if (source)
        source->lines_before = line ? line - 1 : 0;
    return execute(session, source, NULL);
}

TrStatus tr_execute(TrSession *session, const char *text)
{
    return tr_execute_at(session, text, "script", 1);
}

static Source *read_input(Arena *arena, Error *err)
{
    Buffer text = { 0 };
    Source *source = NULL;
    if (file_read_all(client_current()->input, SCRIPT_MAX_BYTES, &text))
        source = script_source(arena, "<stdin>", buffer_text(&text), text.length, err);
    else if (interrupt_check(err))
        error_system(err, "cannot read the script from standard input");
    buffer_free(&text);
    return source;
}

TrStatus tr_execute_file(TrSession *session, const char *path)
{
    const char *script = strcmp(path, "-") == 0 ? NULL : path;
    Error *err = &session->err;
    const Source *source = NULL;
    if (api_begin(session) && apply_options(session, &script, err)) {
        if (!script)
            source = read_input(&session->state.arena, err);
        else if (!(source = scope_load(&session->scope, script, err)))
            blame_usage(err);
    }
    return execute(session, source, script);
}
