#include "expr/expr.h"

Expr *expr_new(GuardedArena *arena, ExprKind kind, Field type, Span where, const Expr *const *args,
               size_t arg_count)
{
    Expr *expr = GUARDED_NEW(arena, Expr);
    expr->kind = kind;
    expr->type = type;
    expr->where = where;
    expr->args = guarded_copy(arena, args, arg_count * sizeof *args);
    expr->arg_count = arg_count;
    return expr;
}

const Expr *expr_constant(GuardedArena *arena, Value value, Field type, Span where)
{
    Expr *expr = expr_new(arena, EXPR_CONSTANT, type, where, NULL, 0);
    expr->value = value;
    return expr;
}

const Expr *expr_column(GuardedArena *arena, size_t index, Field type, Span where)
{
    Expr *expr = expr_new(arena, EXPR_COLUMN, type, where, NULL, 0);
    expr->index = index;
    return expr;
}

const Expr *expr_field(GuardedArena *arena, const Expr *tuple, size_t index, Field type, Span where)
{
    Expr *expr = expr_new(arena, EXPR_FIELD, type, where, &tuple, 1);
    expr->index = index;
    return expr;
}

bool expr_is_projection(const Expr *expr)
{
    if (expr->kind != EXPR_BAG_GENERATE || !expr->index || expr->args[0]->type.type != TR_BAG)
        return false;
    for (size_t i = 0; i < expr->inner.count; i++) {
        if (expr->inner.at[i].flatten || !expr_picks_field(expr->inner.at[i].expr))
            return false;
    }
    return expr->inner.count > 0;
}

bool limit_count(Value value, Span where, uint64_t *count, Error *err)
{
    *count = (uint64_t)value.as.integer;
    if (value.type == TR_NULL)
        return error_set(err, ERROR_RUN, where, "the count of this LIMIT is null");
    if (value.as.integer < 0)
        return error_set(err, ERROR_RUN, where, "the count of this LIMIT is negative: %lld",
                         (long long)value.as.integer);
    return true;
}

BagOrder expr_bag_order(GuardedArena *arena, const Expr *order)
{
    Items items = order->inner;
    BagSortKey *keys = GUARDED_ARRAY(arena, BagSortKey, items.count);
    for (size_t i = 0; i < items.count; i++) {
        const Expr *key = items.at[i].expr;
        keys[i] = (BagSortKey){
            .field = key->kind == EXPR_COLUMN ? 0 : key->index,
            .and_later_fields = !expr_picks_field(key),
            .order = items.at[i].descending ? KEY_DESCENDING : KEY_ASCENDING,
        };
    }
    return (BagOrder){ keys, items.count };
}
