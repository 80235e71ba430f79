/* generate.h - FOREACH: the aliases of its block, the items of GENERATE, and the types in AS.
 * Rows are first made with the types that their values have, and a second step then casts them to
 * the types that AS declares. LOAD and STREAM share that second step. */
#pragma once

#include "plan/bind/binder.h"

/* A field of the result. */
typedef struct OutputColumn {
    Field given;
    Field wanted;
    Span where;
} OutputColumn;

typedef struct OutputColumns {
    OutputColumn *at; /* In the scratch arena; NULL when the result has no schema. */
    size_t count;
} OutputColumns;

/* The schemas before and after the casts. Both have the wanted names; they are the same when
 * columns_need_casts is false. */
Field columns_given(Binder *binder, OutputColumns columns);
Field columns_wanted(Binder *binder, OutputColumns columns);
bool columns_need_casts(OutputColumns columns);
/* `scope` has the given schema. */
Items columns_casts(const Scope *scope, OutputColumns columns);

bool bind_generate(const Scope *scope, AstList nodes, Items *items, OutputColumns *columns);

/* FLATTEN is normally cut to its schema: one field for an untyped value, or the fields that AS
 * lists for tuples of unknown width. For output that needs no schema, this lifts the cut. An
 * untyped value then gives all its fields, and so does a tuple with AS if no later item would be
 * shifted. Returns whether it changed any item. */
bool widen_untyped(Binder *binder, Items *items);

/* Binds a FOREACH's block, if any, and then its GENERATE (nested.c). The aliases stay listed in
 * binder->locals, though no longer in scope. */
bool bind_foreach_body(const Scope *scope, const Statement *statement, Items *items,
                       OutputColumns *columns);
