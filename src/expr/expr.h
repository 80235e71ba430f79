/* expr.h - typed expressions. They never change once made, and may share parts: a part that is
 * reached twice is still computed once for each row.
 *
 * An expression reads the columns of a batch. Inside a bag operator's `inner` expressions that
 * batch has one column, the bag's tuples, just as a relation without a schema has. */
#pragma once

#include "base/guarded.h"
#include "function/binding.h"
#include "sort/bag_sort.h"

typedef enum ExprKind {
    EXPR_CONSTANT, /* `value` */
    EXPR_COLUMN,   /* column `index` */
    EXPR_OUTER,    /* in `inner`: args[0], which belongs to the scope around the bag operator */
    EXPR_SCALAR,   /* the only row of `relation`, as a tuple; null if it has none */

    EXPR_FIELD,  /* field `index` of the tuple args[0]; null past its end */
    EXPR_TAIL,   /* a tuple of the fields of args[0] from `index` on */
    EXPR_TUPLE,  /* a tuple of the args */
    EXPR_SPREAD, /* as an argument of a call or EXPR_TUPLE: each field of the tuple args[0] */
    EXPR_LOOKUP, /* the entry `value` of the map args[0] */
    EXPR_CAST,   /* args[0] as `type`; `index` is its CastMode */
    EXPR_CALL,   /* `binding` on the args; MATCHES, ASSERT, SAMPLE and CUBE are calls too */

    /* The operands have been cast to one type. */
    EXPR_NEGATE,
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_MODULO,
    EXPR_EQUAL,
    EXPR_NOT_EQUAL,
    EXPR_LESS,
    EXPR_LESS_EQUAL,
    EXPR_GREATER,
    EXPR_GREATER_EQUAL,
    EXPR_IN, /* args[0] equals one of the other args */

    EXPR_AND, /* of any number of args, left to right, stopping early */
    EXPR_OR,
    EXPR_NOT,
    EXPR_IS_NULL,
    EXPR_CHOICE, /* condition, result, condition, result... otherwise; null at a null condition */

    /* Operators on the bag args[0]. A null bag gives an empty one. */
    EXPR_BAG_FILTER,   /* inner[0] is the condition */
    EXPR_BAG_GENERATE, /* `inner` are the items. If `index` is 1, a null bag stays null, as in b.x
                        */
    EXPR_BAG_ORDER, /* `inner` are the keys: a field, a tail or the tuple; keeps `index` tuples, if
                       not 0 */
    EXPR_BAG_DISTINCT,
    EXPR_BAG_LIMIT, /* args[1] is the count, a long */
    EXPR_BAG_CROSS, /* of all the args */

    EXPR_KIND_COUNT
} ExprKind;

typedef struct Expr Expr;

#define ANY_WIDTH SIZE_MAX

/* An expression in a list: an item of GENERATE, or a key. */
typedef struct Item {
    const Expr *expr;
    /* FLATTEN, by the tag met: a tuple gives its fields, a bag a row for each tuple, a map a row of
     * key and value for each entry, and anything else itself. */
    bool flatten;
    /* The fields that a flattened item is padded or cut to. With ANY_WIDTH each tuple gives what it
     * has (a null one gives one null), and the result can have no schema. */
    size_t width;
    bool keeps_rest; /* It is padded to `width` but never cut, so again there is no schema. */
    bool descending; /* For a sort key. */
} Item;

typedef struct Items {
    const Item *at;
    size_t count;
} Items;

struct Expr {
    ExprKind kind;
    Field type; /* With the name that GENERATE would give it. */
    Span where;
    const Expr *const *args;
    size_t arg_count;
    Items inner;
    size_t index;
    Value value;
    const Binding *binding;
    const struct Plan *relation; /* Opaque here. */
};

enum {
    DEEPEST_EXPR = 1000 /* The planner refuses more levels, nested aliases included. */
};

/* expr_new copies the array of args. */
Expr *expr_new(GuardedArena *arena, ExprKind kind, Field type, Span where, const Expr *const *args,
               size_t arg_count);
const Expr *expr_constant(GuardedArena *arena, Value value, Field type, Span where);
const Expr *expr_column(GuardedArena *arena, size_t index, Field type, Span where);
const Expr *expr_field(GuardedArena *arena, const Expr *tuple, size_t index, Field type,
                       Span where);

/* Checks the value of a LIMIT's count. */
bool limit_count(Value value, Span where, uint64_t *count, Error *err);

/* Whether it is just a field of a row without a schema, or of a bag's tuple. */
static inline bool expr_picks_field(const Expr *expr)
{
    return expr->kind == EXPR_FIELD && expr->args[0]->kind == EXPR_COLUMN;
}

/* Whether it is b.x or b.(x, y). */
bool expr_is_projection(const Expr *expr);

/* The fields that an item adds to a row, or ANY_WIDTH. */
static inline size_t item_width(const Item *item)
{
    return item->flatten ? item->width : 1;
}

/* Whether it is flattened to a set width, though the width of its tuples is unknown. */
static inline bool item_may_cut(const Item *item)
{
    const Field *type = &item->expr->type;
    return item->flatten && item->width != ANY_WIDTH && !item->keeps_rest && !type->fields &&
           type->type != TR_MAP;
}

BagOrder expr_bag_order(GuardedArena *arena, const Expr *order); /* Of an EXPR_BAG_ORDER. */
