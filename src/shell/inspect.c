#include "shell/inspect.h"

#include "shell/chart.h"
#include "shell/files.h"
#include "shell/illustrate.h"
#include "shell/script_call.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    ROWS_SHOWN = 20,
    ROWS_PLOTTED = 100,
    MOST_ROWS_SHOWN = 10000,
};

#define LATEST "@"

/* `target` is NULL if making it failed. */
static bool add_target(Scope *scope, Task *task, const Plan *target, Error *err)
{
    return target &&
           ARENA_PUSH(&scope->shell->arena, task->targets, task->target_count, target, err);
}

static bool add_dump(Scope *scope, Task *task, const char *alias, Span where, Error *err)
{
    const Plan *relation = planner_relation(scope->planner, alias ? alias : LATEST, where, err);
    return relation &&
           add_target(scope, task,
                      planner_dump(scope->planner, relation, task->statement->span, err), err);
}

bool prepare_describe(Scope *scope, Task *task, Error *err)
{
    Buffer text = { 0 };
    const char *name = task->words.count ? task->words.at[0] : LATEST;
    if (planner_describe(scope->planner, name, task_word_span(task, 0), &text, err))
        return task_keep_text(scope, task, &text, err);
    buffer_free(&text);
    return false;
}

bool prepare_dump(Scope *scope, Task *task, Error *err)
{
    const char *alias = task->words.count ? task->words.at[0] : NULL;
    return add_dump(scope, task, alias, task_word_span(task, 0), err);
}

bool run_dump(Shell *shell, const Task *task, Error *err)
{
    Settings settings = task_settings(shell, task);
    return run_job(shell, &settings, task->targets, task->target_count, NULL, err);
}

/* ---- SHOW and PLOT ---- */

static bool read_row_count(const Task *task, size_t index, size_t *rows, Error *err)
{
    char *end;
    long count = strtol(task->words.at[index], &end, 10);
    if (*end || count < 1 || count > MOST_ROWS_SHOWN)
        return task_misused(task, task_word_span(task, index), err,
                            "the number of rows must be from 1 to %d, not \"%s\"", MOST_ROWS_SHOWN,
                            task->words.at[index]);
    *rows = (size_t)count;
    return true;
}

/* Makes the task's state a Table, and its target the plan that fills it. */
static bool prepare_table(Scope *scope, Task *task, size_t rows, Error *err)
{
    const Words *words = &task->words;
    bool named = words->count == 2 || (words->count == 1 && !strchr("0123456789", *words->at[0]));
    if (words->count > named && !read_row_count(task, named, &rows, err))
        return false;
    const Plan *relation = planner_relation(scope->planner, named ? words->at[0] : LATEST,
                                            task_word_span(task, 0), err);
    if (!relation)
        return false;
    Table *table = ARENA_NEW(&scope->shell->arena, Table);
    if (!table)
        return error_no_memory(err);
    table->schema = &relation->schema;
    table->most_rows = rows;
    task->state = table;
    /* One row more tells whether there are more. */
    return add_target(scope, task,
                      planner_collect(scope->planner, relation, (int64_t)rows + 1,
                                      table_sink(table), task->statement->span, err),
                      err);
}

bool prepare_show(Scope *scope, Task *task, Error *err)
{
    return prepare_table(scope, task, ROWS_SHOWN, err);
}

bool prepare_plot(Scope *scope, Task *task, Error *err)
{
    if (!prepare_table(scope, task, ROWS_PLOTTED, err))
        return false;
    const Field *schema = ((const Table *)task->state)->schema;
    Type last = schema->count ? schema->fields[schema->count - 1].type : TR_BYTEARRAY;
    if (type_is_number(last) || last == TR_BYTEARRAY)
        return true;
    error_script(err, task_word_span(task, 0), "PLOT needs a number in the last field, not a %s",
                 type_name(last));
    return error_hint(err, CHART_HINT);
}

static bool fill_and_draw(Shell *shell, const Task *task, bool as_chart, Error *err)
{
    Table *table = task->state;
    Look look = console_look(STDOUT_FILENO);
    Buffer out = { 0 };
    bool drawn =
        run_dump(shell, task, err) && (as_chart ? chart_print(table, look, &out, err)
                                                : table_print(table, true, look, &out, err));
    if (!as_chart || table->seen == 0 || table->seen > table->row_count)
        table_print_count(table, look, &out);
    drawn = drawn && console_flush(&out, err);
    buffer_free(&out);
    table_free(table);
    return drawn;
}

bool run_show(Shell *shell, const Task *task, Error *err)
{
    return fill_and_draw(shell, task, false, err);
}

bool run_plot(Shell *shell, const Task *task, Error *err)
{
    return fill_and_draw(shell, task, true, err);
}

bool task_prints_rows(const Task *task)
{
    const Command *command = task->command;
    return command->run == run_dump || command->run == run_show || command->run == run_plot;
}

/* ---- EXPLAIN and ILLUSTRATE ---- */

static bool add_agenda(Scope *scope, Task *task, const Agenda *agenda, Error *err)
{
    for (const Task *other = agenda->tasks; other < agenda->tasks + agenda->task_count; other++) {
        if (other->command->run == run_dump &&
            !add_target(scope, task, other->targets[other->target_count - 1], err))
            return false;
    }
    for (size_t i = 0; i < agenda->output_count; i++) {
        if (!is_assertion(&agenda->outputs[i]) &&
            !add_target(scope, task, agenda->outputs[i].store.plan, err))
            return false;
    }
    return true;
}

/* Plans the script without running any of it. */
static bool plan_script(Scope *scope, Task *task, const ScriptCall *call, Error *err)
{
    Shell *shell = scope->shell;
    Agenda agenda = { .held = true };
    Scope inner = *scope;
    inner.agenda = &agenda;
    size_t history_count = shell->history_count;
    bool planned = scope_forget_names(&inner, err) &&
                   script_call_interpret(&inner, task, call, call->script, err);
    shell->history_count = history_count;
    task->property_count = shell->settings.property_count;
    if (!planned || (!call->operand && !add_agenda(scope, task, &agenda, err)))
        return false;
    return task->target_count > 0 || add_dump(&inner, task, call->operand, call->operand_span, err);
}

bool prepare_plans(Scope *scope, Task *task, Error *err)
{
    ScriptCall *call = ARENA_NEW(&scope->shell->arena, ScriptCall);
    if (!call)
        return error_no_memory(err);
    task->state = call;
    if (!script_call_parse(scope, task, call, err))
        return false;
    if (call->script)
        return plan_script(scope, task, call, err);
    return add_dump(scope, task, call->operand, call->operand_span, err);
}

static bool save_plans(Shell *shell, const ScriptCall *call, const Buffer *text, Error *err)
{
    const char *path = files_resolve(call->out, &shell->settings, &shell->arena, err);
    if (path && files_is_folder(path))
        path = arena_printf(&shell->arena, "%s/plan.%s", path, call->dot ? "dot" : "txt");
    return path ? files_save(path, text, err) : error_no_memory(err);
}

bool run_explain(Shell *shell, const Task *task, Error *err)
{
    const ScriptCall *call = task->state;
    Settings settings = task_settings(shell, task);
    Job job = { .settings = &settings,
                .targets = task->targets,
                .target_count = task->target_count };
    if (call->xml)
        console_notice("EXPLAIN has no XML form, so the plans are given as text");
    Buffer text = { 0 };
    FILE *stream = buffer_stream(&text);
    if (!stream)
        return error_no_memory(err);
    bool explained = job_explain(&job, stream, call->dot, err);
    fclose(stream);
    explained =
        explained && (call->out ? save_plans(shell, call, &text, err) : console_flush(&text, err));
    buffer_free(&text);
    return explained;
}

bool run_illustrate(Shell *shell, const Task *task, Error *err)
{
    Settings settings = task_settings(shell, task);
    Buffer out = { 0 };
    bool drawn = illustrate(task->targets, task->target_count, &settings,
                            console_look(STDOUT_FILENO), &out, err) &&
                 console_flush(&out, err);
    buffer_free(&out);
    return drawn;
}
