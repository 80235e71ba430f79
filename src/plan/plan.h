/* plan.h - the logical plan: a typed graph of relational steps, with every name resolved.
 * Nodes never change once made, so an alias is just a pointer, and threads share them. Rewrites
 * work on a copy.
 *
 * The kinds are few. SPLIT, SAMPLE and ASSERT are filters; CUBE is a FOREACH and a GROUP; the types
 * in a LOAD's AS, and the conversions of a UNION, are a FOREACH of casts. */
#pragma once

#include "expr/expr.h"
#include "format/spec.h"
#include "value/batch.h"

typedef enum PlanKind {
    PLAN_LOAD,    /* `load`, fitted to the schema's width but not cast */
    PLAN_ROWS,    /* the batches of `supplier`, which already have the schema's types */
    PLAN_FILTER,  /* the rows for which `condition` is true */
    PLAN_FOREACH, /* `items`; with no schema, their fields are laid end to end in one tuple */
    PLAN_GROUP,   /* the key (a tuple, if it has several parts), then a bag for each input */
    PLAN_JOIN,    /* two inputs' columns side by side; with no keys it is a CROSS */
    PLAN_UNION,   /* inputs that already have the columns of the result */
    PLAN_DISTINCT,
    PLAN_ORDER,   /* by `items` */
    PLAN_LIMIT,   /* `count`, a long that reads no column */
    PLAN_RANK,    /* a long, then the input's columns; neighbours with equal `items`, if any, tie */
    PLAN_STREAM,  /* through `command` */
    PLAN_STORE,   /* to `store` */
    PLAN_COLLECT, /* to `sink`, in order, from one thread at a time */
    PLAN_ASSERT,  /* reads every row of an ASSERT's filter; if that fails, so does its job */
} PlanKind;

typedef struct Plan Plan;

typedef struct PlanInput {
    const Plan *plan;
    Items keys; /* GROUP and JOIN. They have the same types on every input. */
    bool outer; /* JOIN: its rows are kept when nothing matches. */
} PlanInput;

/* Rows that come from this process, not from a file. Each job that reads them calls `supply` once,
 * to push them all. It returns false when `sink` does, or after failing the context. */
typedef struct RowSupplier {
    bool (*supply)(void *self, Context *context, BatchSink sink);
    void *self;
} RowSupplier;

/* One side of a STREAM command. */
typedef struct StreamPort {
    const char *file; /* NULL for standard input or output. */
    Callee callee;
} StreamPort;

typedef struct StreamCommand {
    const char *command;
    StreamPort input;
    StreamPort output;
    StoreFunction sink;         /* Writes `input`. */
    const LoadSpec *load;       /* Reads `output`; as for a LOAD, the plan casts afterwards. */
    const char *const *shipped; /* From SHIP and CACHE. */
    size_t shipped_count;
} StreamCommand;

/* JOIN and RANK count columns, not fields: an input without a schema is one column of tuples, so
 * their own schema is always known, and a FOREACH then flattens that column. */
struct Plan {
    PlanKind kind;
    const char *alias; /* Of the statement that it is a part of; NULL if that has none. */
    Span where;
    Field schema;
    const PlanInput *inputs;
    size_t input_count;
    size_t parallel; /* From PARALLEL; 0 if not given. */

    const char *pig_latin; /* For EXPLAIN: the statements of the query that ends here, or NULL. */

    const Expr *condition;
    const Expr *count;
    Items items;
    bool dense; /* RANK leaves no gaps. */
    RowSupplier supplier;
    const LoadSpec *load;
    const StoreSpec *store;
    const StreamCommand *command;
    BatchSink sink;
};

/* The node starts with the schema of `input`, which may be NULL. */
Plan *plan_new(GuardedArena *arena, PlanKind kind, const Plan *input, Span where);
