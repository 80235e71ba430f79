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

/* No default, so that the compiler finds a kind that cannot be evaluated. */
static Evaluator evaluator_of(ExprKind kind)
{
    switch (kind) {
    case EXPR_CONSTANT:
        return (Evaluator){ NULL, 0, prepare_constant };
    case EXPR_OUTER:
        return (Evaluator){ NULL, 0, prepare_outer };
    case EXPR_SCALAR:
        return (Evaluator){ NULL, 0, prepare_scalar };
    case EXPR_FIELD:
        return (Evaluator){ run_field, ALL_ARGS, NULL };
    case EXPR_TAIL:
        return (Evaluator){ run_tail, ALL_ARGS, NULL };
    case EXPR_TUPLE:
        return (Evaluator){ run_tuple, ALL_ARGS, NULL };
    case EXPR_SPREAD:
        return (Evaluator){ run_spread, ALL_ARGS, NULL };
    case EXPR_LOOKUP:
        return (Evaluator){ run_lookup, ALL_ARGS, NULL };
    case EXPR_CAST:
        return (Evaluator){ run_cast, ALL_ARGS, NULL };
    case EXPR_CALL:
        return (Evaluator){ run_call, ALL_ARGS, prepare_call };
    case EXPR_NEGATE:
        return (Evaluator){ run_negate, ALL_ARGS, NULL };
    case EXPR_ADD:
    case EXPR_SUBTRACT:
    case EXPR_MULTIPLY:
    case EXPR_DIVIDE:
    case EXPR_MODULO:
        return (Evaluator){ run_arithmetic, ALL_ARGS, NULL };
    case EXPR_EQUAL:
    case EXPR_NOT_EQUAL:
    case EXPR_LESS:
    case EXPR_LESS_EQUAL:
    case EXPR_GREATER:
    case EXPR_GREATER_EQUAL:
        return (Evaluator){ run_comparison, ALL_ARGS, NULL };
    case EXPR_IN:
        return (Evaluator){ run_in, 1, prepare_in };
    case EXPR_AND:
    case EXPR_OR:
        return (Evaluator){ run_connective, 0, NULL };
    case EXPR_NOT:
        return (Evaluator){ run_not, ALL_ARGS, NULL };
    case EXPR_IS_NULL:
        return (Evaluator){ run_is_null, ALL_ARGS, NULL };
    case EXPR_CHOICE:
        return (Evaluator){ run_choice, 0, NULL };
    case EXPR_BAG_FILTER:
        return (Evaluator){ run_bag_operator, ALL_ARGS, prepare_bag_filter };
    case EXPR_BAG_GENERATE:
        return (Evaluator){ run_bag_operator, ALL_ARGS, prepare_bag_generate };
    case EXPR_BAG_ORDER:
        return (Evaluator){ run_bag_operator, ALL_ARGS, prepare_bag_order };
    case EXPR_BAG_DISTINCT:
    case EXPR_BAG_LIMIT:
    case EXPR_BAG_CROSS:
        return (Evaluator){ run_bag_operator, ALL_ARGS, NULL };
    case EXPR_COLUMN:
    case EXPR_KIND_COUNT:
        break;
    }
    return (Evaluator){ 0 };
}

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
    Evaluator kind = evaluator_of(expr->kind);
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

/* Narrows `rows` to those that a shared step has not done, and notes them as done. */
static bool skip_done(Step *step, Selection *rows)
{
    size_t total = step->scope->batch->rows;
    if (!step->done) {
        step->complete = rows->count == total;
        if (step->complete)
            return true;
        step->done = context_alloc(step_context(step), total);
        if (!step->done)
            return false;
        memset(step->done, false, total);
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
