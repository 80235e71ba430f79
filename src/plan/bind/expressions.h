/* expressions.h - syntax becomes typed expressions, with every implicit cast spelled out.
 * The builders here pass a NULL operand on as a NULL result, so a chain of them needs one check. */
#pragma once

#include "plan/bind/binder.h"

/* A zeroed list is empty. It lives in the scratch arena. */
typedef struct ExprList {
    const Expr **at;
    size_t count;
} ExprList;

/* ---- Building (build.c) ---- */

/* Makes an Expr like `pattern`, with its own copy of the args. Refuses one past DEEPEST_EXPR. */
const Expr *build(Binder *binder, Expr pattern);
const Expr *build_unary(Binder *binder, ExprKind kind, Field type, Span where, const Expr *operand);
const Expr *build_binary(Binder *binder, ExprKind kind, Type type, Span where, const Expr *left,
                         const Expr *right);
const Expr *build_test(Binder *binder, ExprKind kind, Span where, ExprList args); /* A boolean. */
const Expr *build_text(Binder *binder, const char *text, size_t length, Span where);

const Expr *tuple_field(Binder *binder, const Expr *tuple, size_t index, Span where);
const Expr *from_outer_scope(Binder *binder, const Expr *expr);

/* Whether a value of one type has to be cast to serve as the other. */
bool needs_cast(const Field *from, const Field *to);
const Expr *coerce(Binder *binder, const Expr *expr, Field type); /* Casts if need be. */
/* The same for a type in AS, which like a written cast may cut a fraction without a warning. */
const Expr *coerce_as_declared(Binder *binder, const Expr *expr, Field type);

bool list_add(Binder *binder, ExprList *list, const Expr *expr); /* False for NULL. */
bool list_is_ragged(ExprList list);                     /* Whether it holds an EXPR_SPREAD. */
const Field *list_types(Binder *binder, ExprList list); /* A spread counts as one bytearray. */
Items list_items(Binder *binder, ExprList list);        /* A spread gives its tuple. */

bool report_too_deep(Binder *binder, Span where);

/* ---- Binding (expressions.c) ---- */

const Expr *bind_expr(const Scope *scope, const AstNode *node);

/* Adds the expression to a list, or each field of a `*` or a range. Where no schema says how many
 * those are, it adds an EXPR_SPREAD. */
bool bind_expanded(const Scope *scope, const AstNode *node, ExprList *list);
bool bind_list(const Scope *scope, AstNode *const *nodes, size_t count, ExprList *list);

/* `use` words the error: "the condition of FILTER". */
const Expr *bind_condition(const Scope *scope, const AstNode *node, const char *use);
const Expr *bind_row_count(const Scope *scope, const AstNode *node); /* LIMIT's, as a long. */
bool node_is_columns(const AstNode *node); /* A name, a position, `*` or a range. */
bool bind_order(const Scope *scope, const Statement *statement, Items *keys); /* Or a RANK's. */

/* ---- The kinds of node that have files of their own ---- */

typedef const Expr *NodeBinder(const Scope *scope, const AstNode *node);

NodeBinder bind_constant, bind_tuple, bind_bag, bind_map, bind_map_constant; /* literals.c */
NodeBinder bind_negation, bind_arithmetic, bind_comparison, bind_matches, bind_is_null, bind_in,
    bind_logic, bind_bincond, bind_case, bind_cast; /* operators.c */
NodeBinder bind_call;                               /* calls.c */

const Expr *call_function(Binder *binder, Callee callee, ExprList args);
const Expr *call_builtin(Binder *binder, const char *name, ExprList args, Span where);
