#include "plan/bind/name_errors.h"

#include "base/suggest.h"
#include "plan/bind/statements.h"

#include <strings.h>

enum {
    MOST_LISTED = 12
};

/* A list in words, such as: "a", "b" and the bag "c". */
typedef struct KnownNames {
    GuardedArena *arena;
    const char *items[MOST_LISTED];
    size_t count; /* May pass MOST_LISTED. */
} KnownNames;

static void list(KnownNames *listing, const char *kind, const char *name)
{
    if (listing->count < MOST_LISTED)
        listing->items[listing->count] = guarded_printf(listing->arena, "%s\"%s\"", kind, name);
    listing->count++;
}

static const char *listing_text(const KnownNames *listing)
{
    const char *text = "";
    for (size_t i = 0; i < size_min(listing->count, MOST_LISTED); i++) {
        const char *joint = i + 1 == listing->count ? " and " : ", ";
        text = guarded_printf(listing->arena, "%s%s%s", text, i ? joint : "", listing->items[i]);
    }
    if (listing->count > MOST_LISTED)
        text =
            guarded_printf(listing->arena, "%s and %zu more", text, listing->count - MOST_LISTED);
    return text;
}

static bool hint_near_miss(Error *err, const Suggestion *near)
{
    if (!near->best)
        return false;
    bool only_case = strcasecmp(near->best, near->typed) == 0;
    error_hint(err, "Did you mean \"%s\"?%s", near->best,
               only_case ? " Letter case matters in names." : "");
    return true;
}

/* ---- Relations and commands ---- */

static bool has_local(const Relation *relation, const char *name)
{
    for (size_t i = 0; i < relation->local_count; i++) {
        if (strcmp(relation->locals[i]->statement->alias->text, name) == 0)
            return true;
    }
    return false;
}

bool report_unknown_relation(Binder *binder, const char *alias, Span where)
{
    Error *err = binder->err;
    error_script(err, where, "there is no relation \"%s\"", alias);
    const Namespace *relations = &binder->environment->relations;
    Suggestion near = { .typed = alias };
    KnownNames known = { .arena = binder->scratch };
    for (size_t i = relations->count; i-- > 0;) {
        const char *name = relations->names[i];
        suggestion_offer(&near, name);
        list(&known, "", name);
        if (has_local(find_relation(binder, name), alias))
            error_hint(err,
                       "\"%s\" exists only inside the FOREACH block of \"%s\". GENERATE it there "
                       "to keep it.",
                       alias, name);
    }
    hint_near_miss(err, &near);
    if (known.count == 0)
        return error_detail(err, "No alias has been defined yet.");
    return error_detail(err, "Defined so far: %s.", listing_text(&known));
}

bool report_unknown_command(Binder *binder, const AstNode *name)
{
    error_script(binder->err, name->span, "there is no command \"%s\"", name->text);
    const Namespace *definitions = &binder->environment->definitions;
    Suggestion near = { .typed = name->text };
    for (size_t i = 0; i < definitions->count; i++) {
        if (find_definition(binder, definitions->names[i])->command)
            suggestion_offer(&near, definitions->names[i]);
    }
    hint_near_miss(binder->err, &near);
    return error_hint(
        binder->err, "Put the command in back quotes, as in `%s`, or DEFINE it first.", name->text);
}

/* ---- Fields ---- */

static const Statement *shaper(const Scope *scope)
{
    return scope->relation ? scope->relation->shaper : NULL;
}

static const char *title(const Scope *scope)
{
    const char *kind = scope->schema.type == TR_BAG ? "bag" : "tuple";
    const char *name = scope->schema.name;
    if (scope->relation) {
        kind = "relation";
        name = scope->relation->alias;
    }
    if (!name)
        return guarded_printf(scope->binder->scratch, "the %s", kind);
    return guarded_printf(scope->binder->scratch, "%s \"%s\"", kind, name);
}

static bool has_no_fields(const Scope *scope)
{
    return schema_is_known(&scope->schema) && scope->schema.count == 0;
}

static bool report_nothing_to_read(const Scope *scope, const AstNode *node)
{
    error_script(scope->binder->err, node->span, "the field \"%s%s\" cannot be read here",
                 node->kind == AST_POSITION ? "$" : "", node->text);
    return error_hint(scope->binder->err,
                      "Use constants, or a field of a relation that has one row, as in total.n.");
}

static void detail_fields(const Scope *scope)
{
    GuardedArena *arena = scope->binder->scratch;
    const Statement *statement = shaper(scope);
    const char *subject = "It has";
    if (statement)
        subject = guarded_printf(arena, "The %s on line %zu gives it", statement_word(statement),
                                 span_line(statement->span));
    if (!schema_is_known(&scope->schema)) {
        error_detail(scope->binder->err, "%s no schema, so its fields have no names.", subject);
        return;
    }
    KnownNames fields = { .arena = arena };
    for (size_t i = 0; i < scope->schema.count; i++) {
        const Field *field = &scope->schema.fields[i];
        list(&fields, field->type == TR_BAG ? "the bag " : "",
             field->name ? field->name : guarded_printf(arena, "$%zu", i));
    }
    error_detail(scope->binder->err, "%s %zu field%s: %s.", subject, fields.count,
                 fields.count == 1 ? "" : "s", listing_text(&fields));
}

static bool holds(Binder *binder, const Field *container, const char *name)
{
    return container->type != TR_MAP && find_field(binder, container, name) != NO_FIELD;
}

const Field *first_bag(const Scope *scope, const char *name)
{
    for (size_t i = 0; scope->schema.fields && i < scope->schema.count; i++) {
        const Field *field = &scope->schema.fields[i];
        if (field->type == TR_BAG && field->name && (!name || holds(scope->binder, field, name)))
            return field;
    }
    return NULL;
}

/* Each hint says whether it applied. */

static bool hint_letter_case(const Scope *scope, const char *name)
{
    if (strcasecmp(name, "group") != 0 ||
        find_field(scope->binder, &scope->schema, "group") == NO_FIELD)
        return false;
    error_hint(scope->binder->err, "The key's field is called \"group\", in lower case.");
    return true;
}

static bool hint_group_key(const Scope *scope, const char *name)
{
    const Statement *statement = shaper(scope);
    if (!statement || statement->kind != STATEMENT_GROUP)
        return false;
    AstList keys = statement->inputs[0].keys;
    for (size_t i = 0; i < keys.count; i++) {
        if (keys.items[i]->kind != AST_NAME || !name_ends(keys.items[i]->text, name))
            continue;
        bool compound = keys.count > 1;
        error_hint(scope->binder->err, "After GROUP the key is called \"group\". Write group%s%s.",
                   compound ? "." : "", compound ? name : "");
        return true;
    }
    return false;
}

static bool hint_inside_bag(const Scope *scope, const char *name)
{
    const Field *bag = first_bag(scope, name);
    if (!bag)
        return false;
    Error *err = scope->binder->err;
    const AstNode *call = scope->binder->call;
    if (call && call->count == 1)
        error_hint(err, "\"%s\" is inside the bag \"%s\". Write %s(%s.%s).", name, bag->name,
                   call->text, bag->name, name);
    else
        error_hint(err, "\"%s\" is inside the bag \"%s\". Write %s.%s.", name, bag->name, bag->name,
                   name);
    return true;
}

static bool hint_inside_tuple(const Scope *scope, const char *name)
{
    for (size_t i = 0; scope->schema.fields && i < scope->schema.count; i++) {
        const Field *field = &scope->schema.fields[i];
        if (field->type == TR_TUPLE && field->name && holds(scope->binder, field, name)) {
            error_hint(scope->binder->err, "\"%s\" is inside the tuple \"%s\". Write %s.%s.", name,
                       field->name, field->name, name);
            return true;
        }
    }
    return false;
}

static bool hint_relation(const Scope *scope, const char *name)
{
    if (!find_relation(scope->binder, name))
        return false;
    Error *err = scope->binder->err;
    const Field *bag = first_bag(scope, NULL);
    if (bag)
        error_hint(err, "\"%s\" is a relation, not a field. The bag here is called \"%s\".", name,
                   bag->name);
    else
        error_hint(err,
                   "\"%s\" is a relation, not a field. GROUP %s ALL makes a bag of it; if it has "
                   "one row, %s.field reads that.",
                   name, name, name);
    return true;
}

/* `a::x` where only "x", or only the bag "a", exists. */
static bool hint_prefix(const Scope *scope, const char *name)
{
    Binder *binder = scope->binder;
    const char *colons = strstr(name, "::");
    if (!colons)
        return false;
    const char *rest = colons + strlen("::");
    const char *prefix = guarded_text(binder->scratch, name, (size_t)(colons - name));
    size_t container = find_field(binder, &scope->schema, prefix);
    if (container < SEVERAL_FIELDS && holds(binder, &scope->schema.fields[container], rest)) {
        error_hint(binder->err, "A dot reaches inside a bag or tuple. Write %s.%s.", prefix, rest);
        return true;
    }
    size_t index = find_field(binder, &scope->schema, rest);
    if (index < SEVERAL_FIELDS)
        error_hint(binder->err, "Here it is called \"%s\".", scope->schema.fields[index].name);
    return index < SEVERAL_FIELDS;
}

static bool hint_same_generate(const Scope *scope, const char *name)
{
    AstList items = scope->binder->generating;
    for (size_t i = 0; i < items.count; i++) {
        const AstNode *as = items.items[i]->kind == AST_AS ? items.items[i]->items[1] : NULL;
        if (as && as->count && as->items[0]->text && strcmp(as->items[0]->text, name) == 0) {
            error_hint(scope->binder->err,
                       "A name from AS exists only after this FOREACH. Repeat the expression, or "
                       "name it in a block: FOREACH ... { %s = ...; GENERATE ...; }.",
                       name);
            return true;
        }
    }
    return false;
}

static bool hint_spelling(const Scope *scope, const char *name)
{
    Binder *binder = scope->binder;
    Suggestion near = { .typed = name };
    for (size_t i = 0; i < binder->visible_locals; i++)
        suggestion_offer(&near, binder->locals[i]->statement->alias->text);
    for (; scope; scope = scope->outer) {
        for (size_t i = 0; scope->schema.fields && i < scope->schema.count; i++) {
            const char *full_name = scope->schema.fields[i].name;
            if (!full_name)
                continue;
            suggestion_offer(&near, full_name);
            suggestion_offer(&near, name_without_prefix(full_name));
        }
    }
    return hint_near_miss(binder->err, &near);
}

/* The loader that would find the names in the file of a LOAD that has no USING, or NULL. */
static const char *table_loader(const Statement *statement)
{
    if (statement->kind != STATEMENT_LOAD || statement->function)
        return NULL;
    const char *path = statement->text->text;
    return strstr(path, ".csv") ? "CSV" : strstr(path, ".json") ? "JSON" : NULL;
}

static bool hint_no_schema(const Scope *scope, const char *name)
{
    if (schema_is_known(&scope->schema))
        return false;
    const Statement *statement = shaper(scope);
    if (statement && statement->kind == STATEMENT_UNION)
        error_detail(scope->binder->err,
                     "The UNION on line %zu gives it no schema, because its inputs do not all have "
                     "one of the same width.",
                     span_line(statement->span));
    const char *loader = statement ? table_loader(statement) : NULL;
    if (loader) {
        error_hint(scope->binder->err, "To take the names from the file, load it USING %s().",
                   loader);
        return true;
    }
    bool loaded =
        statement && (statement->kind == STATEMENT_LOAD || statement->kind == STATEMENT_STREAM);
    error_hint(scope->binder->err, "Use a position such as $0, or name the fields %s AS (%s, ...).",
               loaded ? "there with" : "in an earlier statement with", name);
    return true;
}

typedef bool Hint(const Scope *scope, const char *name);

bool report_unknown_field(const Scope *scope, const AstNode *name)
{
    static Hint *const hints[] = {
        hint_letter_case, hint_inside_bag, hint_inside_tuple, hint_prefix,
        hint_spelling,    hint_relation,   hint_no_schema,    hint_same_generate,
    };
    if (has_no_fields(scope))
        return report_nothing_to_read(scope, name);
    error_script(scope->binder->err, name->span, "%s has no field \"%s\"", title(scope),
                 name->text);
    if (scope->binder->on_trial)
        return false;
    bool hinted = !scope->binder->call && hint_group_key(scope, name->text);
    for (size_t i = 0; i < COUNT_OF(hints) && !hinted; i++)
        hinted = hints[i](scope, name->text);
    detail_fields(scope);
    return false;
}

bool hint_dot_for_prefix(const Scope *scope, const AstNode *node)
{
    if (node->kind != AST_PROJECT || node->items[0]->kind != AST_NAME)
        return false;
    Binder *binder = scope->binder;
    const char *name =
        guarded_printf(binder->scratch, "%s::%s", node->items[0]->text, node->items[1]->text);
    if (find_field(binder, &scope->schema, name) == NO_FIELD)
        return false;
    error_hint(binder->err, "A field's prefix ends in two colons, not a dot. Write %s.", name);
    return true;
}

bool report_ambiguous_field(const Scope *scope, const AstNode *name)
{
    Error *err = scope->binder->err;
    KnownNames candidates = { .arena = scope->binder->scratch };
    for (size_t i = 0; i < scope->schema.count; i++) {
        const char *candidate = scope->schema.fields[i].name;
        if (!candidate || !name_ends(candidate, name->text))
            continue;
        list(&candidates, "", candidate);
        if (strcmp(candidate, name->text) == 0)
            error_hint(err, "Use a position, such as $%zu.", i);
        error_hint(err, "Write the prefix too, as in %s.", candidate);
    }
    error_script(err, name->span, "the name \"%s\" is ambiguous in %s", name->text, title(scope));
    return error_detail(err, "It fits %s.", listing_text(&candidates));
}

bool report_missing_position(const Scope *scope, const AstNode *position)
{
    if (has_no_fields(scope))
        return report_nothing_to_read(scope, position);
    error_script(scope->binder->err, position->span, "%s has no field $%s", title(scope),
                 position->text);
    detail_fields(scope);
    return error_hint(scope->binder->err, "Positions count from $0, so the last is $%zu.",
                      scope->schema.count - 1);
}
