#include "session/script_call.h"

#include "session/files.h"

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
static bool parse_call_option(Arena *arena, const QueuedCommand *queued, size_t *index,
                              ScriptCall *call, Error *err)
{
    const char *option = queued->words.at[*index];
    Span where = command_word_span(queued, *index);
    const char *usage = queued->command->usage;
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
        return command_misused(queued, where, err, "%s has no option \"%s\"", queued->command->name,
                               option);
    if (++*index == queued->words.count)
        return command_misused(queued, where, err, "%s needs a value", option);
    if (is_script || is_out) {
        *(is_script ? &call->script : &call->out) = queued->words.at[*index];
        return true;
    }
    Words *list = is_file ? &call->parameters.files : &call->parameters.values;
    const char *value =
        is_file ? queued->words.at[*index] : take_parameter(arena, &queued->words, index);
    return value ? ARENA_PUSH(arena, list->at, list->count, value, err) : error_no_memory(err);
}

bool script_call_parse(ScriptScope *scope, const QueuedCommand *queued, ScriptCall *call,
                       Error *err)
{
    *call = (ScriptCall){ .operand_span = queued->statement->span };
    for (size_t i = 0; i < queued->words.count; i++) {
        const char *word = queued->words.at[i];
        if (word[0] == '-') {
            if (!parse_call_option(&scope->session->arena, queued, &i, call, err))
                return false;
        } else if (call->operand) {
            return command_misused(queued, command_word_span(queued, i), err,
                                   "%s does not expect \"%s\" here", queued->command->name, word);
        } else {
            call->operand = word;
            call->operand_span = command_word_span(queued, i);
        }
    }
    return true;
}

bool script_call_interpret(ScriptScope *inner, const QueuedCommand *queued, const ScriptCall *call,
                           const char *path, Error *err)
{
    if (++inner->depth > DEEPEST_SCRIPTS) {
        error_script(err, queued->statement->span, "scripts run one another more than %d deep",
                     DEEPEST_SCRIPTS);
        return error_hint(err, "Does \"%s\" run itself?", path);
    }
    Session *session = inner->session;
    const char *local = files_resolve(path, &session->settings, &session->arena, err);
    Source *source = local ? scope_load(inner, local, err) : NULL;
    if (!source || !scope_add_parameters(inner, &call->parameters, err)) {
        if (err->kind == ERROR_USAGE)
            err->kind = ERROR_SCRIPT;
        return false;
    }
    for (size_t i = 1; i < queued->words.count; i++) {
        if (is_either(queued->words.at[i - 1], "-param", "-p"))
            script_pass_empty_part(&inner->reader, queued->statement->list.items[i]);
    }
    source->entered_at = queued->statement->span;
    source->entered = "in the script run";
    return interpret_source(inner, source, err);
}

bool prepare_run(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    ScriptCall call;
    if (!script_call_parse(scope, queued, &call, err))
        return false;
    if (!call.operand)
        return command_misused(queued, queued->statement->span, err, "run needs a script");
    ScriptScope inner = *scope;
    bool interpreted = script_call_interpret(&inner, queued, &call, call.operand, err);
    scope->reader.macros = inner.reader.macros;
    return interpreted;
}

bool prepare_exec(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    ScriptCall call;
    if (!script_call_parse(scope, queued, &call, err) ||
        !queue_run(scope->session, scope->queue, err))
        return false;
    if (!call.operand)
        return true;
    ScriptScope inner = *scope;
    inner.at_prompt = false;
    size_t history_count = scope->session->history_count;
    bool interpreted = scope_forget_names(&inner, err) &&
                       script_call_interpret(&inner, queued, &call, call.operand, err);
    scope->session->history_count = history_count;
    return interpreted;
}
