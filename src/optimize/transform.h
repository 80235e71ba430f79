/* transform.h - walking and rebuilding expressions, each shared part once.
 * `depth` counts the bag operators that an expression lies inside, less the EXPR_OUTERs that lead
 * back out. At depth 0 a column is the relation's; deeper down it is a bag's tuple. */
#pragma once

#include "optimize/graph.h"

typedef struct Transform Transform;

/* Returns a replacement, or NULL to leave the expression alone. */
typedef const Expr *Rule(Transform *transform, const Expr *expr, size_t depth);

/* Set the graph, either rule or both, and `data`. */
struct Transform {
    Graph *graph;
    Rule *before; /* On the way down; what it returns is not looked into. */
    Rule *after;  /* On the way up, once the parts have been transformed. */
    void *data;
    PointerMap done;
};

const Expr *transform_expr(Transform *transform, const Expr *expr, size_t depth);
/* Every expression of a node, in place. */
void transform_node(Transform *transform, Node *node);

/* Puts columns[i] in the place of each column i. */
Transform substitution(Graph *graph, const Expr *const *columns);
/* Sets marks[i] for each column i that is read. */
Transform column_marker(Graph *graph, bool *marks);

typedef struct ExprFacts {
    size_t height;
    bool impure;   /* It calls a function that must see exactly its own rows. */
    bool calls;    /* It calls any function, and so might fail. */
    bool counts;   /* Some part of it may count bad data. */
    bool branches; /* Some part of it is computed only for some rows. */
    bool captures; /* It reads an outer row or a scalar. */
    bool spreads;  /* One of its own arguments is an EXPR_SPREAD. */
} ExprFacts;

ExprFacts expr_facts(Graph *graph, const Expr *expr);
bool expr_may_count(const Expr *expr); /* As ExprFacts.counts, but leaving out its parts. */
bool call_may_count(const Binding *binding);
ExprFacts facts_union(ExprFacts a, ExprFacts b);

bool has_untyped_key(
    Items keys); /* Whether an ORDER by them must see all its rows; see text_order.h. */

Expr *expr_clone(Graph *graph, const Expr *expr);
const Expr *expr_null(Graph *graph, Field type);
bool expr_is_plain_tuple(Graph *graph, const Expr *expr); /* An EXPR_TUPLE with no EXPR_SPREAD. */
