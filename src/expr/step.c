#include "expr/step.h"

#include "expr/kernels.h"

#define ALL_ARGS SIZE_MAX

typedef struct Evaluator {
    Kernel *kernel;
    size_t eager_args;
    void (*prepare)(Step *step);
} Evaluator;

static void prepare_constant(Step *step)
{
    step->out = (Vector){ &step->expr->value, 0 };
}

static void prepare_scalar(Step *step)
{
    ExprGlobals *globals = step->scope->globals;
    Value row = globals->scalar(globals->self, step->expr->relation);
    step->out = (Vector){ guarded_copy(step->scope->arena, &row, sizeof row), 0 };
}

static void prepare_outer(Step *step)
{
    EvalScope *scope = step->scope;
    Capture capture = { step_compile(scope->parent, step->expr->args[0]), step };
    GUARDED_PUSH(scope->arena, scope->captures, scope->capture_count, capture);
}

/* EXPR_COLUMN needs none. */
static const Evaluator evaluators[EXPR_KIND_COUNT] = {
    [EXPR_CONSTANT] = { NULL, 0, prepare_constant },
    [EXPR_OUTER] = { NULL, 0, prepare_outer },
    [EXPR_SCALAR] = { NULL, 0, prepare_scalar },
    [EXPR_FIELD] = { run_field, ALL_ARGS, NULL },
    [EXPR_TAIL] = { run_tail, ALL_ARGS, NULL },
    [EXPR_TUPLE] = { run_tuple, ALL_ARGS, NULL },
    [EXPR_SPREAD] = { run_spread, ALL_ARGS, NULL },
    [EXPR_LOOKUP] = { run_lookup, ALL_ARGS, NULL },
    [EXPR_CAST] = { run_cast, ALL_ARGS, NULL },
    [EXPR_CALL] = { run_call, ALL_ARGS, prepare_call },
    [EXPR_NEGATE] = { run_negate, ALL_ARGS, NULL },
    [EXPR_ADD] = { run_arithmetic, ALL_ARGS, NULL },
    [EXPR_SUBTRACT] = { run_arithmetic, ALL_ARGS, NULL },
    [EXPR_MULTIPLY] = { run_arithmetic, ALL_ARGS, NULL },
    [EXPR_DIVIDE] = { run_arithmetic, ALL_ARGS, NULL },
    [EXPR_MODULO] = { run_arithmetic, ALL_ARGS, NULL },
    [EXPR_EQUAL] = { run_comparison, ALL_ARGS, NULL },
    [EXPR_NOT_EQUAL] = { run_comparison, ALL_ARGS, NULL },
    [EXPR_LESS] = { run_comparison, ALL_ARGS, NULL },
    [EXPR_LESS_EQUAL] = { run_comparison, ALL_ARGS, NULL },
    [EXPR_GREATER] = { run_comparison, ALL_ARGS, NULL },
    [EXPR_GREATER_EQUAL] = { run_comparison, ALL_ARGS, NULL },
    [EXPR_IN] = { run_in, 1, prepare_in },
    [EXPR_AND] = { run_connective, 0, NULL },
    [EXPR_OR] = { run_connective, 0, NULL },
    [EXPR_NOT] = { run_not, ALL_ARGS, NULL },
    [EXPR_IS_NULL] = { run_is_null, ALL_ARGS, NULL },
    [EXPR_CHOICE] = { run_choice, 0, NULL },
    [EXPR_BAG_FILTER] = { run_bag_operator, ALL_ARGS, prepare_bag_filter },
    [EXPR_BAG_GENERATE] = { run_bag_operator, ALL_ARGS, prepare_bag_generate },
    [EXPR_BAG_ORDER] = { run_bag_operator, ALL_ARGS, prepare_bag_order },
    [EXPR_BAG_DISTINCT] = { run_bag_operator, ALL_ARGS, NULL },
    [EXPR_BAG_LIMIT] = { run_bag_operator, ALL_ARGS, NULL },
    [EXPR_BAG_CROSS] = { run_bag_operator, ALL_ARGS, NULL },
};

EvalScope *eval_scope_new(GuardedArena *arena, ExprGlobals *globals, Context *context)
{
    EvalScope *scope = GUARDED_NEW(arena, EvalScope);
    *scope =
        (EvalScope){ .context = context, .globals = globals, .arena = arena, .steps.arena = arena };
    return scope;
}

EvalScope *eval_scope_new_inner(EvalScope *parent)
{
    EvalScope *scope = eval_scope_new(parent->arena, parent->globals, parent->context);
    scope->parent = parent;
    return scope;
}

#define COUNT_4(from) (from), (from) + 1, (from) + 2, (from) + 3
#define COUNT_16(from) COUNT_4(from), COUNT_4(from + 4), COUNT_4(from + 8), COUNT_4(from + 12)
#define COUNT_64(from) COUNT_16(from), COUNT_16(from + 16), COUNT_16(from + 32), COUNT_16(from + 48)
#define COUNT_256(from)                                                                            \
    COUNT_64(from), COUNT_64(from + 64), COUNT_64(from + 128), COUNT_64(from + 192)

Selection eval_scope_enter(EvalScope *scope, const Batch *batch)
{
    static const uint16_t every_row[] = { COUNT_256(0), COUNT_256(256), COUNT_256(512),
                                          COUNT_256(768) };
    _Static_assert(COUNT_OF(every_row) == BATCH_ROWS, "one number for each row");
    scope->batch = batch;
    scope->stamp++;
    return (Selection){ every_row, batch->rows };
}

Step *step_compile(EvalScope *scope, const Expr *expr)
{
    Step *step = pointer_map_get(&scope->steps, expr, 0);
    if (step) {
        step->shared = true;
        return step;
    }
    Evaluator kind = evaluators[expr->kind];
    step = GUARDED_NEW(scope->arena, Step);
    *step = (Step){ .expr = expr,
                    .scope = scope,
                    .kernel = kind.kernel,
                    .eager_args = size_min(kind.eager_args, expr->arg_count) };
    if (kind.kernel) {
        step->args = GUARDED_ARRAY(scope->arena, Step *, expr->arg_count);
        for (size_t i = 0; i < expr->arg_count; i++)
            step->args[i] = step_compile(scope, expr->args[i]);
    }
    if (kind.prepare)
        kind.prepare(step);
    pointer_map_put(&scope->steps, expr, 0, step);
    return step;
}

static bool note_first_rows(Step *step, Selection rows)
{
    step->complete = rows.count == step->scope->batch->rows;
    if (step->complete || rows.count == 0)
        return true;
    uint16_t *copy = step_row_list(step, rows.count);
    if (copy)
        step->first = (Selection){ memcpy(copy, rows.at, rows.count * sizeof *copy), rows.count };
    return copy != NULL;
}

/* Narrows `rows` to those that a shared step has not done, and notes them as done. Its users mostly
 * ask for the same rows. */
static bool skip_done(Step *step, Selection *rows)
{
    Selection first = step->first;
    if (first.count == 0)
        return note_first_rows(step, *rows);
    if (rows->count == first.count &&
        memcmp(rows->at, first.at, first.count * sizeof *first.at) == 0) {
        rows->count = 0;
        return true;
    }
    if (!step->done) {
        size_t total = step->scope->batch->rows;
        step->done = context_alloc(step_context(step), total);
        if (!step->done)
            return false;
        memset(step->done, false, total);
        for (size_t i = 0; i < first.count; i++)
            step->done[first.at[i]] = true;
    }
    uint16_t *fresh = step_row_list(step, rows->count);
    if (!fresh)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        fresh[count] = rows->at[i];
        count += !step->done[rows->at[i]];
        step->done[rows->at[i]] = true;
    }
    *rows = (Selection){ fresh, count };
    return true;
}

bool step_run(Step *step, Selection rows)
{
    EvalScope *scope = step->scope;
    if (!step->kernel) {
        if (step->expr->kind == EXPR_COLUMN)
            step->out = (Vector){ scope->batch->columns[step->expr->index], SIZE_MAX };
        return true;
    }
    if (step->stamp != scope->stamp) {
        step->out = (Vector){ context_cells(scope->context, scope->batch->rows), SIZE_MAX };
        step->stamp = scope->stamp;
        step->complete = false;
        step->first.count = 0;
        step->done = NULL;
    }
    if (step->complete)
        return true;
    if (!step->out.cells || (step->shared && !skip_done(step, &rows)))
        return false;
    if (rows.count == 0)
        return true;
    for (size_t i = 0; i < step->eager_args; i++) {
        if (!step_run(step->args[i], rows))
            return false;
    }
    return step->kernel(step, rows, (Value *)step->out.cells) && !context_failed(scope->context);
}

bool step_select(Step *step, Selection *rows)
{
    uint16_t *kept = step_row_list(step, rows->count);
    if (!kept || !step_run(step, *rows))
        return false;
    Vector truths = step->out;
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        Value truth = cell_at(truths, rows->at[i]);
        kept[count] = rows->at[i];
        count += (truth.type == TR_BOOLEAN) & (truth.as.integer != 0);
    }
    *rows = (Selection){ kept, count };
    return true;
}
