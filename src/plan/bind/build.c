#include "plan/bind/casters.h"
#include "plan/bind/expressions.h"
#include "plan/bind/types.h"

static size_t depth_of(const Binder *binder, const Expr *expr)
{
    return size_max(table_get(&binder->depths, expr, NULL).number, 1);
}

/* Whether an expression inside a bag operator works on a bag of the outer row and on nothing of
 * the inner one, like AVG(sales.n). It is then worked out once, rather than for every tuple. */
static bool belongs_outside(const Expr *expr)
{
    bool is_projection = expr->kind == EXPR_BAG_GENERATE && expr->index == 1;
    bool is_pure_call = expr->binding && (expr->binding->function->flags & TR_PURE) == TR_PURE;
    if (!is_projection && !is_pure_call && expr->kind != EXPR_CAST)
        return false;
    bool reads_bag = false;
    for (size_t i = 0; i < expr->arg_count; i++) {
        const Expr *arg = expr->args[i];
        if (arg->kind != EXPR_OUTER && arg->kind != EXPR_CONSTANT)
            return false;
        reads_bag |= arg->kind == EXPR_OUTER && arg->type.type == TR_BAG;
    }
    return reads_bag;
}

static const Expr *build_outside(Binder *binder, Expr pattern)
{
    const Expr **args = GUARDED_ARRAY(binder->scratch, const Expr *, pattern.arg_count);
    for (size_t i = 0; i < pattern.arg_count; i++)
        args[i] = pattern.args[i]->kind == EXPR_OUTER ? pattern.args[i]->args[0] : pattern.args[i];
    pattern.args = args;
    return from_outer_scope(binder, build(binder, pattern));
}

const Expr *build(Binder *binder, Expr pattern)
{
    size_t depth = 0;
    for (size_t i = 0; i < pattern.arg_count; i++) {
        if (!pattern.args[i])
            return NULL;
        depth = size_max(depth, depth_of(binder, pattern.args[i]));
    }
    for (size_t i = 0; i < pattern.inner.count; i++)
        depth = size_max(depth, depth_of(binder, pattern.inner.at[i].expr));
    if (depth >= DEEPEST_EXPR) {
        report_too_deep(binder, pattern.where);
        return NULL;
    }
    bool wraps_types = pattern.kind == EXPR_TUPLE || pattern.kind == EXPR_CALL ||
                       pattern.kind == EXPR_BAG_GENERATE || pattern.kind == EXPR_BAG_CROSS;
    if (wraps_types && !check_type_size(binder, &pattern.type, pattern.where))
        return NULL;
    if (pattern.kind == EXPR_CAST && needs_caster(binder, &pattern))
        return call_caster(binder, &pattern);
    if (belongs_outside(&pattern))
        return build_outside(binder, pattern);

    pattern.args = guarded_copy(binder->arena, pattern.args, pattern.arg_count * sizeof(Expr *));
    const Expr *expr = guarded_copy(binder->arena, &pattern, sizeof pattern);
    table_put(&binder->depths, expr, NULL)->number = depth + 1;
    return expr;
}

const Expr *build_unary(Binder *binder, ExprKind kind, Field type, Span where, const Expr *operand)
{
    return build(binder, (Expr){ kind, type, where, .args = &operand, .arg_count = 1 });
}

const Expr *build_binary(Binder *binder, ExprKind kind, Type type, Span where, const Expr *left,
                         const Expr *right)
{
    const Expr *args[] = { left, right };
    return build(binder, (Expr){ kind, field_of(type), where, .args = args, .arg_count = 2 });
}

const Expr *build_test(Binder *binder, ExprKind kind, Span where, ExprList args)
{
    return build(binder, (Expr){ kind, field_of(TR_BOOLEAN), where, .args = args.at,
                                 .arg_count = args.count });
}

const Expr *build_text(Binder *binder, const char *text, size_t length, Span where)
{
    return expr_constant(binder->arena, value_text(text, length), field_of(TR_CHARARRAY), where);
}

const Expr *tuple_field(Binder *binder, const Expr *tuple, size_t index, Span where)
{
    if (!tuple)
        return NULL;
    Field type = tuple->type.fields ? tuple->type.fields[index] : field_of(TR_BYTEARRAY);
    return build(binder,
                 (Expr){ EXPR_FIELD, type, where, .args = &tuple, .arg_count = 1, .index = index });
}

const Expr *from_outer_scope(Binder *binder, const Expr *expr)
{
    return expr ? build_unary(binder, EXPR_OUTER, expr->type, expr->where, expr) : NULL;
}

bool needs_cast(const Field *from, const Field *to)
{
    if (to->type == TR_BYTEARRAY)
        return false;
    if (from->type != to->type || (may_hold_unknown(from) && !may_hold_unknown(to)))
        return true;
    if (!to->fields)
        return false;
    if (from->fields && from->count != to->count)
        return true;
    for (size_t i = 0; i < to->count; i++) {
        Field untyped = field_of(TR_BYTEARRAY);
        if (needs_cast(from->fields ? &from->fields[i] : &untyped, &to->fields[i]))
            return true;
    }
    return false;
}

static const Expr *add_cast(Binder *binder, const Expr *expr, Field type, bool written)
{
    if (!expr || !needs_cast(&expr->type, &type))
        return expr;
    type.name = expr->type.name;
    if (expr->kind == EXPR_CONSTANT && expr->value.type == TR_NULL)
        return expr_constant(binder->arena, tr_null(), type, expr->where);
    bool may_cut = expr->type.type == TR_BYTEARRAY && (type.type == TR_INT || type.type == TR_LONG);
    return build(binder,
                 (Expr){ EXPR_CAST, type, expr->where, &expr, 1, .index = may_cut && !written });
}

const Expr *coerce(Binder *binder, const Expr *expr, Field type)
{
    return add_cast(binder, expr, type, false);
}

const Expr *coerce_as_declared(Binder *binder, const Expr *expr, Field type)
{
    return add_cast(binder, expr, type, true);
}

bool list_add(Binder *binder, ExprList *list, const Expr *expr)
{
    if (!expr || !check_width(binder, list->count + 1, expr->where))
        return false;
    GUARDED_PUSH(binder->scratch, list->at, list->count, expr);
    return true;
}

const Field *list_types(Binder *binder, ExprList list)
{
    Field *types = GUARDED_ARRAY(binder->arena, Field, list.count);
    for (size_t i = 0; i < list.count; i++)
        types[i] = list.at[i]->kind == EXPR_SPREAD ? field_of(TR_BYTEARRAY) : list.at[i]->type;
    return types;
}

bool list_is_ragged(ExprList list)
{
    for (size_t i = 0; i < list.count; i++) {
        if (list.at[i]->kind == EXPR_SPREAD)
            return true;
    }
    return false;
}

Items list_items(Binder *binder, ExprList list)
{
    Item *items = GUARDED_ARRAY(binder->arena, Item, list.count);
    for (size_t i = 0; i < list.count; i++)
        items[i].expr = list.at[i]->kind == EXPR_SPREAD ? list.at[i]->args[0] : list.at[i];
    return (Items){ items, list.count };
}

bool report_too_deep(Binder *binder, Span where)
{
    error_script(binder->err, where, "the expression is nested more than %d levels deep",
                 DEEPEST_EXPR);
    return error_hint(binder->err, "Split it over several statements.");
}
