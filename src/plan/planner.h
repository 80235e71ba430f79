/* planner.h - resolves the names and types of statements, and turns them into logical plans.
 * A Planner is one environment of aliases and DEFINEs: `run` shares its caller's, and `exec` gets a
 * new one. It owns the plans that it returns, which last until it is freed, and borrows the syntax
 * trees that it has been given for as long. A call that fails changes nothing. It belongs to the
 * interpreter's thread. */
#pragma once

#include "plan/plan.h"
#include "syntax/ast.h"

typedef struct Planner Planner;

/* Borrows both. The registry must hold the builtin formats. */
Planner *planner_new(Registry *registry, const Settings *settings, Error *err);
/* Starts with the names of `original`, which must outlive it and is not changed by it. */
Planner *planner_copy(const Planner *original, Error *err);
void planner_free(Planner *planner); /* Accepts NULL. */

/* What a STORE or ASSERT statement yields; zeroed for any other. */
typedef struct PlannedStore {
    const Plan *plan; /* A PLAN_STORE or PLAN_ASSERT. */
    /* All that it reads, through scalars too. Where load_reads_store holds for one of these and a
     * pending STORE, that STORE must run first. */
    const LoadSpec *const *loads;
    size_t load_count;
} PlannedStore;

/* Takes any statement but a REGISTER or a command. */
bool planner_bind(Planner *planner, const Statement *statement, PlannedStore *store, Error *err);

/* Makes `alias` a relation of supplied rows. Borrows the alias and the schema. */
bool planner_supply(Planner *planner, const char *alias, const Field *schema, RowSupplier supplier,
                    Error *err);

/* The relation that a command has as its input. It may be a statement that has no alias. */
const Plan *planner_input(Planner *planner, const Statement *command, Error *err);

/* Applies an operation in Pig Latin, which calls `relation` "rows" and sees no other name. */
const Plan *planner_apply(Planner *planner, const Plan *relation, const char *operation, Span where,
                          Error *err);

/* In these two, "@" names the latest relation. */
const Plan *planner_relation(Planner *planner, const char *alias, Span where, Error *err);
/* Adds DESCRIBE's line, with its line end. `name` is an alias or "alias::nested_alias". */
bool planner_describe(Planner *planner, const char *name, Span where, Buffer *out, Error *err);

/* The same for a relation that has no alias. `title` may be NULL. */
bool planner_describe_plan(Planner *planner, const Plan *relation, const char *title, Span where,
                           Buffer *out, Error *err);

/* Targets for a job. The first prints the rows as DUMP does; the second hands them to `sink`, at
 * most `limit` of them unless that is negative. */
const Plan *planner_dump(Planner *planner, const Plan *relation, Span where, Error *err);
const Plan *planner_collect(Planner *planner, const Plan *relation, int64_t limit, BatchSink sink,
                            Span where, Error *err);

/* Each alias, and each name from DEFINE, once, oldest first; NULL past the last. */
const char *planner_alias(const Planner *planner, size_t index);
const char *planner_definition(const Planner *planner, size_t index);
