/* names.h - what a name means: a field, an alias in a block, a relation or a DEFINE. */
#pragma once

#include "plan/bind/binder.h"

/* ---- Relations and definitions ---- */

const Relation *find_relation(const Binder *binder, const char *alias); /* Or NULL; knows "@". */
/* Fails if there is none, and otherwise records that the statement reads it. */
const Relation *use_relation(Binder *binder, const char *alias, Span where);

const Definition *find_definition(const Binder *binder, const char *name); /* Or NULL. */
/* Looks through a DEFINE. With `has_options`, the call's items are the constructor's arguments. */
bool bind_callee(Binder *binder, const AstNode *call, bool has_options, Callee *callee);

/* ---- Fields ---- */

#define NO_FIELD SIZE_MAX
#define SEVERAL_FIELDS (SIZE_MAX - 1)

const char *name_without_prefix(const char *name); /* What follows the last "::". */

/* Whether `name` is all of `full_name`, or its end after a "::". */
bool name_ends(const char *full_name, const char *name);

/* The index of the field with exactly this name, or else of the only one named `prefix::name`.
 * Otherwise NO_FIELD or SEVERAL_FIELDS. */
size_t find_field(Binder *binder, const Field *schema, const char *name);

/* The index that an AST_NAME or AST_POSITION has among the scope's own fields. */
bool bind_index(const Scope *scope, const AstNode *node, size_t *index);

/* ---- Scopes ---- */

const Scope *scope_of_rows(Binder *binder, const Field *schema, const Relation *relation);
const Scope *scope_of_bag(const Scope *outer, const Field *bag);
const Scope *scope_of_nothing(Binder *binder); /* For what may read scalars, but no field. */

const Expr *scope_row(const Scope *scope, Span where); /* The one column of a packed scope. */
const Expr *scope_field(const Scope *scope, size_t index, Span where);
const Expr *bind_own_field(const Scope *scope, const AstNode *node); /* As bind_index finds it. */

/* The value of an expression alias in this scope. A choice or a constant takes the alias's name. */
const Expr *bind_alias_value(const Scope *scope, const Local *local);

/* Whether the name is a field, here or further out, or an alias in the block. */
bool name_is_in_scope(const Scope *scope, const char *name);
const Expr *bind_name(const Scope *scope, const AstNode *node);
