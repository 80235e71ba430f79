#include "session/rehearsal.h"

#include "fs/paths.h"
#include "session/file_commands.h"

#include <unistd.h>

struct Rehearsal {
    WorkQueue queue;
    bool removed;       /* It has passed a removal. */
    bool files_unknown; /* It has passed a command after which any path may hold anything. */
    bool unsure;        /* If the present statement fails, that proves no mistake. */
};

/* ---- Kinds of statement ---- */

bool statement_calls_script(const Statement *statement)
{
    if (statement_is_command(statement, "run") || statement_is_command(statement, "exec"))
        return statement->list.count > 0;
    return (statement_is_command(statement, "explain") ||
            statement_is_command(statement, "illustrate")) &&
           strcasestr(statement->text->text, "-script");
}

bool statement_may_remove(const Statement *statement)
{
    return statement_calls_script(statement) || file_command_removes(statement);
}

/* Whether an AS leaves no type for a stored schema to fill in. */
static bool is_fully_typed(const AstNode *type)
{
    if (type->kind == AST_SIMPLE_TYPE)
        return strcmp(type->text, "bytearray") != 0;
    for (size_t i = 0; i < type->count; i++) {
        if (!is_fully_typed(type->items[i]))
            return false;
    }
    return type->count > 0;
}

/* ---- What the skipped work may change ---- */

typedef struct Review {
    Rehearsal *rehearsal;
    Session *session;
    const Statement *statement;
} Review;

/* Whether it leaves a stored schema, or takes the place of one. */
static bool changes_schema(const StoreSpec *store, GuardedArena *arena)
{
    return store->folder.schema_delimiter ||
           fs_exists(guarded_printf(arena, "%s/.pig_schema", store->path));
}

/* With `schema_only`, a STORE counts only if it changes a stored schema. */
static bool may_be_written(const Review *review, const char *location, bool schema_only)
{
    const WorkQueue *queue = &review->rehearsal->queue;
    Session *session = review->session;
    Paths paths;
    if (review->rehearsal->files_unknown)
        return true;
    /* The statement itself explains a path that makes no sense. */
    if (!paths_resolve(&paths, location, &session->settings, &session->guarded, &(Error){ 0 }))
        return false;
    for (size_t i = queue->outputs_begun; i < queue->output_count; i++) {
        const StoreSpec *store = queue->outputs[i].store.plan->store;
        if (store && store->path && paths_may_reach(&paths, store->path) &&
            (!schema_only || changes_schema(store, &session->guarded)))
            return true;
    }
    return false;
}

/* Whether the LOAD's fields are sure not to depend on the rows in its files. */
static bool ignores_rows(const Session *session, const Statement *load)
{
    LoadFunction found = { 0 };
    Error *ignored = &(Error){ 0 };
    if (load->bare_path)
        return false;
    if (!load->function && (settings_property(&session->settings, "pig.default.load.func") ||
                            !registry_source_for(session->registry, load->text->text, false,
                                                 NOWHERE, &found, ignored)))
        return false;
    const char *name = load->function ? load->function->text : "PigStorage";
    return (found.source || registry_source(session->registry, name, NOWHERE, &found, ignored)) &&
           (source_of(found).flags & TR_STORED_SCHEMA);
}

static bool loads_are_settled(const Review *review, const Statement *statement)
{
    for (size_t i = 0; i < statement->input_count; i++) {
        const Statement *inner = statement->inputs[i].statement;
        if (inner && !loads_are_settled(review, inner))
            return false;
    }
    if (statement->kind != STATEMENT_LOAD)
        return true;
    if (!may_be_written(review, statement->text->text, ignores_rows(review->session, statement)))
        return true;
    review->rehearsal->unsure = true;
    return statement->schema && is_fully_typed(statement->schema);
}

static bool is_settled(void *argument)
{
    const Review *review = argument;
    const Statement *statement = review->statement;
    Rehearsal *rehearsal = review->rehearsal;
    if (statement->kind == STATEMENT_REGISTER) {
        /* Code that a host loads may read any output meanwhile. */
        rehearsal->unsure = rehearsal->queue.outputs_begun < rehearsal->queue.output_count;
        return !may_be_written(review, statement->text->text, false);
    }
    if (!statement_calls_script(statement))
        return loads_are_settled(review, statement);
    for (size_t i = 0; i < statement->list.count; i++) {
        const char *word = statement->list.items[i]->text;
        if (word[0] != '-' && !strchr(word, '=') && may_be_written(review, word, false))
            return false;
    }
    return true;
}

bool rehearsal_admits(ScriptScope *scope, const Statement *statement, Error *err)
{
    Rehearsal *rehearsal = scope->rehearsal;
    Review review = { rehearsal, scope->session, statement };
    rehearsal->unsure = false;
    if (!guarded_run(&scope->session->guarded, is_settled, &review, err)) {
        rehearsal->unsure = !error_failed(err);
        return error_run(err, "the rehearsal stops here");
    }
    rehearsal->removed |= file_command_removes(statement);
    rehearsal->files_unknown |= statement_is_command(statement, "sh") ||
                                statement_is_command(statement, "cd") ||
                                file_command_copies(statement);
    return true;
}

static bool stop_at_back_quotes(void *host, const char *command, Buffer *output, Error *err)
{
    (void)output;
    ((Rehearsal *)host)->unsure = true;
    return error_run(err, "a rehearsal does not run `%s`", command);
}

/* ---- Rehearsing ---- */

static bool interpret_all(ScriptScope *scope, const Source *source, StatementList statements,
                          size_t *covered, Error *err)
{
    for (size_t i = 0; i < statements.count && !scope->quitting; i++) {
        /* Once a command has really run, its files are known, and a new rehearsal gets further. */
        if (!scope->rehearsal->files_unknown)
            *covered = i;
        if (!interpret_statement(scope, source, statements.items[i], err))
            return false;
    }
    *covered = statements.count;
    return true;
}

bool rehearse(ScriptScope *scope, const Source *source, StatementList statements, size_t *covered,
              Error *err)
{
    Session *session = scope->session;
    const Session before = *session;
    ArenaMark arena_before = arena_mark(&session->arena);
    RegistryMark registry_before = registry_mark(session->registry);

    Rehearsal rehearsal = { .queue = *scope->queue };
    rehearsal.queue.held = true;
    ScriptScope copy = *scope;
    copy.rehearsal = &rehearsal;
    copy.queue = &rehearsal.queue;
    copy.reader.run_command = stop_at_back_quotes;
    copy.reader.host = &rehearsal;
    if (!scope_adopt_planner(&copy, planner_copy(scope->planner, err), err))
        return false;

    Error found = { 0 };
    bool sound = interpret_all(&copy, source, statements, covered, &found);
    session->settings = before.settings;
    session->history = before.history;
    session->history_count = before.history_count;
    session->cut_short = before.cut_short;
    if (!sound && rehearsal.removed && !rehearsal.unsure) {
        /* The error points into the arena. The commands are kept for what DESCRIBE has to say. */
        *err = found;
        scope->queue->commands = rehearsal.queue.commands;
        scope->queue->command_count = rehearsal.queue.command_count;
        return false;
    }
    arena_rewind(&session->arena, arena_before);
    registry_rewind(session->registry, registry_before);
    return true;
}
