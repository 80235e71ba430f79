/* nested.c - the block of a FOREACH: its aliases, and the operators that work on bags. */
#include "plan/bind/expressions.h"
#include "plan/bind/generate.h"
#include "plan/bind/name_errors.h"
#include "plan/bind/names.h"
#include "plan/bind/types.h"

static const Expr *bind_input(const Scope *scope, const StatementInput *input)
{
    Binder *binder = scope->binder;
    if (!input->name) {
        error_script(binder->err, input->span,
                     "an operator in a block reads a bag, not a relation");
        return NULL;
    }
    const Expr *bag = bind_expr(scope, input->name);
    if (!bag || bag->type.type == TR_BAG)
        return bag;
    const AstNode *subject = input->name->kind == AST_PROJECT ? input->name->items[0] : NULL;
    if (subject && subject->kind == AST_NAME && !name_is_in_scope(scope, subject->text)) {
        report_unknown_field(scope, subject);
        return NULL;
    }
    if (bag->type.type != TR_BYTEARRAY) {
        error_script(binder->err, input->span,
                     "an operator in a block needs a bag, but this is of type %s",
                     type_text(&bag->type).text);
        return NULL;
    }
    return coerce(binder, bag, field_of(TR_BAG));
}

/* Each operator completes `result`, which starts out with the bags as its args and with the type
 * of the first. */
typedef bool BagOperator(const Scope *scope, const Statement *statement, Expr *result);

static bool nested_filter(const Scope *scope, const Statement *statement, Expr *result)
{
    const Scope *inside = scope_of_bag(scope, &result->type);
    Item condition = { .expr = bind_condition(inside, statement->expression,
                                              "the condition of FILTER") };
    result->kind = EXPR_BAG_FILTER;
    result->inner = (Items){ guarded_copy(scope->binder->arena, &condition, sizeof condition), 1 };
    return condition.expr != NULL;
}

static bool nested_order(const Scope *scope, const Statement *statement, Expr *result)
{
    result->kind = EXPR_BAG_ORDER;
    return bind_order(scope_of_bag(scope, &result->type), statement, &result->inner);
}

static bool nested_distinct(const Scope *scope, const Statement *statement, Expr *result)
{
    (void)scope;
    (void)statement;
    result->kind = EXPR_BAG_DISTINCT;
    return true;
}

static bool nested_limit(const Scope *scope, const Statement *statement, Expr *result)
{
    const Expr *args[] = { result->args[0], bind_row_count(scope, statement->expression) };
    result->kind = EXPR_BAG_LIMIT;
    result->args = guarded_copy(scope->binder->scratch, args, sizeof args);
    result->arg_count = COUNT_OF(args);
    return args[1] != NULL;
}

static void set_tuples(Field *bag, Field schema)
{
    bag->fields = schema.fields;
    bag->count = schema.count;
}

static bool nested_cross(const Scope *scope, const Statement *statement, Expr *result)
{
    Binder *binder = scope->binder;
    Field *fields = NULL;
    size_t count = 0;
    result->kind = EXPR_BAG_CROSS;
    set_tuples(&result->type, field_of(TR_TUPLE));
    for (size_t i = 0; i < result->arg_count; i++) {
        const Field *bag = &result->args[i]->type;
        if (!bag->fields)
            return true;
        for (size_t k = 0; k < bag->count && count <= MOST_FIELDS; k++) {
            Field field = bag->fields[k];
            if (!add_prefix(binder, bag->name, &field.name, statement->span))
                return false;
            GUARDED_PUSH(binder->arena, fields, count, field);
        }
    }
    set_tuples(&result->type, field_holding(TR_TUPLE, fields, count));
    return true;
}

static bool nested_foreach(const Scope *scope, const Statement *statement, Expr *result)
{
    Binder *binder = scope->binder;
    OutputColumns columns;
    result->kind = EXPR_BAG_GENERATE;
    if (!bind_foreach_body(scope_of_bag(scope, &result->type), statement, &result->inner, &columns))
        return false;
    set_tuples(&result->type, columns_given(binder, columns));
    if (!columns_need_casts(columns))
        return true;
    const Expr *uncast = build(binder, *result);
    result->args = guarded_copy(binder->scratch, &uncast, sizeof uncast);
    result->inner = columns_casts(scope_of_bag(scope, &result->type), columns);
    set_tuples(&result->type, columns_wanted(binder, columns));
    return true;
}

static BagOperator *const bag_operators[] = {
    [STATEMENT_FILTER] = nested_filter,     [STATEMENT_ORDER] = nested_order,
    [STATEMENT_DISTINCT] = nested_distinct, [STATEMENT_LIMIT] = nested_limit,
    [STATEMENT_CROSS] = nested_cross,       [STATEMENT_FOREACH] = nested_foreach,
};

static const Expr *bind_bag_operator(const Scope *scope, const Statement *statement)
{
    Binder *binder = scope->binder;
    if (statement->kind >= COUNT_OF(bag_operators) || !bag_operators[statement->kind]) {
        error_script(binder->err, statement->span,
                     "a block takes only FILTER, ORDER, DISTINCT, LIMIT, CROSS and FOREACH");
        return NULL;
    }
    ExprList bags = { 0 };
    do {
        if (!list_add(binder, &bags, bind_input(scope, &statement->inputs[bags.count])))
            return NULL;
    } while (bags.count < statement->input_count);
    Expr result = {
        .type = bags.at[0]->type, .where = statement->span, .args = bags.at, .arg_count = bags.count
    };
    if (!bag_operators[statement->kind](scope, statement, &result))
        return NULL;
    result.type.name = statement->alias->text;
    return build(binder, result);
}

/* An alias's names may resolve only inside a later nested operator, so an error in it is reported
 * where it is used. A projection of a bag counts as an operator. */
static bool bind_expression_alias(const Scope *scope, Local *local)
{
    Binder *binder = scope->binder;
    const AstNode *node = local->statement->expression;
    Error *err = binder->err;
    Error trial = { 0 };
    binder->err = &trial;
    binder->on_trial = true;
    local->expr = bind_alias_value(scope, local);
    binder->on_trial = false;
    binder->err = err;
    if (!local->expr) {
        if (trial.kind != ERROR_SCRIPT)
            *err = trial;
        return !error_failed(err);
    }
    if (node->kind != AST_PROJECT || local->expr->kind != EXPR_BAG_GENERATE)
        return true;
    Expr projection = *local->expr;
    projection.index = 0;
    projection.type.name = local->statement->alias->text;
    projection.type.tuple_name = projection.args[0]->type.tuple_name;
    local->expr = build(binder, projection);
    local->relational = true;
    return local->expr != NULL;
}

static bool bind_local(const Scope *scope, const Statement *statement)
{
    Binder *binder = scope->binder;
    Local *local = GUARDED_NEW(binder->arena, Local);
    *local = (Local){ statement, .home = scope };
    if (statement->kind == STATEMENT_EXPRESSION) {
        if (!bind_expression_alias(scope, local))
            return false;
    } else {
        local->relational = true;
        local->expr = bind_bag_operator(scope, statement);
        if (!local->expr)
            return false;
    }
    TableEntry *entry = table_put(&binder->local_names, NULL, statement->alias->text);
    local->shadowed = entry->item;
    entry->item = local;
    local->position = binder->local_count;
    GUARDED_PUSH(binder->arena, binder->locals, binder->local_count, local);
    binder->visible_locals = binder->local_count;
    return true;
}

bool bind_foreach_body(const Scope *scope, const Statement *statement, Items *items,
                       OutputColumns *columns)
{
    Binder *binder = scope->binder;
    size_t first = binder->local_count;
    for (size_t i = 0; i < statement->block.count; i++) {
        if (!bind_local(scope, statement->block.items[i]))
            return false;
    }
    if (!bind_generate(scope, statement->list, items, columns))
        return false;
    for (size_t i = binder->local_count; i-- > first;) {
        const Local *local = binder->locals[i];
        table_put(&binder->local_names, NULL, local->statement->alias->text)->item =
            local->shadowed;
    }
    return true;
}
