#include "plan/bind/expressions.h"

#include "plan/bind/name_errors.h"
#include "plan/bind/names.h"
#include "plan/bind/types.h"

/* ---- Columns, and what is inside them ---- */

static const Expr *project_bag(const Scope *scope, const Expr *bag, const AstNode *node)
{
    Binder *binder = scope->binder;
    const Scope *inside = scope_of_bag(scope, &bag->type);
    ExprList fields = { 0 };
    for (size_t i = 1; i < node->count; i++) {
        if (!list_add(binder, &fields, bind_own_field(inside, node->items[i])))
            return NULL;
    }
    Field type = field_holding(TR_BAG, list_types(binder, fields), fields.count);
    return build(binder, (Expr){ EXPR_BAG_GENERATE, type, node->span, .args = &bag, .arg_count = 1,
                                 .inner = list_items(binder, fields), .index = 1 });
}

/* `relation` is set when the tuple is a scalar. */
static const Expr *project_tuple(Binder *binder, const Expr *tuple, const Relation *relation,
                                 const AstNode *node)
{
    const Scope *inside = scope_of_rows(binder, &tuple->type, relation);
    ExprList fields = { 0 };
    for (size_t i = 1; i < node->count; i++) {
        size_t index;
        if (!bind_index(inside, node->items[i], &index) ||
            !list_add(binder, &fields, tuple_field(binder, tuple, index, node->span)))
            return NULL;
    }
    if (fields.count == 1)
        return fields.at[0];

    /* t.(a, b) is called t_a_b. */
    Field type = field_holding(TR_TUPLE, list_types(binder, fields), fields.count);
    const char *name = tuple->type.name;
    for (size_t i = 0; name && i < type.count && strlen(name) < LONGEST_FIELD_NAME; i++) {
        const char *part = type.fields[i].name;
        name = guarded_printf(binder->scratch, "%s_%s", name, part ? part : "");
    }
    type.name = name ? guarded_text(binder->arena, name, strlen(name)) : NULL;
    return build(binder, (Expr){ EXPR_TUPLE, type, node->span, .args = fields.at,
                                 .arg_count = fields.count });
}

static const Expr *bind_projection(const Scope *scope, const AstNode *node)
{
    Binder *binder = scope->binder;
    const AstNode *subject = node->items[0];
    if (subject->kind == AST_NAME && !name_is_in_scope(scope, subject->text)) {
        if (!find_relation(binder, subject->text)) {
            hint_dot_for_prefix(scope, node);
            report_unknown_field(scope, subject);
            return NULL;
        }
        const Relation *relation = use_relation(binder, subject->text, subject->span);
        Expr scalar = { EXPR_SCALAR, field_named(relation->plan->schema, subject->text), node->span,
                        .relation = relation->plan };
        return project_tuple(binder, build(binder, scalar), relation, node);
    }

    const Expr *whole = bind_expr(scope, subject);
    if (!whole)
        return NULL;
    if (whole->type.type == TR_BAG)
        return project_bag(scope, whole, node);
    if (whole->type.type != TR_TUPLE && whole->type.type != TR_BYTEARRAY) {
        error_script(binder->err, node->span,
                     "a dot needs a tuple or a bag, but this is of type %s",
                     type_text(&whole->type).text);
        if (whole->type.type == TR_MAP)
            error_hint(binder->err, "Read a map with #, as in #'%s'.", node->items[1]->text);
        return NULL;
    }
    whole = coerce(binder, whole, field_of(TR_TUPLE));
    return whole ? project_tuple(binder, whole, NULL, node) : NULL;
}

static const Expr *bind_lookup(const Scope *scope, const AstNode *node)
{
    Binder *binder = scope->binder;
    const Expr *map = bind_expr(scope, node->items[0]);
    if (!map)
        return NULL;
    if (map->type.type != TR_MAP && map->type.type != TR_BYTEARRAY) {
        error_script(binder->err, node->span, "# needs a map, but this is of type %s",
                     type_text(&map->type).text);
        return NULL;
    }
    Field type = map->type.fields ? field_named(map->type.fields[0], NULL) : field_of(TR_BYTEARRAY);
    const AstNode *key = node->items[1];
    if (key->kind == AST_NULL)
        return expr_constant(binder->arena, tr_null(), type, node->span);
    map = coerce(binder, map, field_of(TR_MAP));
    return build(binder, (Expr){ EXPR_LOOKUP, type, node->span, .args = &map, .arg_count = 1,
                                 .value = value_text(key->text, key->length) });
}

/* ---- Any expression ---- */

/* Where one value is wanted, `*` and a range stand for their only field. */
static const Expr *bind_lone_range(const Scope *scope, const AstNode *node)
{
    ExprList fields = { 0 };
    if (!bind_expanded(scope, node, &fields))
        return NULL;
    if (fields.count == 1 && !list_is_ragged(fields))
        return fields.at[0];
    error_script(scope->binder->err, node->span,
                 "this stands for several fields, but one is wanted");
    return NULL;
}

static NodeBinder *const binders[] = {
    [AST_NULL] = bind_constant,
    [AST_BOOLEAN] = bind_constant,
    [AST_INT] = bind_constant,
    [AST_LONG] = bind_constant,
    [AST_FLOAT] = bind_constant,
    [AST_DOUBLE] = bind_constant,
    [AST_BIGINTEGER] = bind_constant,
    [AST_BIGDECIMAL] = bind_constant,
    [AST_STRING] = bind_constant,
    [AST_NAME] = bind_name,
    [AST_POSITION] = bind_own_field,
    [AST_STAR] = bind_lone_range,
    [AST_RANGE] = bind_lone_range,
    [AST_PROJECT] = bind_projection,
    [AST_LOOKUP] = bind_lookup,
    [AST_TUPLE] = bind_tuple,
    [AST_BAG] = bind_bag,
    [AST_MAP] = bind_map,
    [AST_MAP_CONSTANT] = bind_map_constant,
    [AST_NEGATE] = bind_negation,
    [AST_ADD] = bind_arithmetic,
    [AST_SUBTRACT] = bind_arithmetic,
    [AST_MULTIPLY] = bind_arithmetic,
    [AST_DIVIDE] = bind_arithmetic,
    [AST_MODULO] = bind_arithmetic,
    [AST_EQUAL] = bind_comparison,
    [AST_NOT_EQUAL] = bind_comparison,
    [AST_LESS] = bind_comparison,
    [AST_LESS_EQUAL] = bind_comparison,
    [AST_GREATER] = bind_comparison,
    [AST_GREATER_EQUAL] = bind_comparison,
    [AST_MATCHES] = bind_matches,
    [AST_IS_NULL] = bind_is_null,
    [AST_IN] = bind_in,
    [AST_NOT] = bind_logic,
    [AST_AND] = bind_logic,
    [AST_OR] = bind_logic,
    [AST_BINCOND] = bind_bincond,
    [AST_CASE] = bind_case,
    [AST_CAST] = bind_cast,
    [AST_CALL] = bind_call,
};

const Expr *bind_expr(const Scope *scope, const AstNode *node)
{
    Binder *binder = scope->binder;
    /* Expanding a block's aliases can nest deeper than the parser's limit, so check again. */
    if (binder->nesting == DEEPEST_EXPR) {
        report_too_deep(binder, node->span);
        return NULL;
    }
    if (node->kind >= COUNT_OF(binders)) {
        error_script(binder->err, node->span, "an expression is wanted here");
        return NULL;
    }
    binder->nesting++;
    const Expr *expr = binders[node->kind](scope, node);
    binder->nesting--;
    return expr;
}

/* ---- Lists ---- */

static const Expr *spread_from(const Scope *scope, size_t first, Span where)
{
    const Expr *row = scope_row(scope, where);
    Expr tail = { EXPR_TAIL, row->type, where, .args = &row, .arg_count = 1, .index = first };
    return build_unary(scope->binder, EXPR_SPREAD, field_of(TR_BYTEARRAY), where,
                       first ? build(scope->binder, tail) : row);
}

bool bind_expanded(const Scope *scope, const AstNode *node, ExprList *list)
{
    Binder *binder = scope->binder;
    if (node->kind != AST_STAR && node->kind != AST_RANGE)
        return list_add(binder, list, bind_expr(scope, node));

    const AstNode *from = node->kind == AST_RANGE ? node->items[0] : NULL;
    const AstNode *to = node->kind == AST_RANGE ? node->items[1] : NULL;
    size_t first = 0;
    size_t last = 0;
    if ((from && !bind_index(scope, from, &first)) || (to && !bind_index(scope, to, &last)))
        return false;
    if (to && first > last) {
        error_script(binder->err, node->span, "the range runs backwards, from $%zu to $%zu", first,
                     last);
        return error_hint(binder->err, "Put the earlier field first.");
    }
    if (!to && !schema_is_known(&scope->schema))
        return list_add(binder, list, spread_from(scope, first, node->span));
    for (size_t i = first; i < (to ? last + 1 : scope->schema.count); i++) {
        if (!list_add(binder, list, scope_field(scope, i, node->span)))
            return false;
    }
    return true;
}

bool bind_list(const Scope *scope, AstNode *const *nodes, size_t count, ExprList *list)
{
    for (size_t i = 0; i < count; i++) {
        if (!bind_expanded(scope, nodes[i], list))
            return false;
    }
    return true;
}

/* ---- Expressions with a part to play ---- */

/* A lone constant in parentheses is a tuple, except where no tuple could stand. */
static const Expr *bind_unbracketed(const Scope *scope, const AstNode *node)
{
    while (node->kind == AST_TUPLE && node->count == 1)
        node = node->items[0];
    return bind_expr(scope, node);
}

const Expr *bind_condition(const Scope *scope, const AstNode *node, const char *use)
{
    const Expr *expr = bind_unbracketed(scope, node);
    if (expr && expr->type.type != TR_BOOLEAN && expr->type.type != TR_BYTEARRAY) {
        Error *err = scope->binder->err;
        error_script(err, node->span, "%s must be a boolean, but this is of type %s", use,
                     type_text(&expr->type).text);
        error_hint(err, "Compare it with something, or test it with IS NOT NULL.");
        return NULL;
    }
    return coerce(scope->binder, expr, field_of(TR_BOOLEAN));
}

const Expr *bind_row_count(const Scope *scope, const AstNode *node)
{
    Error *err = scope->binder->err;
    const Expr *count = bind_unbracketed(scope, node);
    if (!count)
        return NULL;
    Type type = count->type.type;
    if (type != TR_INT && type != TR_LONG && type != TR_BYTEARRAY) {
        error_script(err, node->span, "LIMIT needs an int or a long, but this is of type %s",
                     type_text(&count->type).text);
        error_hint(err, "Cast it with (long).");
        return NULL;
    }
    if (count->kind == EXPR_CONSTANT && count->value.as.integer < 0) {
        error_script(err, node->span, "LIMIT cannot be negative");
        return NULL;
    }
    return coerce(scope->binder, count, field_of(TR_LONG));
}

bool node_is_columns(const AstNode *node)
{
    return node->kind == AST_NAME || node->kind == AST_POSITION || node->kind == AST_STAR ||
           node->kind == AST_RANGE;
}

/* Looks only at the scope's own fields, and not at a block's aliases or the outer row. */
static bool bind_own_fields(const Scope *scope, const AstNode *node, ExprList *list)
{
    if (node->kind == AST_NAME)
        return list_add(scope->binder, list, bind_own_field(scope, node));
    return bind_expanded(scope, node, list);
}

bool bind_order(const Scope *scope, const Statement *statement, Items *keys)
{
    Binder *binder = scope->binder;
    if (statement->function) {
        error_script(binder->err, statement->function->span,
                     "ORDER ... USING names a Java comparator, which needs a JVM");
        return error_hint(binder->err, "Work out a sort key with FOREACH, and use ASC or DESC.");
    }
    AstList nodes = statement->list;
    Item *items = NULL;
    size_t count = 0;
    for (size_t i = 0; i < nodes.count; i++) {
        bool descending = nodes.items[i]->kind == AST_DESCENDING;
        const AstNode *node = descending ? nodes.items[i]->items[0] : nodes.items[i];
        if (!node_is_columns(node)) {
            error_script(binder->err, node->span, "%s sorts by fields, not by expressions",
                         statement->kind == STATEMENT_RANK ? "RANK" : "ORDER");
            hint_dot_for_prefix(scope, node);
            return error_hint(binder->err, "Work the value out first with FOREACH ... GENERATE ... "
                                           "AS a name, and sort by that name.");
        }
        ExprList fields = { 0 };
        if (!bind_own_fields(scope, node, &fields))
            return false;
        Items expanded = list_items(binder, fields);
        for (size_t k = 0; k < expanded.count; k++) {
            Item key = { expanded.at[k].expr, .descending = descending };
            GUARDED_PUSH(binder->arena, items, count, key);
        }
    }
    *keys = (Items){ items, count };
    return true;
}
