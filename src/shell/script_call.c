#include "shell/script_call.h"

#include "shell/files.h"

#include <strings.h>

enum {
    DEEPEST_SCRIPTS = 50 /* Scripts that run or exec one another. */
};

static bool is_either(const char *word, const char *one, const char *other)
{
    return strcasecmp(word, one) == 0 || strcasecmp(word, other) == 0;
}

/* Reads NAME=VALUE, which may have blanks around its `=`, and moves past it. */
static const char *take_parameter(Arena *arena, const Words *words, size_t *index)
{
    const char *text = words->at[*index];
    while (text && *index + 1 < words->count) {
        const char *next = words->at[*index + 1];
        bool lacks_sign = !strchr(text, '=') && next[0] == '=';
        bool lacks_value = strcmp(words->at[*index], "=") == 0;
        if (!lacks_sign && !lacks_value)
            break;
        text = arena_printf(arena, "%s%s", text, next);
        ++*index;
    }
    return text;
}

/* Reads the option at `*index`, and leaves that at its last word. */
static bool parse_call_option(Arena *arena, const Task *task, size_t *index, ScriptCall *call,
                              Error *err)
{
    const char *option = task->words.at[*index];
    Span where = task_word_span(task, *index);
    const char *usage = task->command->usage;
    bool is_parameter = is_either(option, "-param", "-p");
    bool is_file = is_either(option, "-param_file", "-m");
    bool is_xml = strcasecmp(option, "-xml") == 0;
    if ((is_either(option, "-brief", "-dot") || is_xml) && strstr(usage, "-dot")) {
        call->xml |= is_xml;
        call->dot |= strcasecmp(option, "-dot") == 0;
        return true;
    }
    bool is_script = strcasecmp(option, "-script") == 0 && strstr(usage, "-script");
    bool is_out = strcasecmp(option, "-out") == 0 && strstr(usage, "-out");
    if (!is_parameter && !is_file && !is_script && !is_out)
        return task_misused(task, where, err, "%s has no option \"%s\"", task->command->name,
                            option);
    if (++*index == task->words.count)
        return task_misused(task, where, err, "%s needs a value", option);
    if (is_script || is_out) {
        *(is_script ? &call->script : &call->out) = task->words.at[*index];
        return true;
    }
    Words *list = is_file ? &call->parameters.files : &call->parameters.values;
    const char *value =
        is_file ? task->words.at[*index] : take_parameter(arena, &task->words, index);
    return value ? ARENA_PUSH(arena, list->at, list->count, value, err) : error_no_memory(err);
}

bool script_call_parse(Scope *scope, const Task *task, ScriptCall *call, Error *err)
{
    *call = (ScriptCall){ .operand_span = task->statement->span };
    for (size_t i = 0; i < task->words.count; i++) {
        const char *word = task->words.at[i];
        if (word[0] == '-') {
            if (!parse_call_option(&scope->shell->arena, task, &i, call, err))
                return false;
        } else if (call->operand) {
            return task_misused(task, task_word_span(task, i), err,
                                "%s does not expect \"%s\" here", task->command->name, word);
        } else {
            call->operand = word;
            call->operand_span = task_word_span(task, i);
        }
    }
    return true;
}

bool script_call_interpret(Scope *inner, const Task *task, const ScriptCall *call, const char *path,
                           Error *err)
{
    if (++inner->depth > DEEPEST_SCRIPTS) {
        error_script(err, task->statement->span, "scripts run one another more than %d deep",
                     DEEPEST_SCRIPTS);
        return error_hint(err, "Does \"%s\" run itself?", path);
    }
    Shell *shell = inner->shell;
    const char *local = files_resolve(path, &shell->settings, &shell->arena, err);
    Source *source = local ? scope_load(inner, local, err) : NULL;
    if (!source || !scope_add_parameters(inner, &call->parameters, err)) {
        if (err->kind == ERROR_USAGE)
            err->kind = ERROR_SCRIPT;
        return false;
    }
    for (size_t i = 1; i < task->words.count; i++) {
        if (is_either(task->words.at[i - 1], "-param", "-p"))
            script_pass_empty_part(&inner->reader, task->statement->list.items[i]);
    }
    source->entered_at = task->statement->span;
    source->entered = "in the script run";
    return interpret_source(inner, source, err);
}

bool prepare_run(Scope *scope, Task *task, Error *err)
{
    ScriptCall call;
    if (!script_call_parse(scope, task, &call, err))
        return false;
    if (!call.operand)
        return task_misused(task, task->statement->span, err, "run needs a script");
    Scope inner = *scope;
    bool interpreted = script_call_interpret(&inner, task, &call, call.operand, err);
    scope->reader.macros = inner.reader.macros;
    return interpreted;
}

bool prepare_exec(Scope *scope, Task *task, Error *err)
{
    ScriptCall call;
    if (!script_call_parse(scope, task, &call, err) ||
        !agenda_run(scope->shell, scope->agenda, err))
        return false;
    if (!call.operand)
        return true;
    Scope inner = *scope;
    inner.at_prompt = false;
    size_t history_count = scope->shell->history_count;
    bool interpreted = scope_forget_names(&inner, err) &&
                       script_call_interpret(&inner, task, &call, call.operand, err);
    scope->shell->history_count = history_count;
    return interpreted;
}
