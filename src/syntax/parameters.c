/* Substitutes parameters before the lexer sees the text.
 *
 * One scan copies the text, passing over comments, obeying each %declare and %default as it meets
 * them, and replacing each $name. Every replacement is recorded as an Edit, so that an error in the
 * result can point at what the user wrote. */
#include "syntax/parameters.h"

#include "syntax/lexer.h"
#include "syntax/names.h"
#include "syntax/scan.h"

typedef struct Parameter {
    const char *name;
    const char *value;
    const char *empty_part; /* As in Edit. */
    bool used;
} Parameter;

typedef struct Substitution {
    ScriptReader *reader;
    Error *err;
    const char *written; /* The text that is read, */
    Span where;          /* and its place. */
    size_t *room;
    Buffer *out;
    Text text; /* Collects the edits. */
} Substitution;

/* How a range of text is copied. */
enum {
    EXPAND = 1,    /* $name is replaced. */
    IN_STRING = 2, /* Backslashes pair up, so that '\\$' keeps both. */
};

static Span span_between(const Substitution *s, const char *start, const char *end)
{
    uint32_t offset = s->where.offset + (uint32_t)(start - s->written);
    return (Span){ s->where.source, offset, (uint32_t)(end - start) };
}

static bool take_room(Substitution *s, size_t length, Span where)
{
    if (length > *s->room) {
        return error_script(
            s->err, where,
            "parameters, macros and imports expand the script past the limit of %d MiB",
            SCRIPT_MAX_BYTES >> 20);
    }
    *s->room -= length;
    return true;
}

static void emit(Substitution *s, const char *start, const char *end)
{
    buffer_add(s->out, start, (size_t)(end - start));
}

/* Records that the output since `offset` stands for the written text from `start` to `end`. */
static void record_edit(Substitution *s, size_t offset, const char *start, const char *end)
{
    Edit edit = { (uint32_t)offset, (uint32_t)(s->out->length - offset),
                  span_between(s, start, end), NULL };
    GUARDED_PUSH(s->reader->arena, s->text.edits, s->text.edit_count, edit);
}

static bool refuse_undefined(Substitution *s, const char *name, size_t length, Span where)
{
    Suggestion near = { .typed = guarded_text(s->reader->arena, name, length) };
    names_offer(s->reader->parameters, &near);
    error_script(s->err, where, "parameter \"%s\" has no value", near.typed);
    if (near.best)
        return error_hint(s->err, "Did you mean $%s?", near.best);
    return error_hint(s->err,
                      "Give it one with -p %s=VALUE or %%default, or write \\$ for a dollar sign.",
                      near.typed);
}

/* Copies up to the next dollar sign that no backslash escapes, and returns it, or `end`. */
static const char *copy_plain(Substitution *s, const char *at, const char *end, int how)
{
    const char *dollar;
    while ((dollar = memchr(at, '$', (size_t)(end - at)))) {
        const char *slashes = dollar;
        while (slashes > at && slashes[-1] == '\\')
            slashes--;
        bool escaped = how & IN_STRING ? (dollar - slashes) % 2 == 1 : slashes < dollar;
        emit(s, at, dollar - escaped);
        if (!escaped && (how & EXPAND))
            return dollar;
        if (how & EXPAND)
            record_edit(s, s->out->length, dollar - 1, dollar);
        at = dollar + 1;
        emit(s, dollar, at);
    }
    emit(s, at, end);
    return end;
}

/* As in Apache Pig, a backslash before a dollar sign is dropped from an inserted value too. */
static bool insert_value(Substitution *s, const char *dollar, const char *end, int how)
{
    bool braced = dollar[1] == '{';
    const char *name = dollar + 1 + braced;
    size_t length = (size_t)(end - braced - name);
    Parameter *parameter = names_find(s->reader->parameters, name, length);
    if (!parameter)
        return refuse_undefined(s, name, length, span_between(s, dollar, end));
    parameter->used = true;
    const char *value = parameter->value;
    if (!take_room(s, strlen(value), span_between(s, dollar, end)))
        return false;
    size_t offset = s->out->length;
    copy_plain(s, value, value + strlen(value), how & ~EXPAND);
    record_edit(s, offset, dollar, end);
    s->text.edits[s->text.edit_count - 1].empty_part = parameter->empty_part;
    return true;
}

static bool copy(Substitution *s, const char *at, const char *end, int how)
{
    const char *dollar;
    while ((dollar = copy_plain(s, at, end, how)) < end) {
        at = scan_reference(dollar);
        if (at == dollar || at > end) {
            at = dollar + 1;
            emit(s, dollar, at);
        } else if (!insert_value(s, dollar, at, how)) {
            return false;
        }
    }
    return true;
}

static const char *finish(Substitution *s, Buffer *buffer)
{
    const char *text = buffer_text(buffer);
    if (!buffer->failed)
        return text;
    error_no_memory(s->err);
    return NULL;
}

static char *command_output(Substitution *s, const char *command, Span where)
{
    static const char blanks[] = " \t\r\n";
    ScriptReader *reader = s->reader;
    if (!reader->run_command) {
        error_script(s->err, where, "a command in back quotes cannot be run here");
        return NULL;
    }
    Buffer *output = text_buffer(reader->arena);
    const char *text = NULL;
    if (reader->run_command(reader->host, command, output, s->err))
        text = finish(s, output);
    if (text && strlen(text) != output->length)
        error_script(s->err, where, "the command's output holds a NUL byte");
    if (!text || error_failed(s->err)) {
        error_locate(s->err, where);
        return NULL;
    }
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length > 0 && strchr(blanks, text[length - 1]))
        length--;
    return guarded_text(reader->arena, text, length);
}

/* Between a pair of quotes, any other such quote has a backslash before it, which is dropped. */
static bool copy_quoted(Substitution *s, const char *open, const char *close)
{
    const char *from = open + 1;
    for (const char *at = from; at < close; at++) {
        if (*at != *open)
            continue;
        if (!copy(s, from, at - 1, EXPAND))
            return false;
        from = at;
    }
    return copy(s, from, close, EXPAND);
}

static char *evaluate(Substitution *s, const char *start, const char *end, const char **empty_part)
{
    GuardedArena *arena = s->reader->arena;
    bool quoted = end > start && scan_quoted(start) == end;
    Substitution inner = *s;
    inner.out = text_buffer(arena);
    inner.text = (Text){ 0 };
    record_edit(&inner, 0, start, start);
    if (!(quoted ? copy_quoted(&inner, start, end - 1) : copy(&inner, start, end, EXPAND)))
        return NULL;
    const char *text = finish(s, inner.out);
    if (!text)
        return NULL;
    if (quoted && *start == '`')
        return command_output(s, text, span_between(s, start, end));
    inner.text.bytes = text;
    *empty_part = text_empty_part(&inner.text, text, text + inner.out->length);
    return guarded_text(arena, text, inner.out->length);
}

void parameters_define(ScriptReader *reader, const char *name, const char *value,
                       const char *empty_part)
{
    Parameter *parameter = GUARDED_NEW(reader->arena, Parameter);
    bool is_blank = !value[strspn(value, " \t")];
    *parameter =
        (Parameter){ name, value, .empty_part = is_blank && !empty_part ? name : empty_part };
    reader->parameters = names_with(reader->arena, reader->parameters, name, parameter);
}

static bool assign(Substitution *s, Assignment parts)
{
    const char *empty_part = NULL;
    char *value = evaluate(s, parts.value, parts.value_end, &empty_part);
    if (!value)
        return false;
    ScriptReader *reader = s->reader;
    const char *name =
        guarded_text(reader->arena, parts.name, (size_t)(parts.name_end - parts.name));
    parameters_define(reader, name, value, empty_part);
    return true;
}

static bool is_quote(char c)
{
    return c == '\'' || c == '"' || c == '`';
}

static bool refuse_open_quote(Substitution *s, const char *quote)
{
    return error_script(s->err, span_between(s, quote, quote + 1), "this quote is never closed");
}

static bool obey_directive(Substitution *s, const Token *token)
{
    Assignment parts = lexer_directive(token->text);
    Token word = { .text = token->text, .length = strlen("%default") };
    if (parts.value_end == parts.value && is_quote(*parts.value))
        return refuse_open_quote(s, parts.value);
    bool has_equals =
        parts.value[0] == '=' && parts.value[1] != '=' && parts.value_end > parts.value + 1;
    if (parts.name_end == parts.name || parts.value_end == parts.value || has_equals) {
        error_script(s->err, span_between(s, token->text, token->text + token->length),
                     "%.*s takes a name, a blank and a value", (int)word.length, word.text);
        return error_hint(s->err, "For example: %%default input 'sales.tsv'");
    }
    record_edit(s, s->out->length, token->text, token->text + token->length);
    if (token_is(&word, "%default") &&
        names_find(s->reader->parameters, parts.name, (size_t)(parts.name_end - parts.name)))
        return true;
    return assign(s, parts);
}

static bool substitute_token(Substitution *s, const Token *token)
{
    const char *end = token->text + token->length;
    if (token->kind == TK_DIRECTIVE)
        return obey_directive(s, token);
    if (token->kind == TK_MACRO_BODY || (token->kind == TK_UNCLOSED && token->text[0] == '{')) {
        emit(s, token->text, end);
        return true;
    }
    return copy(s, token->text, end, token->kind == TK_STRING ? EXPAND | IN_STRING : EXPAND);
}

bool parameters_substitute(ScriptReader *reader, const char *written, Span where, size_t *room,
                           Text *out, Error *err)
{
    Substitution s = { reader, err, written, where, NULL, text_buffer(reader->arena), { 0 } };
    s.room = room;
    if (!take_room(&s, strlen(written), where))
        return false;
    record_edit(&s, 0, written, written);
    Lexer lexer = { .at = written };
    Token token;
    do {
        const char *gap = lexer.at;
        token = lexer_next(&lexer);
        emit(&s, gap, token.text);
        if (!substitute_token(&s, &token))
            return false;
    } while (token.kind);
    *out = s.text;
    out->bytes = finish(&s, s.out);
    out->length = s.out->length;
    return out->bytes != NULL;
}

/* Finds "name =" at `at`. The value is left empty, and is NULL if there is no such start. */
static Assignment start_assignment(const char *at)
{
    Assignment parts = { .name = at, .name_end = scan_parameter(at) };
    const char *equals = parts.name_end + strspn(parts.name_end, " \t");
    if (parts.name_end > at && *equals == '=')
        parts.value = parts.value_end = equals + 1;
    return parts;
}

static bool read_file(void *argument)
{
    Substitution *s = argument;
    for (const char *at = s->written; *(at += strspn(at, " \t\r\n"));) {
        const char *line_end = at + strcspn(at, "\r\n");
        if (*at == '#') {
            at = line_end;
            continue;
        }
        Assignment parts = start_assignment(at);
        if (!parts.value) {
            return error_script(s->err, span_between(s, at, line_end),
                                "a line of a parameter file must read NAME = VALUE");
        }
        parts.value += strspn(parts.value, " \t");
        at = is_quote(*parts.value) ? scan_quoted(parts.value) : scan_file_value(parts.value);
        parts.value_end = at;
        if (at == parts.value && is_quote(*at))
            return refuse_open_quote(s, at);
        if (!assign(s, parts))
            return false;
    }
    return true;
}

static bool read_argument(void *argument)
{
    Substitution *s = argument;
    Assignment parts = start_assignment(s->written + strspn(s->written, " \t"));
    if (!parts.value) {
        error_set(s->err, ERROR_USAGE, NOWHERE, "parameter \"%s\" is not of the form NAME=VALUE",
                  s->written);
        return error_hint(s->err, "A name starts with a letter, and holds letters, digits and _.");
    }
    parts.value_end += strlen(parts.value);
    if (*parts.name_end != '=') /* Blanks pad the sign in "a = b", but are the value in "a= ". */
        parts.value += strspn(parts.value, " \t");
    return assign(s, parts);
}

static bool read_parameters(ScriptReader *reader, const Source *source, bool (*read)(void *),
                            Error *err)
{
    if (!source)
        return false;
    ScriptReader changed = *reader;
    size_t room = SCRIPT_MAX_BYTES;
    Substitution s = { &changed, err, source->text, { .source = source }, &room, NULL, { 0 } };
    if (!guarded_run(reader->arena, read, &s, err))
        return false;
    *reader = changed;
    return true;
}

bool script_load_parameters(ScriptReader *reader, const char *path, Error *err)
{
    return read_parameters(reader, script_load(reader->arena->plain, path, err), read_file, err);
}

bool script_set_parameter(ScriptReader *reader, const char *name_equals_value, Error *err)
{
    const Source *source = script_source(reader->arena->plain, "-param", name_equals_value,
                                         strlen(name_equals_value), err);
    return read_parameters(reader, source, read_argument, err);
}

static Parameter *find_assigned(const ScriptReader *reader, const char *name_equals_value)
{
    Assignment parts = start_assignment(name_equals_value + strspn(name_equals_value, " \t"));
    return names_find(reader->parameters, parts.name, (size_t)(parts.name_end - parts.name));
}

void script_pass_empty_part(ScriptReader *reader, const AstNode *name_equals_value)
{
    Parameter *parameter = find_assigned(reader, name_equals_value->text);
    if (parameter && name_equals_value->empty_part)
        parameter->empty_part = name_equals_value->empty_part;
}

const char *script_unused_parameter(const ScriptReader *reader, const char *name_equals_value)
{
    const Parameter *parameter = find_assigned(reader, name_equals_value);
    return parameter && !parameter->used ? parameter->name : NULL;
}

bool script_check_removal(const AstNode *path, const char *verb, Error *err)
{
    if (!path->empty_part)
        return true;
    error_script(err, path->span, "refusing to %s \"%s\": parameter \"%s\" is empty", verb,
                 path->text, path->empty_part);
    error_detail(err, "It stands for a whole part of the path, which now names another place.");
    return error_hint(err, "Give it a value, or write the path without it.");
}
