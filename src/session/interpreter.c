/* The first of the two steps that session.h describes: from a text to a queue. */
#include "base/interrupt.h"
#include "fs/input_memo.h"
#include "function/mounts.h"
#include "host/host.h"
#include "session/commands.h"
#include "session/display/console.h"
#include "session/files.h"
#include "session/inspect.h"
#include "session/inventory.h"
#include "session/properties.h"
#include "session/rehearsal.h"
#include "session/sh.h"
#include "session/unused.h"

#include <limits.h>

bool session_keep_answer(Session *session, Answer answer, Error *err)
{
    answer.command = arena_text(&session->arena, answer.command, strlen(answer.command));
    answer.output = arena_text(&session->arena, answer.output, answer.length);
    return answer.command && answer.output
               ? ARENA_PUSH(&session->arena, session->answers, session->answer_count, answer, err)
               : error_no_memory(err);
}

static bool run_back_quotes(void *host, const char *command, Buffer *output, Error *err)
{
    Session *session = host;
    for (size_t i = 0; i < session->answer_count; i++) {
        Answer *answer = &session->answers[i];
        if (!answer->is_used && strcmp(answer->command, command) == 0) {
            buffer_add(output, answer->output, answer->length);
            answer->is_used = true;
            return true;
        }
    }
    return child_run("/bin/bash", command, output, SCRIPT_MAX_BYTES, err) &&
           session_keep_answer(session,
                               (Answer){ command, buffer_text(output), output->length, true }, err);
}

bool session_open(Session *session, WorkQueue *queue, ScriptScope *scope, Error *err)
{
    session->settings = settings_default();
    session->guarded.plain = &session->arena;
    *scope = (ScriptScope){
        .session = session,
        .reader = { .arena = &session->guarded, .run_command = run_back_quotes, .host = session },
        .queue = queue,
        .folder = "."
    };
    session->registry = registry_new(err);
    session->cluster = (Cluster){ session->registry, .notice = console_notice };
    if (!session->registry || !registry_serve_files(session->registry, &session->settings, err))
        return false;
    client_current()->mounts->fetch = files_fetch;
    return registry_add_builtins(session->registry, storage_builtins(), err) &&
           hosts_attach(session->registry, host_table, &session->settings, err) &&
           scope_forget_names(scope, err);
}

void session_close(Session *session)
{
    cluster_close(&session->cluster);
    warnings_free(&session->warnings);
    profile_free(&session->profile);
    arena_free(&session->arena);
    registry_free(session->registry);
}

static void release_planner(void *planner)
{
    planner_free(planner);
}

bool scope_adopt_planner(ScriptScope *scope, Planner *planner, Error *err)
{
    scope->planner = planner;
    return planner &&
           (arena_defer(&scope->session->arena, release_planner, planner) || error_no_memory(err));
}

bool scope_forget_names(ScriptScope *scope, Error *err)
{
    Session *session = scope->session;
    scope->reader.macros = NULL;
    return scope_adopt_planner(scope, planner_new(session->registry, &session->settings, err), err);
}

bool scope_add_parameters(ScriptScope *scope, const Parameters *parameters, Error *err)
{
    for (size_t i = 0; i < parameters->files.count; i++) {
        if (!script_load_parameters(&scope->reader, parameters->files.at[i], err))
            return false;
    }
    for (size_t i = 0; i < parameters->values.count; i++) {
        if (!script_set_parameter(&scope->reader, parameters->values.at[i], err))
            return false;
    }
    return true;
}

Source *scope_load(ScriptScope *scope, const char *path, Error *err)
{
    Arena *arena = &scope->session->arena;
    Source *source = script_load(arena, path, err);
    if (!source)
        return NULL;
    const char *slash = strrchr(path, '/');
    char folder[PATH_MAX];
    char resolved[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    scope->folder = arena_printf(arena, "%s", fs_canonical(folder, resolved) ? resolved : folder);
    if (!scope->folder) {
        error_no_memory(err);
        return NULL;
    }
    return source;
}

bool scope_parse(ScriptScope *scope, const Source *source, StatementList *statements, Error *err)
{
    Session *session = scope->session;
    if (scope->at_prompt && scope->depth == 0 &&
        !ARENA_PUSH(&session->arena, session->entries, session->entry_count, source, err))
        return false;
    scope->reader.import_path = settings_property(&session->settings, IMPORT_PATH_PROPERTY);
    return script_parse(&scope->reader, source, statements, err);
}

/* A statement from a macro or an IMPORT is remembered as the call that `source` has for it. */
static bool remember(Session *session, const Source *source, Span span, Error *err)
{
    while (span.source && span.source != source)
        span = span.source->entered_at;
    const Span *last =
        session->history_count ? &session->history[session->history_count - 1] : NULL;
    if (!span.source || (last && last->source == source && last->offset == span.offset))
        return true;
    return ARENA_PUSH(&session->arena, session->history, session->history_count, span, err);
}

/* Code is loaded from a local file, so one on another file system is fetched. A jar is not, until
 * a name needs it. NULL after an error. */
static const char *local_code(const ScriptScope *scope, const char *path, Error *err)
{
    Session *session = scope->session;
    const char *extension = strrchr(path, '.');
    if (!extension || (strcmp(extension, ".so") != 0 && strcmp(extension, ".py") != 0))
        return path;
    char beside[PATH_MAX];
    snprintf(beside, sizeof beside, "%s/%s", scope->folder, path);
    bool is_beside = path_root_length(scope->folder) && path[0] != '/' && !path_root_length(path) &&
                     fs_exists(beside);
    return is_beside || path_root_length(path)
               ? files_fetch(is_beside ? beside : path, &session->settings, &session->arena, err)
               : path;
}

static bool remember_plugin(ScriptScope *scope, const char *path, Error *err)
{
    Session *session = scope->session;
    const char *beside = arena_printf(&session->arena, "%s/%s", scope->folder, path);
    if (!beside)
        return error_no_memory(err);
    path = path[0] != '/' && !path_root_length(path) && fs_exists(beside) ? beside : path;
    return ARENA_PUSH(&session->arena, session->plugins.at, session->plugins.count, path, err);
}

static bool register_plugin(ScriptScope *scope, const Statement *statement, Error *err)
{
    Registry *registry = scope->session->registry;
    const char *language = statement->function ? statement->function->text : NULL;
    if (language && !hosts_know(registry, language)) {
        error_script(err, statement->function->span,
                     "functions written for \"%s\" are not supported", language);
        return error_hint(err, "The languages are python and jython. For another, STREAM the rows "
                               "through its interpreter.");
    }
    const char *path = local_code(scope, statement->text->text, err);
    if (!path)
        return error_locate(err, statement->text->span);
    /* What a rehearsal loads before a STORE has run may lack that STORE's output. */
    bool stores_wait = scope->queue->outputs_begun < scope->queue->output_count;
    HostRequest request = { .code = { .language = language,
                                      .name = path,
                                      .package = statement->alias ? statement->alias->text : NULL },
                            .script_folder = scope->folder,
                            .tentative = scope->rehearsal && !stores_wait,
                            .where = statement->text->span };
    return (language ||
            registry_load(registry, request.code.name, scope->folder, request.where, err)) &&
           hosts_register(registry, request, err) &&
           (language || scope->rehearsal || remember_plugin(scope, statement->text->text, err));
}

/* The STORE that a statement is, or that it holds as an inline relation; or NULL. */
static const Statement *find_store(const Statement *statement)
{
    const Statement *store = statement && statement->kind == STATEMENT_STORE ? statement : NULL;
    for (size_t i = 0; statement && !store && i < statement->input_count; i++)
        store = find_store(statement->inputs[i].statement);
    return store;
}

static bool is_overridden(const Session *session, const Statement *statement)
{
    bool assigns = statement->alias && statement->kind != STATEMENT_DEFINE;
    for (size_t i = 0; assigns && i < session->overridden.count; i++) {
        if (strcmp(session->overridden.at[i], statement->alias->text) == 0)
            return true;
    }
    return false;
}

static bool plan_statement(ScriptScope *scope, const Statement *statement, Error *err)
{
    Session *session = scope->session;
    WorkQueue *queue = scope->queue;
    QueuedStore output = { 0 };
    if (is_overridden(session, statement))
        return true;
    if (!planner_bind(scope->planner, statement, &output.store, err))
        return false;
    if (!output.store.plan)
        return true;
    const StoreSpec *store = output.store.plan->store;
    bool replaces = store && (session->settings.overwrite || store->folder.overwrite);
    if (replaces && !script_check_removal(find_store(statement)->text, "overwrite", err))
        return false;
    if (!ARENA_PUSH(&session->arena, queue->outputs, queue->output_count, output, err))
        return false;
    return is_assertion(&output) ||
           !property_is(&session->settings, MULTIQUERY_PROPERTY, "false") ||
           queue_run(session, queue, err);
}

static bool run_waiting_stores(Session *session, WorkQueue *queue, Error *err)
{
    if (queue->outputs_begun == queue->output_count || queue_run(session, queue, err))
        return true;
    session->cut_short = true;
    return false;
}

static bool plan_command(ScriptScope *scope, const Statement *statement, Error *err)
{
    Session *session = scope->session;
    WorkQueue *queue = scope->queue;
    QueuedCommand queued;
    if (!command_start(&queued, session, statement, err))
        return false;
    Timing timing = queued.command->timing;
    /* A path has its loader and its schema from its files, which a STORE may be about to write. */
    if (command_path(statement) && !run_waiting_stores(session, queue, err))
        return false;
    if (queued.command->prepare && !queued.command->prepare(scope, &queued, err))
        return false;
    if (command_prints_rows(&queued) && !queue_hand_over_assertions(session, queue, &queued, err))
        return false;
    if (timing != TIMING_IN_TURN && !run_waiting_stores(session, queue, err))
        return false;
    return ARENA_PUSH(&session->arena, queue->commands, queue->command_count, queued, err) &&
           (timing != TIMING_AT_ONCE || queue_run(session, queue, err));
}

static bool interpret_list(ScriptScope *scope, const Source *source, StatementList statements,
                           Error *err)
{
    size_t rehearsed = scope->queue->held ? statements.count : 0;
    for (size_t i = 0; i < statements.count && !scope->quitting; i++) {
        if (i >= rehearsed && statement_may_remove(statements.items[i])) {
            StatementList rest = { statements.items + i, statements.count - i };
            size_t covered = 0;
            if (!rehearse(scope, source, rest, &covered, err))
                return false;
            rehearsed = i + covered;
        }
        if (!interpret_statement(scope, source, statements.items[i], err)) {
            scope->session->cut_short |= i + 1 < statements.count;
            return false;
        }
    }
    return true;
}

bool interpret_statement(ScriptScope *scope, const Source *source, const Statement *statement,
                         Error *err)
{
    if (!interrupt_check(err) || (scope->rehearsal && !rehearsal_admits(scope, statement, err)))
        return false;
    if (statement->kind == STATEMENT_LATE_CALL) {
        StatementList body;
        return script_expand_late(&scope->reader, statement, &body, err) &&
               interpret_list(scope, source, body, err);
    }
    bool planned;
    if (statement->kind == STATEMENT_COMMAND)
        planned = plan_command(scope, statement, err);
    else
        planned = (statement->kind == STATEMENT_REGISTER ? register_plugin(scope, statement, err)
                                                         : plan_statement(scope, statement, err)) &&
                  remember(scope->session, source, statement->span, err);
    if (!planned)
        return err->kind != ERROR_INTERRUPTED && error_locate(err, statement->span);
    return !scope->at_prompt || queue_run(scope->session, scope->queue, err);
}

bool interpret_source(ScriptScope *scope, const Source *source, Error *err)
{
    StatementList statements;
    return scope_parse(scope, source, &statements, err) &&
           interpret_list(scope, source, statements, err);
}

/* `given` is the reader from before the script was parsed. */
static bool interpret_with_parameters(ScriptScope *scope, const Source *source,
                                      StatementList statements, const ScriptReader *given,
                                      Error *err)
{
    Session *session = scope->session;
    if (!unused_any(session, given))
        return interpret_list(scope, source, statements, err);

    /* A script that this one calls may yet use them. If a rehearsal cannot read them all, the
     * answer is known only once they have been reached. */
    size_t read = 0;
    while (read < statements.count && !statement_calls_script(statements.items[read]))
        read++;
    if (read < statements.count && !scope->queue->held &&
        !rehearse(scope, source, statements, &read, err))
        return false;
    if (read == statements.count)
        return unused_count(session, given, err) && interpret_list(scope, source, statements, err);
    return interpret_list(scope, source, statements, err) && unused_count(session, given, err);
}

bool interpret_main_script(ScriptScope *scope, const Source *source, Error *err)
{
    const ScriptReader given = scope->reader;
    StatementList statements;
    if (!scope_parse(scope, source, &statements, err))
        return false;
    if (interpret_with_parameters(scope, source, statements, &given, err))
        return true;
    if (scope->session->options.check && err->kind == ERROR_SCRIPT)
        inventory_report(scope, source, statements, err);
    return false;
}
