/* A script is read in two rounds. The first parses it and all that it imports, and learns the
 * macros, so that a call may come before the definition. The second replaces the calls, but
 * for those of unknown macros after a `run`, whose script is not read until its turn comes. */
#include "syntax/script.h"

#include "syntax/aliases.h"
#include "syntax/parameters.h"

#include <limits.h>
#include <stdlib.h>

typedef struct Macro {
    const Step *definition;
    const char *body; /* As written, without its braces. */
    size_t calls;
} Macro;

/* The calls that are being expanded, innermost first. */
typedef struct Call {
    const Macro *macro;
    const struct Call *outer;
    size_t depth;
} Call;

typedef struct Reading {
    ScriptReader reader;
    GuardedArena *arena;
    Error *err;
    const Source *source; /* NULL when only a late call is read. */
    size_t room_for_bytes;
    size_t room_for_tokens;
    const NameTable *new_macros; /* Defined by this text, where a second definition is a mistake. */
    const NameTable *imported;   /* By real path. */
    StepList steps;              /* The first round's result: statements and calls. */
    StatementList statements;    /* The second's. */
    bool follows_run;
} Reading;

static bool read_steps(Reading *r, ScriptReader *scope, const char *written, Span where,
                       StepList *out)
{
    Text text;
    return parameters_substitute(scope, written, where, &r->room_for_bytes, &text, r->err) &&
           parse_steps(r->arena, &text, &r->room_for_tokens, out, r->err);
}

static bool refuse_nesting(Reading *r, Span where, const char *what)
{
    return error_script(r->err, where, "%s nest deeper than the limit of %d levels", what,
                        SCRIPT_MAX_NESTING);
}

static bool check_distinct(Reading *r, const NameTable **seen, NodeList names)
{
    for (size_t i = 0; i < names.count; i++) {
        Node *name = names.items[i];
        if (names_find(*seen, name->text, name->length))
            return error_script(r->err, name->span, "the macro names \"%s\" twice", name->text);
        *seen = names_with(r->arena, *seen, name->text, name);
    }
    return true;
}

static bool define_macro(Reading *r, const Step *step)
{
    const Node *name = step->name;
    const Macro *earlier = names_find(r->new_macros, name->text, name->length);
    if (earlier) {
        Span first = earlier->definition->name->span;
        error_script(r->err, name->span, "macro \"%s\" is defined twice", name->text);
        return error_detail(r->err, "The first definition is on line %zu of %s.", span_line(first),
                            first.source->name);
    }
    if (step->body->span.length != step->body->length)
        return error_script(r->err, step->body->span, "a macro cannot be defined by a parameter");
    const NameTable *arguments = NULL;
    const NameTable *results = NULL;
    if (!check_distinct(r, &arguments, step->arguments) ||
        !check_distinct(r, &results, step->results))
        return false;

    Macro *macro = GUARDED_NEW(r->arena, Macro);
    macro->definition = step;
    macro->body = guarded_text(r->arena, step->body->text + 1, step->body->length - 2);
    r->new_macros = names_with(r->arena, r->new_macros, name->text, macro);
    r->reader.macros = names_with(r->arena, r->reader.macros, name->text, macro);
    return true;
}

/* Returns the path by which the file was found, or NULL, and leaves its real path in `real`. */
static const char *find_in_folder(Reading *r, const char *folder, size_t length, const char *path,
                                  char *real)
{
    if (length > 0)
        path = guarded_printf(r->arena, "%.*s/%s", (int)length, folder, path);
    return realpath(path, real) ? path : NULL;
}

static const char *find_import(Reading *r, const Node *path, char *real)
{
    bool absolute = path->text[0] == '/';
    const char *found = find_in_folder(r, "", 0, path->text, real);
    if (found || absolute)
        return found;
    const char *importer = path->span.source->name;
    const char *slash = strrchr(importer, '/');
    if (slash)
        found = find_in_folder(r, importer, (size_t)(slash - importer), path->text, real);
    for (const char *at = r->reader.import_path; at && *at && !found; at += strspn(at, ", ")) {
        size_t length = strcspn(at, ",");
        found = find_in_folder(r, at, length, path->text, real);
        at += length;
    }
    return found;
}

static bool collect(Reading *r, const Source *source, size_t depth);

static bool import(Reading *r, const Step *step, size_t depth)
{
    Span where = step->name->span;
    if (depth >= SCRIPT_MAX_NESTING)
        return refuse_nesting(r, where, "IMPORTs");
    char real[PATH_MAX];
    const char *path = find_import(r, step->name, real);
    if (!path) {
        error_script(r->err, where, "cannot find \"%s\" to import", step->name->text);
        return error_detail(r->err, "IMPORT looks in the working folder, beside the script, and in "
                                    "the folders of pig.import.search.path.");
    }
    if (names_find(r->imported, real, strlen(real)))
        return true;
    char *key = guarded_text(r->arena, real, strlen(real));
    r->imported = names_with(r->arena, r->imported, key, key);
    Source *source = script_load(r->arena->plain, path, r->err);
    if (!source)
        return error_locate(r->err, where);
    source->entered_at = where;
    source->entered = "in the file imported";
    return collect(r, source, depth + 1);
}

static bool is_command(const Statement *s, const char *command)
{
    return s && s->kind == STATEMENT_COMMAND && strcmp(s->command, command) == 0;
}

/* IMPORT acts before any command runs, so this one setting is heeded here. */
static void heed_import_path(Reading *r, const Statement *s)
{
    if (is_command(s, "set") && s->list.count == 2 &&
        strcmp(s->list.items[0]->text, "pig.import.search.path") == 0)
        r->reader.import_path = s->list.items[1]->text;
}

static bool collect(Reading *r, const Source *source, size_t depth)
{
    StepList steps;
    if (!read_steps(r, &r->reader, source->text, (Span){ .source = source }, &steps))
        return false;
    for (size_t i = 0; i < steps.count && !error_failed(r->err); i++) {
        Step *step = steps.items[i];
        heed_import_path(r, step->statement);
        if (step->kind == STEP_MACRO)
            define_macro(r, step);
        else if (step->kind == STEP_IMPORT)
            import(r, step, depth);
        else
            GUARDED_PUSH(r->arena, r->steps.items, r->steps.count, step);
    }
    return !error_failed(r->err);
}

/* Spells a statement as it was read, but with its private aliases renamed. */
static void print_step(Buffer *out, const Step *step)
{
    for (const Token *token = step->first; token < step->last; token++) {
        const char *end = token->text + token->length;
        if (token->node)
            buffer_add(out, token->node->text, token->node->length);
        else
            buffer_add(out, token->text, token->length);
        if (token + 1 < step->last)
            buffer_add(out, end, (size_t)(token[1].text - end));
    }
    buffer_add_text(out, ";\n");
}

static Span step_span(const Step *step)
{
    return span_join(step->first->span, step->last[-1].span);
}

static bool emit(Reading *r, const Step *step, Statement *statement)
{
    GUARDED_PUSH(r->arena, r->statements.items, r->statements.count, statement);
    r->follows_run |= is_command(statement, "run");
    if (r->reader.expanded)
        print_step(r->reader.expanded, step);
    return true;
}

static bool emit_late_call(Reading *r, Step *step)
{
    Statement late = { .kind = STATEMENT_LATE_CALL, .span = step_span(step), .call = step };
    return emit(r, step, guarded_copy(r->arena, &late, sizeof late));
}

static bool refuse_unknown_macro(Reading *r, const Node *name)
{
    Suggestion near = { .typed = name->text };
    names_offer(r->reader.macros, &near);
    error_script(r->err, name->span, "there is no macro \"%s\"", name->text);
    if (near.best)
        return error_hint(r->err, "Did you mean \"%s\"?", near.best);
    return error_hint(r->err,
                      "DEFINE or IMPORT it. A function is called inside a statement, as in "
                      "FOREACH rows GENERATE %s(...).",
                      name->text);
}

static bool check_count(Reading *r, const Node *name, const char *verb, const char *noun,
                        size_t wanted, size_t given)
{
    return wanted == given ||
           error_script(r->err, name->span, "macro \"%s\" %s %zu %s%s, but the call has %zu",
                        name->text, verb, wanted, noun, wanted == 1 ? "" : "s", given);
}

static bool check_call(Reading *r, const Step *step, const Call *call)
{
    const Node *name = step->name;
    for (const Call *outer = call->outer; outer; outer = outer->outer) {
        if (outer->macro->definition == call->macro->definition)
            return error_script(r->err, name->span, "macro \"%s\" calls itself", name->text);
    }
    if (call->depth > SCRIPT_MAX_NESTING)
        return refuse_nesting(r, name->span, "macro calls");
    const Step *wanted = call->macro->definition;
    return check_count(r, name, "takes", "argument", wanted->arguments.count,
                       step->arguments.count) &&
           check_count(r, name, "returns", "relation", wanted->results.count, step->results.count);
}

static void bind(ScriptReader *scope, AliasScope *aliases, NodeList names, NodeList values)
{
    for (size_t i = 0; i < names.count; i++) {
        Node *value = values.items[i];
        parameters_define(scope, names.items[i]->text, value->text, value->empty_part);
        aliases->callers = names_with(scope->arena, aliases->callers, value->text, value);
    }
}

/* Each call reads the body through a Source of its own, which leads an error back to the call. */
static Span enter_body(Reading *r, const Macro *macro, const Step *step)
{
    Span braces = macro->definition->body->span;
    Source *source = guarded_copy(r->arena, braces.source, sizeof *source);
    source->entered_at = step_span(step);
    source->entered = "in the macro called";
    return (Span){ source, braces.offset + 1, 0 };
}

static bool check_allowed_in_macro(Reading *r, const Step *step)
{
    if (step->kind == STEP_MACRO)
        return error_script(r->err, step->first->span, "a macro cannot define another macro");
    if (step->kind == STEP_CALL || (step->statement && step->statement->kind != STATEMENT_COMMAND))
        return true;
    error_script(r->err, step->first->span, "%.*s cannot be used inside a macro",
                 (int)step->first->length, step->first->text);
    return error_hint(r->err, "Move it out to the script.");
}

static bool check_results(Reading *r, const Macro *macro, const Step *step,
                          const AliasScope *aliases)
{
    for (size_t i = 0; i < step->results.count; i++) {
        const Node *given = step->results.items[i];
        const Node *result = macro->definition->results.items[i];
        if (names_find(aliases->assigned, given->text, given->length))
            continue;
        error_script(r->err, result->span, "macro \"%s\" never assigns its result \"%s\"",
                     step->name->text, result->text);
        return error_hint(r->err, "Write $%s = ... in its body.", result->text);
    }
    return true;
}

static bool expand(Reading *r, Step *step, const Call *outer)
{
    if (step->kind == STEP_STATEMENT)
        return emit(r, step, step->statement);
    const Macro *macro = names_find(r->reader.macros, step->name->text, step->name->length);
    if (!macro)
        return r->follows_run ? emit_late_call(r, step) : refuse_unknown_macro(r, step->name);
    Call call = { macro, outer, outer ? outer->depth + 1 : 1 };
    if (!check_call(r, step, &call))
        return false;

    /* The count goes in a new table, so that other copies of the reader keep theirs. */
    Macro *called = guarded_copy(r->arena, macro, sizeof *macro);
    r->reader.macros = names_with(r->arena, r->reader.macros, step->name->text, called);
    ScriptReader scope = r->reader;
    AliasScope aliases = {
        .arena = r->arena, .err = r->err, .macro = step->name->text, .call = called->calls++
    };
    bind(&scope, &aliases, macro->definition->arguments, step->arguments);
    bind(&scope, &aliases, macro->definition->results, step->results);
    StepList body;
    if (!read_steps(r, &scope, macro->body, enter_body(r, macro, step), &body))
        return false;
    for (size_t i = 0; i < body.count; i++) {
        if (!check_allowed_in_macro(r, body.items[i]) || !aliases_rename(&aliases, body.items[i]) ||
            !expand(r, body.items[i], &call))
            return false;
    }
    return check_results(r, macro, step, &aliases);
}

static bool read_script(void *argument)
{
    Reading *r = argument;
    if (r->source && !collect(r, r->source, 0))
        return false;
    for (size_t i = 0; i < r->steps.count; i++) {
        if (!expand(r, r->steps.items[i], NULL))
            return false;
    }
    return !(r->reader.expanded && r->reader.expanded->failed) || error_no_memory(r->err);
}

static bool read_all(ScriptReader *reader, const Source *source, StepList steps, StatementList *out,
                     Error *err)
{
    Reading r = {
        .reader = *reader,
        .arena = reader->arena,
        .err = err,
        .source = source,
        .steps = steps,
        .room_for_bytes = SCRIPT_MAX_BYTES,
        .room_for_tokens = SCRIPT_MAX_TOKENS,
    };
    if (!guarded_run(r.arena, read_script, &r, err))
        return false;
    *reader = r.reader;
    *out = r.statements;
    return true;
}

bool script_parse(ScriptReader *reader, const Source *source, StatementList *out, Error *err)
{
    return read_all(reader, source, (StepList){ 0 }, out, err);
}

bool script_expand_late(ScriptReader *reader, const Statement *call, StatementList *out, Error *err)
{
    Step *step = call->call;
    return read_all(reader, NULL, (StepList){ &step, 1 }, out, err);
}

bool script_needs_more(ScriptProgress *progress, const char *text)
{
    Lexer lexer = progress->lexer;
    lexer.at = text + progress->offset;
    while (lexer_next(&lexer).kind && !lexer.cut_short)
        *progress = (ScriptProgress){ (size_t)(lexer.at - text), lexer };
    return lexer.cut_short && progress->offset <= SCRIPT_MAX_BYTES;
}
