/* step.h - an expression made ready to run on one thread. Private to src/expr.
 *
 * A Step computes one Expr for chosen rows of the batch in hand, and writes each result at its
 * row's own place. Conditions narrow the choice, so a branch that is not taken is never computed.
 * A step that several others use remembers the rows that it has done. */
#pragma once

#include "base/pointer_map.h"
#include "expr/generator.h"

typedef struct Step Step;
typedef struct EvalScope EvalScope;

/* Row numbers, rising. */
typedef struct Selection {
    const uint16_t *at;
    size_t count;
} Selection;

typedef struct Vector {
    const Value *cells;
    size_t mask; /* All ones, or 0 where one cell stands for every row. */
} Vector;

static inline Value cell_at(Vector column, size_t row)
{
    return column.cells[row & column.mask];
}

/* Sets out[r] for each r in `rows`. False on failure. */
typedef bool Kernel(Step *step, Selection rows, Value *out);

struct Step {
    const Expr *expr;
    EvalScope *scope;
    Kernel *kernel; /* NULL for a step that only points at values. */
    Step **args;
    size_t eager_args; /* Arguments evaluated before the kernel, which evaluates the rest itself. */
    void *state;       /* The kernel's own. */
    Vector out;
    uint64_t stamp; /* The batch that `out` belongs to. */
    bool shared;
    bool complete;   /* Every row is done. */
    Selection first; /* The rows that a shared step did first, if they were not all. */
    bool *done;      /* For each row, once it has been asked for other rows than those. */
};

/* A value that a bag operator takes from the row around it. */
typedef struct Capture {
    Step *outer;
    Step *inner;
} Capture;

/* The steps that read the same rows: a relation's, or the tuples of a bag. */
struct EvalScope {
    EvalScope *parent;
    Context *context;
    ExprGlobals *globals;
    GuardedArena *arena; /* Holds the steps, and is used only while they are made. */
    PointerMap steps;
    Capture *captures;
    size_t capture_count;
    const Batch *batch;
    uint64_t stamp;
};

EvalScope *eval_scope_new(GuardedArena *arena, ExprGlobals *globals, Context *context);
EvalScope *eval_scope_new_inner(EvalScope *parent);
/* Makes `batch` the current one, and returns a selection of all its rows. */
Selection eval_scope_enter(EvalScope *scope, const Batch *batch);

/* Never NULL. If a function would not open, the context has failed. */
Step *step_compile(EvalScope *scope, const Expr *expr);
bool step_run(Step *step, Selection rows);
/* Narrows `rows` to those for which the step is true. */
bool step_select(Step *step, Selection *rows);

static inline Context *step_context(const Step *step)
{
    return step->scope->context;
}

static inline uint16_t *step_row_list(const Step *step, size_t count)
{
    return context_alloc(step_context(step), count * sizeof(uint16_t));
}

/* ---- The generator, as bag operators use it ---- */

Generator *generator_compile(EvalScope *scope, const Projection *projection);
/* Like generator_run, but it never rewinds the arena. */
bool generator_emit(Generator *generator, const Batch *batch, BatchSink sink);
