/* The operators of a nested block. Each makes one bag for each row. */
#include "base/interrupt.h"
#include "expr/kernels.h"
#include "sort/bag_sort.h"
#include "value/bag.h"
#include "value/text_order.h"

/* The state of FILTER and FOREACH: a generator over the bag's tuples. */
typedef struct Inner {
    EvalScope *scope;
    Projection projection;
    Generator *generator;
    bool is_window; /* It only picks a run of neighbouring fields, */
    size_t first;   /* from this one on. */
} Inner;

/* ---- FILTER and FOREACH ---- */

static Inner *prepare_inner(Step *step, Projection projection)
{
    Inner *inner = GUARDED_NEW(step->scope->arena, Inner);
    inner->scope = eval_scope_new_inner(step->scope);
    inner->projection = projection;
    inner->generator = generator_compile(inner->scope, &inner->projection);
    step->state = inner;
    return inner;
}

void prepare_bag_filter(Step *step)
{
    GuardedArena *arena = step->scope->arena;
    Item *tuple = GUARDED_NEW(arena, Item);
    tuple->expr = expr_column(arena, 0, field_of(TR_TUPLE), step->expr->where);
    const Expr *const *condition = &step->expr->inner.at[0].expr;
    prepare_inner(step, (Projection){ condition, 1, { tuple, 1 }, false, NULL });
}

void prepare_bag_generate(Step *step)
{
    Items items = step->expr->inner;
    Inner *inner = prepare_inner(step, (Projection){ .items = items, .ragged = true });
    inner->is_window = items.count > 0;
    for (size_t i = 0; i < items.count && inner->is_window; i++) {
        const Item *item = &items.at[i];
        inner->first = items.at[0].expr->index;
        inner->is_window =
            !item->flatten && expr_picks_field(item->expr) && item->expr->index == inner->first + i;
    }
}

static bool add_borrowed(void *builder, const Batch *batch)
{
    for (size_t row = 0; row < batch->rows; row++) {
        if (!bag_add_tuple(builder, batch->columns[0][row]))
            return false;
    }
    return true;
}

/* Copies the tuple, because the generator reuses its cells. */
static bool add_copied(void *builder, const Batch *batch)
{
    for (size_t row = 0; row < batch->rows; row++) {
        Value tuple = batch->columns[0][row];
        if (!bag_add(builder, tuple.as.fields, tuple.length))
            return false;
    }
    return true;
}

static Value run_inner(const Step *step, size_t row, Value bag)
{
    const Inner *inner = step->state;
    Context *context = step_context(step);
    for (size_t i = 0; i < inner->scope->capture_count; i++) {
        Capture capture = inner->scope->captures[i];
        Vector outer = capture.outer->out;
        capture.inner->out = (Vector){ &outer.cells[row & outer.mask], 0 };
    }
    BagBuilder builder = bag_begin(context);
    if (bag_is_large(bag) && !bag_detach(&builder))
        return tr_null();
    BatchSink sink = { inner->projection.ragged ? add_copied : add_borrowed, &builder };
    size_t most = batch_capacity(context->workspace->settings, inner->scope->steps.count);
    BagReader reader = bag_read(bag);
    const Value *tuples;
    for (size_t count; (count = bag_next_tuples(&reader, most, &tuples));) {
        bool detached = builder.large != NULL;
        ArenaMark mark = arena_mark(&context->arena);
        if (!generator_emit(inner->generator, &(Batch){ count, 1, &tuples }, sink))
            return tr_null();
        if (detached)
            arena_rewind(&context->arena, mark);
    }
    return bag_end(&builder);
}

/* `b.x` on a small bag needs no copy of the fields. Null if some tuple is too short for that. */
static Value window_on(const Step *step, Value bag)
{
    const Inner *inner = step->state;
    size_t width = inner->projection.items.count;
    const BagBlock *block = &bag.as.bag->first;
    Value *tuples = context_cells(step_context(step), block->count);
    for (size_t i = 0; tuples && i < block->count; i++) {
        Value tuple = block->tuples[i];
        if (tuple.type != TR_TUPLE || tuple.length < inner->first + width)
            return tr_null();
        tuples[i] = value_tuple(tuple.as.fields + inner->first, width);
    }
    return tuples ? bag_wrap(step_context(step), tuples, block->count) : tr_null();
}

static Value generate(const Step *step, size_t row, Value bag)
{
    if (bag.type != TR_BAG)
        return step->expr->index ? tr_null() : bag_empty();
    const Inner *inner = step->state;
    Value window = inner->is_window && !bag_is_large(bag) ? window_on(step, bag) : tr_null();
    return window.type == TR_BAG ? window : run_inner(step, row, bag);
}

/* ---- ORDER, DISTINCT and LIMIT ---- */

void prepare_bag_order(Step *step)
{
    BagOrder *order = GUARDED_NEW(step->scope->arena, BagOrder);
    *order = expr_bag_order(step->scope->arena, step->expr);
    step->state = order;
}

static Value order(const Step *step, size_t row, Value bag)
{
    (void)row;
    const BagOrder *by = step->state;
    for (size_t i = 0; i < step->expr->inner.count; i++) {
        const Expr *key = step->expr->inner.at[i].expr;
        if (text_order_applies(&key->type))
            text_order_check_bag(step_context(step), bag, by->keys[i].field, key->where,
                                 key->type.name);
    }
    uint64_t limit = step->expr->index ? step->expr->index : NO_LIMIT;
    return bag_sort(step_context(step), bag, *by, limit);
}

static Value distinct(const Step *step, size_t row, Value bag)
{
    (void)row;
    return bag_distinct(step_context(step), bag, KEY_NULLS_LAST);
}

static Value limit(const Step *step, size_t row, Value bag)
{
    Context *context = step_context(step);
    uint64_t count;
    if (!limit_count(cell_at(step->args[1]->out, row), step->expr->where, &count, &context->error))
        return tr_null();
    if (count >= bag_size(bag))
        return bag.type == TR_BAG ? bag : bag_empty();
    if (!bag_is_large(bag))
        return bag_wrap(context, bag.as.bag->first.tuples, count);
    BagBuilder builder = bag_begin(context);
    BagReader reader = bag_read(bag);
    for (const Value *tuple; count > 0 && (tuple = tr_bag_next(&reader)); count--) {
        if (!bag_add_tuple(&builder, *tuple))
            break;
    }
    return bag_end(&builder);
}

/* ---- CROSS ---- */

typedef struct Product {
    const Step *step;
    size_t row;
    Buffer cells; /* Of the tuples chosen so far. */
    BagBuilder builder;
} Product;

static bool multiply(Product *product, size_t arg)
{
    Context *context = product->builder.context;
    Buffer *cells = &product->cells;
    if (cells->failed)
        return error_no_memory(&context->error);
    if (arg == product->step->expr->arg_count)
        return bag_add(&product->builder, (Value *)cells->bytes, cells->length / sizeof(Value));
    size_t start = cells->length;
    BagReader reader = bag_read(cell_at(product->step->args[arg]->out, product->row));
    for (const Value *tuple; (tuple = tr_bag_next(&reader)); cells->length = start) {
        if (tuple->type == TR_TUPLE)
            buffer_add(cells, tuple->as.fields, tuple->length * sizeof(Value));
        if (!multiply(product, arg + 1))
            return false;
    }
    return interrupt_check(&context->error);
}

static Value cross(const Step *step, size_t row, Value bag)
{
    (void)bag;
    Product product = { .step = step, .row = row, .builder = bag_begin(step_context(step)) };
    multiply(&product, 0);
    buffer_free(&product.cells);
    return bag_end(&product.builder);
}

/* ---- The kernel ---- */

static bool run_captures(const Step *step, Selection rows)
{
    const EvalScope *scope = ((const Inner *)step->state)->scope;
    for (size_t i = 0; i < scope->capture_count; i++) {
        if (!step_run(scope->captures[i].outer, rows))
            return false;
    }
    return true;
}

bool run_bag_operator(Step *step, Selection rows, Value *out)
{
    static Value (*const operators[EXPR_KIND_COUNT])(const Step *, size_t row, Value bag) = {
        [EXPR_BAG_FILTER] = run_inner,  [EXPR_BAG_GENERATE] = generate, [EXPR_BAG_ORDER] = order,
        [EXPR_BAG_DISTINCT] = distinct, [EXPR_BAG_LIMIT] = limit,       [EXPR_BAG_CROSS] = cross,
    };
    ExprKind kind = step->expr->kind;
    if ((kind == EXPR_BAG_FILTER || kind == EXPR_BAG_GENERATE) && !run_captures(step, rows))
        return false;
    for (size_t i = 0; i < rows.count && !context_failed(step_context(step)); i++) {
        size_t row = rows.at[i];
        out[row] = operators[kind](step, row, cell_at(step->args[0]->out, row));
    }
    return true;
}
