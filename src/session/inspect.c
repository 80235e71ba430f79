#include "session/inspect.h"

#include "optimize/explain.h"
#include "session/display/chart.h"
#include "session/files.h"
#include "session/illustrate.h"
#include "session/script_call.h"
#include "session/summarize.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    ROWS_SHOWN = 20,
    ROWS_PLOTTED = 100,
    MOST_ROWS_SHOWN = 10000,
};

#define LATEST "@"

/* `target` is NULL if making it failed. */
static bool add_target(ScriptScope *scope, QueuedCommand *queued, const Plan *target, Error *err)
{
    return target &&
           ARENA_PUSH(&scope->session->arena, queued->targets, queued->target_count, target, err);
}

/* Follows a failure to find a relation. */
static void suggest_quotes(const QueuedCommand *queued, const char *alias, Error *err)
{
    if (alias && strpbrk(alias, "./"))
        error_hint(err, "For a file, put its path in single quotes: %s '%s'", queued->command->name,
                   alias);
}

/* The command's input, or else `alias`, or else the latest relation. */
static const Plan *find_relation(ScriptScope *scope, const QueuedCommand *queued, const char *alias,
                                 Span where, Error *err)
{
    if (queued->statement->input_count && alias) {
        command_misused(queued, where, err, "%s does not expect \"%s\" here", queued->command->name,
                        alias);
        return NULL;
    }
    if (queued->statement->input_count)
        return planner_input(scope->planner, queued->statement, err);
    const Plan *relation = planner_relation(scope->planner, alias ? alias : LATEST, where, err);
    if (!relation)
        suggest_quotes(queued, alias, err);
    return relation;
}

static const char *first_word(const QueuedCommand *queued)
{
    return queued->words.count ? queued->words.at[0] : NULL;
}

static bool add_dump(ScriptScope *scope, QueuedCommand *queued, const char *alias, Span where,
                     Error *err)
{
    const Plan *relation = find_relation(scope, queued, alias, where, err);
    return relation &&
           add_target(scope, queued,
                      planner_dump(scope->planner, relation, queued->statement->span, err), err);
}

static bool describe(ScriptScope *scope, const QueuedCommand *queued, Buffer *text, Error *err)
{
    const char *name = first_word(queued);
    Span where = command_word_span(queued, 0);
    if (queued->statement->input_count) {
        const AstNode *path = command_path(queued->statement);
        const Plan *relation = find_relation(scope, queued, name, where, err);
        return relation && planner_describe_plan(scope->planner, relation, path ? path->text : NULL,
                                                 where, text, err);
    }
    if (planner_describe(scope->planner, name ? name : LATEST, where, text, err))
        return true;
    suggest_quotes(queued, name, err);
    return false;
}

bool prepare_describe(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    Buffer text = { 0 };
    if (describe(scope, queued, &text, err))
        return command_keep_text(scope, queued, &text, err);
    buffer_free(&text);
    return false;
}

bool prepare_dump(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    return add_dump(scope, queued, first_word(queued), command_word_span(queued, 0), err);
}

bool run_dump(Session *session, const QueuedCommand *queued, Error *err)
{
    Settings settings = command_settings(session, queued);
    return run_job(session, &settings, queued->targets, queued->target_count, NULL, err);
}

/* ---- SHOW and PLOT ---- */

static bool read_row_count(const QueuedCommand *queued, size_t index, size_t *rows, Error *err)
{
    char *end;
    long count = strtol(queued->words.at[index], &end, 10);
    if (*end || count < 1 || count > MOST_ROWS_SHOWN)
        return command_misused(queued, command_word_span(queued, index), err,
                               "the number of rows must be from 1 to %d, not \"%s\"",
                               MOST_ROWS_SHOWN, queued->words.at[index]);
    *rows = (size_t)count;
    return true;
}

/* Makes the command's state a TextTable, and its target the plan that fills it. */
static bool prepare_table(ScriptScope *scope, QueuedCommand *queued, size_t rows, Error *err)
{
    const Words *words = &queued->words;
    bool named = words->count == 2 || (words->count == 1 && !strchr("0123456789", *words->at[0]));
    if (words->count > named && !read_row_count(queued, named, &rows, err))
        return false;
    const Plan *relation = find_relation(scope, queued, named ? words->at[0] : NULL,
                                         command_word_span(queued, 0), err);
    if (!relation)
        return false;
    TextTable *table = ARENA_NEW(&scope->session->arena, TextTable);
    if (!table)
        return error_no_memory(err);
    table->schema = &relation->schema;
    table->most_rows = rows;
    queued->state = table;
    /* One row more tells whether there are more. */
    return add_target(scope, queued,
                      planner_collect(scope->planner, relation, (int64_t)rows + 1,
                                      table_sink(table), queued->statement->span, err),
                      err);
}

bool prepare_show(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    return prepare_table(scope, queued, ROWS_SHOWN, err);
}

bool prepare_plot(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    if (!prepare_table(scope, queued, ROWS_PLOTTED, err))
        return false;
    const Field *schema = ((const TextTable *)queued->state)->schema;
    Type last = schema->count ? schema->fields[schema->count - 1].type : TR_BYTEARRAY;
    if (type_is_number(last) || last == TR_BYTEARRAY)
        return true;
    error_script(err, command_word_span(queued, 0),
                 "PLOT needs a number in the last field, not a %s", type_name(last));
    return error_hint(err, CHART_HINT);
}

static bool fill_and_draw(Session *session, const QueuedCommand *queued, bool as_chart, Error *err)
{
    TextTable *table = queued->state;
    DisplayStyle look = console_look(client_current()->results.fd);
    Buffer out = { 0 };
    bool drawn =
        run_dump(session, queued, err) && (as_chart ? chart_print(table, look, &out, err)
                                                    : table_print(table, true, look, &out, err));
    if (!as_chart || table->seen == 0 || table->seen > table->row_count)
        table_print_count(table, look, &out);
    drawn = drawn && console_flush(&out, err);
    buffer_free(&out);
    table_free(table);
    return drawn;
}

bool run_show(Session *session, const QueuedCommand *queued, Error *err)
{
    return fill_and_draw(session, queued, false, err);
}

bool run_plot(Session *session, const QueuedCommand *queued, Error *err)
{
    return fill_and_draw(session, queued, true, err);
}

/* ---- SUMMARIZE ---- */

bool prepare_summarize(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    Span where = queued->statement->span;
    const Plan *relation =
        find_relation(scope, queued, first_word(queued), command_word_span(queued, 0), err);
    if (!relation)
        return false;
    /* Where nothing runs, the file that would bring the columns may not have been stored. */
    if (scope->queue->held && command_path(queued->statement) &&
        !schema_is_known(&relation->schema))
        return add_target(scope, queued, planner_dump(scope->planner, relation, where, err), err);
    ColumnSummary *summary = ARENA_NEW(&scope->session->arena, ColumnSummary);
    queued->state = summary;
    return summary ? add_target(scope, queued,
                                summarize_plan(summary, scope->planner, relation, where, err), err)
                   : error_no_memory(err);
}

bool run_summarize(Session *session, const QueuedCommand *queued, Error *err)
{
    ColumnSummary *summary = queued->state;
    Buffer out = { 0 };
    bool drawn = run_dump(session, queued, err) &&
                 summarize_print(summary, console_look(client_current()->results.fd), &out, err) &&
                 console_flush(&out, err);
    buffer_free(&out);
    table_free(&summary->table);
    return drawn;
}

bool command_prints_rows(const QueuedCommand *queued)
{
    const Command *command = queued->command;
    return command->run == run_dump || command->run == run_show || command->run == run_plot ||
           command->run == run_summarize;
}

/* ---- EXPLAIN and ILLUSTRATE ---- */

static bool add_queue(ScriptScope *scope, QueuedCommand *queued, const WorkQueue *queue, Error *err)
{
    for (const QueuedCommand *other = queue->commands;
         other < queue->commands + queue->command_count; other++) {
        if (other->command->run == run_dump &&
            !add_target(scope, queued, other->targets[other->target_count - 1], err))
            return false;
    }
    for (size_t i = 0; i < queue->output_count; i++) {
        if (!is_assertion(&queue->outputs[i]) &&
            !add_target(scope, queued, queue->outputs[i].store.plan, err))
            return false;
    }
    return true;
}

/* Plans the script without running any of it. */
static bool plan_script(ScriptScope *scope, QueuedCommand *queued, const ScriptCall *call,
                        Error *err)
{
    Session *session = scope->session;
    WorkQueue queue = { .held = true };
    ScriptScope inner = *scope;
    inner.queue = &queue;
    size_t history_count = session->history_count;
    bool planned = scope_forget_names(&inner, err) &&
                   script_call_interpret(&inner, queued, call, call->script, err);
    session->history_count = history_count;
    queued->property_count = session->settings.property_count;
    if (!planned || (!call->operand && !add_queue(scope, queued, &queue, err)))
        return false;
    return queued->target_count > 0 ||
           add_dump(&inner, queued, call->operand, call->operand_span, err);
}

bool prepare_plans(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    ScriptCall *call = ARENA_NEW(&scope->session->arena, ScriptCall);
    if (!call)
        return error_no_memory(err);
    queued->state = call;
    if (!script_call_parse(scope, queued, call, err))
        return false;
    if (call->script && queued->statement->input_count)
        return command_misused(queued, queued->statement->span, err,
                               "%s takes a script or an input, but not both",
                               queued->command->name);
    if (call->script)
        return plan_script(scope, queued, call, err);
    return add_dump(scope, queued, call->operand, call->operand_span, err);
}

static bool save_plans(Session *session, const ScriptCall *call, const Buffer *text, Error *err)
{
    const char *path = files_resolve(call->out, &session->settings, &session->arena, err);
    if (path && fs_is_folder(path))
        path = arena_printf(&session->arena, "%s/plan.%s", path, call->dot ? "dot" : "txt");
    return path ? files_save(path, text, err) : error_no_memory(err);
}

bool run_explain(Session *session, const QueuedCommand *queued, Error *err)
{
    const ScriptCall *call = queued->state;
    Settings settings = command_settings(session, queued);
    if (call->xml)
        console_notice("EXPLAIN has no XML form, so the plans are given as text");
    Buffer text = { 0 };
    FILE *stream = buffer_stream(&text);
    if (!stream)
        return error_no_memory(err);
    bool explained = explain_plans(queued->targets, queued->target_count, &settings,
                                   session->options.on_spark, call->dot, stream, err);
    fclose(stream);
    explained = explained &&
                (call->out ? save_plans(session, call, &text, err) : console_flush(&text, err));
    buffer_free(&text);
    return explained;
}

bool run_illustrate(Session *session, const QueuedCommand *queued, Error *err)
{
    Settings settings = command_settings(session, queued);
    Buffer out = { 0 };
    bool drawn = illustrate(queued->targets, queued->target_count, &settings,
                            console_look(client_current()->results.fd), &out, err) &&
                 console_flush(&out, err);
    buffer_free(&out);
    return drawn;
}
