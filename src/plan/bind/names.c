#include "plan/bind/names.h"

#include "plan/bind/casters.h"
#include "plan/bind/expressions.h"
#include "plan/bind/name_errors.h"
#include "plan/bind/types.h"
#include "value/number/number.h"

/* ---- Relations and definitions ---- */

const Relation *find_relation(const Binder *binder, const char *alias)
{
    if (strcmp(alias, "@") == 0)
        return binder->environment->latest;
    return table_get(&binder->environment->relations.meanings, NULL, alias).item;
}

const Relation *use_relation(Binder *binder, const char *alias, Span where)
{
    const Relation *relation = find_relation(binder, alias);
    if (!relation) {
        report_unknown_relation(binder, alias, where);
        return NULL;
    }
    Lineage *lineage = binder->lineage;
    GUARDED_PUSH(binder->arena, lineage->parents, lineage->parent_count, relation->lineage);
    casters_join(&lineage->casters, relation->lineage->casters);
    return relation;
}

const Definition *find_definition(const Binder *binder, const char *name)
{
    return table_get(&binder->environment->definitions.meanings, NULL, name).item;
}

/* An option is a C string, so a NUL in it goes back to being an escape, which is how delimiters
 * and regular expressions can spell it. */
static const char *option_text(GuardedArena *arena, const AstNode *string)
{
    static const char escape[] = "\\u0000";
    if (strlen(string->text) == string->length)
        return string->text;
    char *text = GUARDED_ARRAY(arena, char, string->length * sizeof escape);
    char *end = text;
    for (size_t i = 0; i < string->length; i++) {
        if (string->text[i])
            *end++ = string->text[i];
        else
            end = stpcpy(end, escape);
    }
    return text;
}

bool bind_callee(Binder *binder, const AstNode *call, bool has_options, Callee *callee)
{
    const Definition *definition = find_definition(binder, call->text);
    if (definition && definition->command) {
        error_script(binder->err, call->span, "\"%s\" is a command, not a function", call->text);
        return error_hint(binder->err, "Run it with STREAM ... THROUGH %s.", call->text);
    }
    *callee = definition ? definition->callee : (Callee){ .name = call->text };
    callee->where = call->span;
    if (has_options && call->count) {
        const char **options = GUARDED_ARRAY(binder->arena, const char *, call->count);
        for (size_t i = 0; i < call->count; i++)
            options[i] = option_text(binder->arena, call->items[i]);
        callee->options = options;
        callee->option_count = call->count;
    }
    return true;
}

/* ---- Fields ---- */

bool name_ends(const char *full_name, const char *name)
{
    size_t full_length = strlen(full_name);
    size_t length = strlen(name);
    if (length > full_length || strcmp(full_name + full_length - length, name) != 0)
        return false;
    return length == full_length || full_name[full_length - length - 1] == ':';
}

const char *name_without_prefix(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

/* Indexes fields by the last part of their names, as linked lists. The table maps (fields, last
 * part) to the first field of a list, and the result maps each field to the next. Both count
 * from 1. */
static const size_t *chain_fields(Binder *binder, const Field *schema)
{
    size_t *next = table_get(&binder->field_names, schema->fields, NULL).item;
    if (next)
        return next;
    next = GUARDED_ARRAY(binder->scratch, size_t, schema->count);
    table_put(&binder->field_names, schema->fields, NULL)->item = next;
    for (size_t i = 0; i < schema->count; i++) {
        const char *name = schema->fields[i].name;
        if (!name)
            continue;
        TableEntry *chain =
            table_put(&binder->field_names, schema->fields, name_without_prefix(name));
        next[i] = chain->number;
        chain->number = i + 1;
    }
    return next;
}

size_t find_field(Binder *binder, const Field *schema, const char *name)
{
    if (!schema_is_known(schema))
        return NO_FIELD;
    const size_t *next = chain_fields(binder, schema);
    size_t exact = NO_FIELD;
    size_t partial = NO_FIELD;
    size_t link = table_get(&binder->field_names, schema->fields, name_without_prefix(name)).number;
    for (; link; link = next[link - 1]) {
        const char *candidate = schema->fields[link - 1].name;
        if (!name_ends(candidate, name))
            continue;
        size_t *found = strcmp(candidate, name) == 0 ? &exact : &partial;
        *found = *found == NO_FIELD ? link - 1 : SEVERAL_FIELDS;
    }
    return exact != NO_FIELD ? exact : partial;
}

/* Two other spellings of a name are understood. After `b = a;` a bag or prefix that is called "a"
 * answers to "b"; and the prefix "null::", which Apache Pig gives to the fields of a nameless bag,
 * is passed over. */
static const char *respell(Binder *binder, const char *name)
{
    const char *respelled = NULL;
    char *rest = guarded_text(binder->scratch, name, size_min(strlen(name), LONGEST_FIELD_NAME));
    for (const char *part; (part = strtok_r(rest, ":", &rest));) {
        const Relation *relation = find_relation(binder, part);
        if (relation && relation->name)
            part = relation->name;
        if (strcmp(part, "null") != 0)
            respelled =
                respelled ? guarded_printf(binder->scratch, "%s::%s", respelled, part) : part;
    }
    return respelled ? respelled : name;
}

static size_t find_spelled_field(Binder *binder, const Field *schema, const char *name)
{
    size_t index = find_field(binder, schema, name);
    if (index != NO_FIELD)
        return index;
    index = find_field(binder, schema, respell(binder, name));
    if (index >= SEVERAL_FIELDS)
        return NO_FIELD;
    return strchr(name, ':') || schema->fields[index].type == TR_BAG ? index : NO_FIELD;
}

bool bind_index(const Scope *scope, const AstNode *node, size_t *index)
{
    if (node->kind == AST_NAME) {
        *index = find_spelled_field(scope->binder, &scope->schema, node->text);
        if (*index == NO_FIELD)
            return report_unknown_field(scope, node);
        return *index != SEVERAL_FIELDS || report_ambiguous_field(scope, node);
    }
    int64_t position;
    if (!number_parse_long(node->text, node->length, &position) || position >= MOST_FIELDS)
        return error_script(scope->binder->err, node->span,
                            "position $%.40s is past the %d fields that a row may have", node->text,
                            MOST_FIELDS);
    *index = (size_t)position;
    if (schema_is_known(&scope->schema) && *index >= scope->schema.count)
        return report_missing_position(scope, node);
    return true;
}

/* ---- Scopes ---- */

const Scope *scope_of_rows(Binder *binder, const Field *schema, const Relation *relation)
{
    Scope scope = { binder, *schema, .packed = !schema_is_known(schema), .relation = relation };
    return guarded_copy(binder->scratch, &scope, sizeof scope);
}

const Scope *scope_of_bag(const Scope *outer, const Field *bag)
{
    Scope scope = { outer->binder, *bag, .packed = true, .outer = outer };
    return guarded_copy(outer->binder->scratch, &scope, sizeof scope);
}

const Scope *scope_of_nothing(Binder *binder)
{
    static const Field unread;
    Field schema = field_holding(TR_TUPLE, &unread, 0);
    return scope_of_rows(binder, &schema, NULL);
}

const Expr *scope_row(const Scope *scope, Span where)
{
    Field tuple = field_holding(TR_TUPLE, scope->schema.fields, scope->schema.count);
    return expr_column(scope->binder->arena, 0, tuple, where);
}

const Expr *scope_field(const Scope *scope, size_t index, Span where)
{
    if (scope->packed)
        return tuple_field(scope->binder, scope_row(scope, where), index, where);
    return expr_column(scope->binder->arena, index, scope->schema.fields[index], where);
}

const Expr *bind_own_field(const Scope *scope, const AstNode *node)
{
    size_t index = 0;
    return bind_index(scope, node, &index) ? scope_field(scope, index, node->span) : NULL;
}

static Local *find_local(const Binder *binder, const char *name)
{
    Local *local = table_get(&binder->local_names, NULL, name).item;
    while (local && local->position >= binder->visible_locals)
        local = local->shadowed;
    return local;
}

bool name_is_in_scope(const Scope *scope, const char *name)
{
    Binder *binder = scope->binder;
    while (scope && find_spelled_field(binder, &scope->schema, name) == NO_FIELD)
        scope = scope->outer;
    return scope || find_local(binder, name);
}

const Expr *bind_alias_value(const Scope *scope, const Local *local)
{
    const Expr *value = bind_expr(scope, local->statement->expression);
    if (!value || (value->kind != EXPR_CHOICE && value->kind != EXPR_CONSTANT))
        return value;
    Expr *named = guarded_copy(scope->binder->arena, value, sizeof *value);
    named->type.name = local->statement->alias->text;
    return named;
}

static const Expr *substitute(const Scope *scope, Local *local)
{
    if (scope == local->home && local->expr)
        return local->expr;
    if (scope != local->away) {
        Binder *binder = scope->binder;
        size_t visible = binder->visible_locals;
        binder->visible_locals = local->position;
        local->expr_away = bind_alias_value(scope, local);
        local->away = local->expr_away ? scope : NULL;
        binder->visible_locals = visible;
    }
    return local->expr_away;
}

static const Expr *bind_nearest(const Scope *scope, const Local *local, const AstNode *node)
{
    if (local && local->home == scope)
        return local->expr;
    if (scope->outer && find_spelled_field(scope->binder, &scope->schema, node->text) == NO_FIELD)
        return from_outer_scope(scope->binder, bind_nearest(scope->outer, local, node));
    return bind_own_field(scope, node);
}

const Expr *bind_name(const Scope *scope, const AstNode *node)
{
    Local *local = find_local(scope->binder, node->text);
    if (local && !local->relational)
        return substitute(scope, local);
    if (!name_is_in_scope(scope, node->text)) {
        report_unknown_field(scope, node);
        return NULL;
    }
    return bind_nearest(scope, local, node);
}
