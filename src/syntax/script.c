/* A script is read in two passes. The first parses it and all that it imports, and collects the
 * macros, so a call may come before its definition. The second expands the calls. A call of an
 * unknown macro after a `run` is left for later, since that script may define it. */
#include "syntax/script.h"

#include "base/zip.h"
#include "fs/glob.h"
#include "syntax/aliases.h"
#include "syntax/parameters.h"

#include <limits.h>

typedef struct Macro {
    const Element *definition;
    const char *body; /* As written, without its braces. */
    size_t calls;
} Macro;

/* The calls that are being expanded, innermost first. */
typedef struct MacroCall {
    const Macro *macro;
    const struct MacroCall *outer;
    size_t depth;
} MacroCall;

typedef struct RegisteredJar {
    const AstNode *pattern;
    const struct RegisteredJar *earlier;
} RegisteredJar;

typedef struct ScriptExpansion {
    ScriptReader reader;
    GuardedArena *arena;
    Error *err;
    const Source *source; /* NULL when only a late call is read. */
    size_t room_for_bytes;
    size_t room_for_tokens;
    const NameTable *new_macros; /* Defined by this text, where a second definition is a mistake. */
    const NameTable *imported;   /* By real path. */
    ElementList elements;        /* The first pass's result: statements and calls. */
    StatementList statements;    /* The second's. */
    bool follows_run;
} ScriptExpansion;

static bool read_elements(ScriptExpansion *r, ScriptReader *scope, const char *written, Span where,
                          ElementList *out)
{
    Text text;
    return parameters_substitute(scope, written, where, &r->room_for_bytes, &text, r->err) &&
           parse_elements(r->arena, &text, &r->room_for_tokens, out, r->err);
}

static bool refuse_nesting(ScriptExpansion *r, Span where, const char *what)
{
    return error_script(r->err, where, "%s nest deeper than the limit of %d levels", what,
                        SCRIPT_MAX_NESTING);
}

static bool check_distinct(ScriptExpansion *r, const NameTable **seen, AstList names)
{
    for (size_t i = 0; i < names.count; i++) {
        AstNode *name = names.items[i];
        if (names_find(*seen, name->text, name->length))
            return error_script(r->err, name->span, "the macro names \"%s\" twice", name->text);
        *seen = names_with(r->arena, *seen, name->text, name);
    }
    return true;
}

static bool define_macro(ScriptExpansion *r, const Element *element)
{
    const AstNode *name = element->name;
    const Macro *earlier = names_find(r->new_macros, name->text, name->length);
    if (earlier) {
        Span first = earlier->definition->name->span;
        error_script(r->err, name->span, "macro \"%s\" is defined twice", name->text);
        return error_detail(r->err, "The first definition is on line %zu of %s.", span_line(first),
                            first.source->name);
    }
    if (element->body->span.length != element->body->length)
        return error_script(r->err, element->body->span,
                            "a macro cannot be defined by a parameter");
    const NameTable *arguments = NULL;
    const NameTable *results = NULL;
    if (!check_distinct(r, &arguments, element->arguments) ||
        !check_distinct(r, &results, element->results))
        return false;

    Macro *macro = GUARDED_NEW(r->arena, Macro);
    macro->definition = element;
    macro->body = guarded_text(r->arena, element->body->text + 1, element->body->length - 2);
    r->new_macros = names_with(r->arena, r->new_macros, name->text, macro);
    r->reader.macros = names_with(r->arena, r->reader.macros, name->text, macro);
    return true;
}

/* Returns the path by which the file was found, or NULL, and leaves its real path in `real`. */
static const char *find_in_folder(ScriptExpansion *r, const char *folder, size_t length,
                                  const char *path, char *real)
{
    if (length > 0)
        path = guarded_printf(r->arena, "%.*s/%s", (int)length, folder, path);
    return fs_exists(path) && fs_canonical(path, real) ? path : NULL;
}

static const char *find_import(ScriptExpansion *r, const AstNode *path, char *real)
{
    bool absolute = path->text[0] == '/' || path_root_length(path->text);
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

/* NULL if the jar lacks the member, and after an error. */
static Source *read_member(ScriptExpansion *r, const char *jar, const char *member)
{
    const char *name = guarded_printf(r->arena, "%s!/%s", jar, member);
    char room[PATH_MAX];
    jar = client_path(jar, room);
    Buffer directory = { 0 };
    Buffer text = { 0 };
    Source *source = NULL;
    const char *record = zip_read_directory(jar, &directory) ? zip_find(&directory, member) : NULL;
    if (record && zip_extract(jar, record, SCRIPT_MAX_BYTES, &text))
        source = script_source(r->arena->plain, name, text.bytes, text.length, r->err);
    else if (record)
        error_system(r->err, "cannot read \"%s\"", name);
    buffer_free(&directory);
    buffer_free(&text);
    return source;
}

/* As for REGISTER, a jar lies in the working folder or beside its script. */
static Source *find_in_jars(ScriptExpansion *r, const char *member)
{
    Source *source = NULL;
    for (const RegisteredJar *jar = r->reader.jars; jar && !source; jar = jar->earlier) {
        const char *pattern = jar->pattern->text;
        const char *script = jar->pattern->span.source->name;
        int folder = (int)(path_base_name(script) - script);
        FileEntries matches = { 0 };
        if (!glob_match(pattern, 0, &matches, r->arena->plain) || !matches.count)
            glob_match(guarded_printf(r->arena, "%.*s%s", folder, script, pattern), (size_t)folder,
                       &matches, r->arena->plain);
        for (size_t i = 0; i < matches.count && !source; i++)
            source = read_member(r, matches.at[i].path, member);
    }
    return source;
}

static bool collect(ScriptExpansion *r, const Source *source, size_t depth);

static bool import(ScriptExpansion *r, const Element *element, size_t depth)
{
    Span where = element->name->span;
    if (depth >= SCRIPT_MAX_NESTING)
        return refuse_nesting(r, where, "IMPORTs");
    char real[PATH_MAX];
    const char *path = find_import(r, element->name, real);
    Source *source = path ? NULL : find_in_jars(r, element->name->text);
    if (source)
        snprintf(real, sizeof real, "%s", source->name);
    if (!path && !source) {
        error_script(r->err, where, "cannot find \"%s\" to import", element->name->text);
        return error_detail(r->err, "IMPORT looks in the working folder, beside the script, in the "
                                    "folders of pig.import.search.path, and in registered jars.");
    }
    if (names_find(r->imported, real, strlen(real)))
        return true;
    char *key = guarded_text(r->arena, real, strlen(real));
    r->imported = names_with(r->arena, r->imported, key, key);
    if (!source && !(source = script_load(r->arena->plain, path, r->err)))
        return error_locate(r->err, where);
    source->entered_at = where;
    source->entered = "in the file imported";
    return collect(r, source, depth + 1);
}

/* IMPORT is resolved before any command runs, so what tells it where to look is applied here. */
static void heed_import_path(ScriptExpansion *r, const Statement *s)
{
    if (statement_is_command(s, "set") && s->list.count == 2 &&
        strcmp(s->list.items[0]->text, "pig.import.search.path") == 0)
        r->reader.import_path = s->list.items[1]->text;
    if (s && s->kind == STATEMENT_REGISTER && !s->function && !path_root_length(s->text->text)) {
        RegisteredJar jar = { s->text, r->reader.jars };
        r->reader.jars = guarded_copy(r->arena, &jar, sizeof jar);
    }
}

static bool collect(ScriptExpansion *r, const Source *source, size_t depth)
{
    ElementList elements;
    if (!read_elements(r, &r->reader, source->text, (Span){ .source = source }, &elements))
        return false;
    for (size_t i = 0; i < elements.count && !error_failed(r->err); i++) {
        Element *element = elements.items[i];
        heed_import_path(r, element->statement);
        if (element->kind == ELEMENT_MACRO)
            define_macro(r, element);
        else if (element->kind == ELEMENT_IMPORT)
            import(r, element, depth);
        else
            GUARDED_PUSH(r->arena, r->elements.items, r->elements.count, element);
    }
    return !error_failed(r->err);
}

/* Spells a statement as it was read, but with its private aliases renamed. */
static void print_element(Buffer *out, const Element *element)
{
    for (const Token *token = element->first; token < element->last; token++) {
        const char *end = token->text + token->length;
        if (token->node)
            buffer_add(out, token->node->text, token->node->length);
        else
            buffer_add(out, token->text, token->length);
        if (token + 1 < element->last)
            buffer_add(out, end, (size_t)(token[1].text - end));
    }
    buffer_add_text(out, ";\n");
}

static Span element_span(const Element *element)
{
    return span_join(element->first->span, element->last[-1].span);
}

static bool emit(ScriptExpansion *r, const Element *element, Statement *statement)
{
    GUARDED_PUSH(r->arena, r->statements.items, r->statements.count, statement);
    r->follows_run |= statement_is_command(statement, "run");
    if (r->reader.expanded)
        print_element(r->reader.expanded, element);
    return true;
}

static bool emit_late_call(ScriptExpansion *r, Element *element)
{
    Statement late = { .kind = STATEMENT_LATE_CALL,
                       .span = element_span(element),
                       .call = element };
    return emit(r, element, guarded_copy(r->arena, &late, sizeof late));
}

static bool refuse_unknown_macro(ScriptExpansion *r, const AstNode *name)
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

static bool check_count(ScriptExpansion *r, const AstNode *name, const char *verb, const char *noun,
                        size_t wanted, size_t given)
{
    return wanted == given ||
           error_script(r->err, name->span, "macro \"%s\" %s %zu %s%s, but the call has %zu",
                        name->text, verb, wanted, noun, wanted == 1 ? "" : "s", given);
}

static bool check_call(ScriptExpansion *r, const Element *element, const MacroCall *call)
{
    const AstNode *name = element->name;
    for (const MacroCall *outer = call->outer; outer; outer = outer->outer) {
        if (outer->macro->definition == call->macro->definition)
            return error_script(r->err, name->span, "macro \"%s\" calls itself", name->text);
    }
    if (call->depth > SCRIPT_MAX_NESTING)
        return refuse_nesting(r, name->span, "macro calls");
    const Element *wanted = call->macro->definition;
    return check_count(r, name, "takes", "argument", wanted->arguments.count,
                       element->arguments.count) &&
           check_count(r, name, "returns", "relation", wanted->results.count,
                       element->results.count);
}

static void bind(ScriptReader *scope, AliasScope *aliases, AstList names, AstList values)
{
    for (size_t i = 0; i < names.count; i++) {
        AstNode *value = values.items[i];
        parameters_define(scope, names.items[i]->text, value->text, value->empty_part);
        aliases->callers = names_with(scope->arena, aliases->callers, value->text, value);
    }
}

/* Each call gets its own Source for the body, so an error inside it can name the call. */
static Span enter_body(ScriptExpansion *r, const Macro *macro, const Element *element)
{
    Span braces = macro->definition->body->span;
    Source *source = guarded_copy(r->arena, braces.source, sizeof *source);
    source->entered_at = element_span(element);
    source->entered = "in the macro called";
    return (Span){ source, braces.offset + 1, 0 };
}

static bool check_allowed_in_macro(ScriptExpansion *r, const Element *element)
{
    if (element->kind == ELEMENT_MACRO)
        return error_script(r->err, element->first->span, "a macro cannot define another macro");
    if (element->kind == ELEMENT_CALL || element->first->in_query ||
        (element->statement && element->statement->kind != STATEMENT_COMMAND))
        return true;
    error_script(r->err, element->first->span, "%.*s cannot be used inside a macro",
                 (int)element->first->length, element->first->text);
    return error_hint(r->err, "Move it out to the script.");
}

static bool check_results(ScriptExpansion *r, const Macro *macro, const Element *element,
                          const AliasScope *aliases)
{
    for (size_t i = 0; i < element->results.count; i++) {
        const AstNode *given = element->results.items[i];
        const AstNode *result = macro->definition->results.items[i];
        if (names_find(aliases->assigned, given->text, given->length))
            continue;
        error_script(r->err, result->span, "macro \"%s\" never assigns its result \"%s\"",
                     element->name->text, result->text);
        return error_hint(r->err, "Write $%s = ... in its body.", result->text);
    }
    return true;
}

static bool expand(ScriptExpansion *r, Element *element, const MacroCall *outer)
{
    if (element->kind == ELEMENT_STATEMENT)
        return emit(r, element, element->statement);
    const Macro *macro = names_find(r->reader.macros, element->name->text, element->name->length);
    if (!macro)
        return r->follows_run ? emit_late_call(r, element) : refuse_unknown_macro(r, element->name);
    MacroCall call = { macro, outer, outer ? outer->depth + 1 : 1 };
    if (!check_call(r, element, &call))
        return false;

    /* The count goes in a new table, so that other copies of the reader keep theirs. */
    Macro *called = guarded_copy(r->arena, macro, sizeof *macro);
    r->reader.macros = names_with(r->arena, r->reader.macros, element->name->text, called);
    ScriptReader scope = r->reader;
    AliasScope aliases = {
        .arena = r->arena, .err = r->err, .macro = element->name->text, .call = called->calls++
    };
    bind(&scope, &aliases, macro->definition->arguments, element->arguments);
    bind(&scope, &aliases, macro->definition->results, element->results);
    ElementList body;
    if (!read_elements(r, &scope, macro->body, enter_body(r, macro, element), &body))
        return false;
    for (size_t i = 0; i < body.count; i++) {
        if (!check_allowed_in_macro(r, body.items[i]) || !aliases_rename(&aliases, body.items[i]) ||
            !expand(r, body.items[i], &call))
            return false;
    }
    return check_results(r, macro, element, &aliases);
}

static bool read_script(void *argument)
{
    ScriptExpansion *r = argument;
    if (r->source && !collect(r, r->source, 0))
        return false;
    for (size_t i = 0; i < r->elements.count; i++) {
        if (!expand(r, r->elements.items[i], NULL))
            return false;
    }
    return !(r->reader.expanded && r->reader.expanded->failed) || error_no_memory(r->err);
}

static bool read_all(ScriptReader *reader, const Source *source, ElementList elements,
                     StatementList *out, Error *err)
{
    ScriptExpansion r = {
        .reader = *reader,
        .arena = reader->arena,
        .err = err,
        .source = source,
        .elements = elements,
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
    return read_all(reader, source, (ElementList){ 0 }, out, err);
}

bool script_expand_late(ScriptReader *reader, const Statement *call, StatementList *out, Error *err)
{
    Element *element = call->call;
    return read_all(reader, NULL, (ElementList){ &element, 1 }, out, err);
}

bool script_needs_more(ScriptProgress *progress, const char *text)
{
    Lexer lexer = progress->lexer;
    lexer.at = text + progress->offset;
    while (lexer_next(&lexer).kind && !lexer.cut_short)
        *progress = (ScriptProgress){ (size_t)(lexer.at - text), lexer };
    return lexer.cut_short && progress->offset <= SCRIPT_MAX_BYTES;
}
