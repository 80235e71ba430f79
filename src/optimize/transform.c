#include "optimize/transform.h"

#include "function/builtins/builtins.h"
#include "value/cast.h"
#include "value/text_order.h"

Expr *expr_clone(Graph *graph, const Expr *expr)
{
    return guarded_copy(graph->arena, expr, sizeof *expr);
}

const Expr *expr_null(Graph *graph, Field type)
{
    return expr_constant(graph->arena, tr_null(), type, NOWHERE);
}

bool expr_is_plain_tuple(Graph *graph, const Expr *expr)
{
    return expr->kind == EXPR_TUPLE && !expr_facts(graph, expr).spreads;
}

/* ---- Transforming ---- */

static const Expr *const *transform_args(Transform *transform, const Expr *expr, size_t depth)
{
    const Expr **args = NULL;
    for (size_t i = 0; i < expr->arg_count; i++) {
        const Expr *arg = transform_expr(transform, expr->args[i], depth);
        if (arg != expr->args[i] && !args)
            args =
                guarded_copy(transform->graph->arena, expr->args, expr->arg_count * sizeof *args);
        if (args)
            args[i] = arg;
    }
    return args ? args : expr->args;
}

static const Item *transform_inner(Transform *transform, Items inner, size_t depth)
{
    Item *items = NULL;
    for (size_t i = 0; i < inner.count; i++) {
        const Expr *expr = transform_expr(transform, inner.at[i].expr, depth);
        if (expr != inner.at[i].expr && !items)
            items = guarded_copy(transform->graph->arena, inner.at, inner.count * sizeof *items);
        if (items)
            items[i].expr = expr;
    }
    return items ? items : inner.at;
}

static const Expr *transform_parts(Transform *transform, const Expr *expr, size_t depth)
{
    const Expr *const *args = transform_args(transform, expr, depth - (expr->kind == EXPR_OUTER));
    const Item *inner = transform_inner(transform, expr->inner, depth + 1);
    if (args == expr->args && inner == expr->inner.at)
        return expr;
    Expr *changed = expr_clone(transform->graph, expr);
    changed->args = args;
    changed->inner.at = inner;
    return changed;
}

const Expr *transform_expr(Transform *transform, const Expr *expr, size_t depth)
{
    transform->done.arena = transform->graph->scratch;
    const Expr *result = pointer_map_get(&transform->done, expr, depth);
    if (result)
        return result;
    result = transform->before ? transform->before(transform, expr, depth) : NULL;
    if (!result) {
        result = transform_parts(transform, expr, depth);
        const Expr *better = transform->after ? transform->after(transform, result, depth) : NULL;
        result = better ? better : result;
    }
    /* A column costs nothing to visit again, and wide relations have very many. */
    if (expr->kind != EXPR_COLUMN || result != expr)
        pointer_map_put(&transform->done, expr, depth, result);
    return result;
}

void transform_node(Transform *transform, Node *node)
{
    for (size_t i = 0; i < node->condition_count; i++)
        node->conditions[i] = transform_expr(transform, node->conditions[i], 0);
    for (size_t i = 0; i < node->item_count; i++)
        node->items[i].expr = transform_expr(transform, node->items[i].expr, 0);
}

static const Expr *substitute_column(Transform *transform, const Expr *expr, size_t depth)
{
    const Expr *const *columns = transform->data;
    return depth == 0 && expr->kind == EXPR_COLUMN ? columns[expr->index] : NULL;
}

Transform substitution(Graph *graph, const Expr *const *columns)
{
    return (Transform){ .graph = graph, .before = substitute_column, .data = (void *)columns };
}

static const Expr *mark_column(Transform *transform, const Expr *expr, size_t depth)
{
    bool *marks = transform->data;
    if (depth == 0 && expr->kind == EXPR_COLUMN)
        marks[expr->index] = true;
    return NULL;
}

Transform column_marker(Graph *graph, bool *marks)
{
    return (Transform){ .graph = graph, .before = mark_column, .data = marks };
}

/* ---- Facts ---- */

ExprFacts facts_union(ExprFacts a, ExprFacts b)
{
    return (ExprFacts){
        .height = size_max(a.height, b.height),
        .impure = a.impure || b.impure,
        .calls = a.calls || b.calls,
        .counts = a.counts || b.counts,
        .branches = a.branches || b.branches,
        .captures = a.captures || b.captures,
        .spreads = a.spreads,
    };
}

bool has_untyped_key(Items keys)
{
    for (size_t i = 0; i < keys.count; i++) {
        if (text_order_applies(&keys.at[i].expr->type))
            return true;
    }
    return false;
}

static bool cast_may_count(Type from, Type to)
{
    bool widens = from >= TR_INT && from < to && to <= TR_DOUBLE;
    return to != TR_CHARARRAY && !widens;
}

bool call_may_count(const Binding *binding)
{
    return !binding->builtin || binding->ragged || !(binding->function->flags & NEVER_COUNTS);
}

static bool may_cut_tuples(Items items)
{
    for (size_t i = 0; i < items.count; i++) {
        if (item_may_cut(&items.at[i]))
            return true;
    }
    return false;
}

bool expr_may_count(const Expr *expr)
{
    Type type = expr->type.type;
    switch (expr->kind) {
    case EXPR_CAST:
        return expr->index != CAST_TENTATIVE && cast_may_count(expr->args[0]->type.type, type);
    case EXPR_NEGATE:
    case EXPR_ADD:
    case EXPR_SUBTRACT:
    case EXPR_MULTIPLY:
        return type == TR_INT || type == TR_LONG;
    case EXPR_DIVIDE:
    case EXPR_MODULO: {
        Value divisor = expr->args[1]->value;
        return expr->args[1]->kind != EXPR_CONSTANT || divisor.type > TR_DOUBLE ||
               !((divisor.type < TR_FLOAT ? (double)divisor.as.integer : divisor.as.real) > 0);
    }
    case EXPR_LESS:
    case EXPR_LESS_EQUAL:
    case EXPR_GREATER:
    case EXPR_GREATER_EQUAL:
        return expr->args[0]->type.type == TR_BYTEARRAY;
    case EXPR_CALL:
        return call_may_count(expr->binding);
    case EXPR_BAG_GENERATE:
        return may_cut_tuples(expr->inner);
    default:
        return expr->kind == EXPR_BAG_ORDER;
    }
}

ExprFacts expr_facts(Graph *graph, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN || expr->kind == EXPR_CONSTANT)
        return (ExprFacts){ .height = 1 };
    const ExprFacts *known = pointer_map_get(&graph->facts, expr, 0);
    if (known)
        return *known;
    ExprKind kind = expr->kind;
    ExprFacts facts = {
        .impure = kind == EXPR_CALL && (expr->binding->function->flags & TR_PURE) != TR_PURE,
        .calls = kind == EXPR_CALL,
        .counts = expr_may_count(expr),
        .branches = kind == EXPR_AND || kind == EXPR_OR || kind == EXPR_CHOICE || kind == EXPR_IN,
        .captures = kind == EXPR_OUTER || kind == EXPR_SCALAR,
    };
    for (size_t i = 0; i < expr->arg_count; i++) {
        facts = facts_union(facts, expr_facts(graph, expr->args[i]));
        facts.spreads |= expr->args[i]->kind == EXPR_SPREAD;
    }
    for (size_t i = 0; i < expr->inner.count; i++) {
        ExprFacts inner = expr_facts(graph, expr->inner.at[i].expr);
        inner.branches = false;
        facts = facts_union(facts, inner);
    }
    facts.height++;
    pointer_map_put(&graph->facts, expr, 0, guarded_copy(graph->arena, &facts, sizeof facts));
    return facts;
}
