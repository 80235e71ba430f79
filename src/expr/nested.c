/* The operators of a nested block. Each makes one bag for each row. */
#include "base/interrupt.h"
#include "expr/kernels.h"
#include "sort/bag_sort.h"
#include "value/bag.h"
#include "value/text_order.h"

/* The state of FILTER and FOREACH: steps that read the bag's tuples. */
typedef struct Inner {
    EvalScope *scope;
    Step *condition; /* FILTER */
    Projection projection;
    Generator *generator; /* FOREACH */
    bool is_window;       /* It only picks a run of neighbouring fields, */
    size_t first;         /* from this one on. */
} Inner;

/* ---- FILTER and FOREACH ---- */

static Inner *prepare_inner(Step *step)
{
    Inner *inner = GUARDED_NEW(step->scope->arena, Inner);
    inner->scope = eval_scope_new_inner(step->scope);
    step->state = inner;
    return inner;
}

void prepare_bag_filter(Step *step)
{
    Inner *inner = prepare_inner(step);
    inner->condition = step_compile(inner->scope, step->expr->inner.at[0].expr);
}

void prepare_bag_generate(Step *step)
{
    Items items = step->expr->inner;
    Inner *inner = prepare_inner(step);
    inner->projection = (Projection){ .items = items, .ragged = true };
    inner->generator = generator_compile(inner->scope, &inner->projection);
    inner->is_window = items.count > 0;
    for (size_t i = 0; i < items.count && inner->is_window; i++) {
        const Item *item = &items.at[i];
        inner->first = items.at[0].expr->index;
        inner->is_window =
            !item->flatten && expr_picks_field(item->expr) && item->expr->index == inner->first + i;
    }
}

static size_t tuples_at_once(const Inner *inner)
{
    return batch_capacity(inner->scope->context->workspace->settings, inner->scope->steps.count);
}

static bool select_tuples(const Inner *inner, const Batch *tuples, Selection *kept)
{
    *kept = eval_scope_enter(inner->scope, tuples);
    return step_select(inner->condition, kept) && interrupt_check(&inner->scope->context->error);
}

static bool add_passing(const Inner *inner, const Batch *tuples, BagBuilder *builder)
{
    Selection kept;
    bool added = select_tuples(inner, tuples, &kept);
    for (size_t i = 0; added && i < kept.count; i++)
        added = bag_add_tuple(builder, tuples->columns[0][kept.at[i]]);
    return added;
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
    size_t most = tuples_at_once(inner);
    BagReader reader = bag_read(bag);
    const Value *tuples;
    for (size_t count; (count = bag_next_tuples(&reader, most, &tuples));) {
        bool detached = builder.large != NULL;
        ArenaMark mark = arena_mark(&context->arena);
        Batch batch = { count, 1, &tuples };
        if (inner->condition
                ? !add_passing(inner, &batch, &builder)
                : !generator_emit(inner->generator, &batch, (BatchSink){ add_copied, &builder }))
            return tr_null();
        if (detached)
            arena_rewind(&context->arena, mark);
    }
    return bag_end(&builder);
}

/* Gives each tuple of the rows' bags the captured values of its row. */
static bool spread_captures(const Step *step, Selection rows, size_t total)
{
    const EvalScope *scope = ((const Inner *)step->state)->scope;
    for (size_t c = 0; c < scope->capture_count; c++) {
        Value *cell = context_cells(scope->context, total);
        if (!cell)
            return false;
        scope->captures[c].inner->out = (Vector){ cell, SIZE_MAX };
        for (size_t i = 0; i < rows.count; i++) {
            for (size_t left = bag_size(cell_at(step->args[0]->out, rows.at[i])); left > 0; left--)
                *cell++ = cell_at(scope->captures[c].outer->out, rows.at[i]);
        }
    }
    return true;
}

/* Tests the `total` tuples of the rows' small bags as one batch. */
static bool filter_together(const Step *step, Selection rows, size_t total, Value *out)
{
    Context *context = step_context(step);
    Vector bags = step->args[0]->out;
    Value *tuples = context_cells(context, total);
    if (!tuples || !spread_captures(step, rows, total))
        return false;
    for (size_t i = 0, end = 0; i < rows.count; i++) {
        Value bag = cell_at(bags, rows.at[i]);
        for (size_t k = 0; k < bag_size(bag); k++)
            tuples[end++] = bag.as.bag->first.tuples[k];
    }
    Selection kept;
    if (!select_tuples(step->state, &(Batch){ total, 1, &(const Value *){ tuples } }, &kept))
        return false;
    for (size_t i = 0, end = 0, next = 0; i < rows.count; i++) {
        size_t first = next;
        end += bag_size(cell_at(bags, rows.at[i]));
        for (; next < kept.count && kept.at[next] < end; next++)
            tuples[next] = tuples[kept.at[next]];
        out[rows.at[i]] =
            next > first ? bag_wrap(context, tuples + first, next - first) : bag_empty();
    }
    return true;
}

static bool filter_bags(const Step *step, Selection rows, Value *out)
{
    size_t most = tuples_at_once(step->state);
    for (size_t from = 0, to; from < rows.count && !context_failed(step_context(step)); from = to) {
        size_t total = 0;
        for (to = from; to < rows.count; to++) {
            Value bag = cell_at(step->args[0]->out, rows.at[to]);
            if (bag_is_large(bag) || total + bag_size(bag) > most)
                break;
            total += bag_size(bag);
        }
        if (total > 0) {
            if (!filter_together(step, (Selection){ rows.at + from, to - from }, total, out))
                return false;
            continue;
        }
        to += to == from;
        for (const uint16_t *row = rows.at + from; row < rows.at + to; row++)
            out[*row] = run_inner(step, *row, cell_at(step->args[0]->out, *row));
    }
    return true;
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
        [EXPR_BAG_GENERATE] = generate, [EXPR_BAG_ORDER] = order, [EXPR_BAG_DISTINCT] = distinct,
        [EXPR_BAG_LIMIT] = limit,       [EXPR_BAG_CROSS] = cross,
    };
    ExprKind kind = step->expr->kind;
    if ((kind == EXPR_BAG_FILTER || kind == EXPR_BAG_GENERATE) && !run_captures(step, rows))
        return false;
    if (kind == EXPR_BAG_FILTER)
        return filter_bags(step, rows, out);
    for (size_t i = 0; i < rows.count && !context_failed(step_context(step)); i++) {
        size_t row = rows.at[i];
        out[row] = operators[kind](step, row, cell_at(step->args[0]->out, row));
    }
    return true;
}
