/* generator.h - evaluates expressions: a batch goes in, and the batches of a FOREACH come out.
 * A Generator holds one thread's state for a Projection, which threads share. */
#pragma once

#include "expr/expr.h"
#include "runtime/context.h"
#include "value/batch.h"

typedef struct Projection {
    const Expr *const *conditions; /* Each sees only the rows for which those before were true, */
    size_t condition_count;
    Items items;      /* and these only the rows that passed them all. */
    bool ragged;      /* The fields are laid end to end in one column of tuples. */
    const bool *live; /* The output columns that are read; NULL for all. */
} Projection;

typedef struct SerialCall SerialCall;

/* What the threads that evaluate one Projection have in common. */
typedef struct ExprGlobals {
    Value (*scalar)(void *self, const struct Plan *relation);
    void *self;
    /* The single instances of functions that are not TR_PARALLEL. A thread waits for its turn
     * before it touches them. */
    SerialCall *serial_calls;
    bool follows_pig_tasks; /* A PER_PIG_TASK instance is replaced when Context.pig_task changes. */
    size_t first_instance;  /* The number of a cluster's task. */
} ExprGlobals;

void expr_globals_close(ExprGlobals *globals, Context *context);

typedef struct Generator Generator;

/* Borrows its arguments. Failures land in `context`. */
Generator *generator_new(const Projection *projection, ExprGlobals *globals, Context *context);
void generator_free(Generator *generator); /* Accepts NULL. */

/* False if it failed or if the sink stopped it. */
bool generator_run(Generator *generator, const Batch *batch, BatchSink sink);

/* The rows so far that have passed the first `conditions` conditions. */
uint64_t generator_passed(const Generator *generator, size_t conditions);

/* The value of an expression that reads no column, with what it points at copied to `keep`. */
Value expr_evaluate(const Expr *expr, ExprGlobals *globals, Context *context, Arena *keep);
