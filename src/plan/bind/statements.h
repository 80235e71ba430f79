/* statements.h - statements become plan nodes: plain ones, which the rewrites improve later. */
#pragma once

#include "plan/bind/generate.h"
#include "plan/bind/names.h"

/* Leaves what the statement yields in the binder. */
bool bind_statement(Binder *binder, const Statement *statement);

/* Parses and binds a statement that we have written, among the names of `environment`. Every place
 * in it maps to `where`. NULL after an error. */
Relation *bind_written(const Binder *outer, const Environment *environment, Span where,
                       const char *alias, const char *operation);

/* The relations that a statement reads. NULL after an error. */
const Relation *bind_inputs(Binder *binder, const Statement *statement);

const char *statement_word(const Statement *statement); /* Of one that gives a relation. */

/* ---- For the operators (statements.c) ---- */

/* A node of the current statement. It starts with the schema of `input`, which may be NULL. */
Plan *add_node(Binder *binder, PlanKind kind, const Plan *input, Span where);
const Plan *add_filter(Binder *binder, const Plan *input,
                       const Expr *condition); /* NULL for NULL. */
const Plan *add_foreach(Binder *binder, const Plan *input, Items items, Field schema, Span where);

/* Gives `plan` the schema of the columns, and follows it with their casts if there are any. */
const Plan *add_casts(Binder *binder, Plan *plan, OutputColumns columns);

/* Lays the columns of `plan` end to end in rows without a schema. If `packed` is not NULL, it says
 * which of them hold a whole row. */
const Plan *drop_schema(Binder *binder, const Plan *plan, const bool *packed);

/* The rows to write in a format that needs no schema; see widen_untyped. */
const Plan *whole_rows(Binder *binder, const Plan *plan);

/* Gives a schema the names that STORE and DESCRIBE show, which a property can shorten. */
bool present_schema(Binder *binder, Field *schema, Span where);

static inline const Scope *scope_of_relation(Binder *binder, const Relation *relation)
{
    return scope_of_rows(binder, &relation->plan->schema, relation);
}

/* Each returns the last node of a statement, whose inputs have been resolved. */
typedef const Plan *OperatorBinder(Binder *binder, const Statement *statement,
                                   const Relation *inputs);

OperatorBinder bind_load, bind_store, bind_stream; /* files.c */
OperatorBinder bind_group, bind_cube, bind_join;   /* keyed.c; bind_join serves CROSS too */
OperatorBinder bind_union;                         /* union.c */
OperatorBinder bind_query;                         /* plan/query */
