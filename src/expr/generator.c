/* Evaluates a Projection, and expands its FLATTENs.
 *
 * The conditions narrow a selection of rows, and the items are computed for those. Each output row
 * is then recorded as an input row plus the current tuple of each flattened item. When a chunk of
 * such records is full, it is copied to the output one column at a time. */
#include "base/interrupt.h"
#include "expr/step.h"
#include "value/bag.h"
#include "value/copy.h"

#include <stdlib.h>

/* A batch is evaluated in pieces, sized so that each takes about this much of the arena.
 * From 128 KiB to 8 MiB, wordcount moved by 10% at most. */
#define PIECE_MEMORY (1 * MIB)
#define FIRST_PIECE_ROWS 16

typedef struct OutputItem {
    const Item *item;
    Step *step;
    const Item *picks; /* For FLATTEN(b.(x, y)): `step` is b itself, and these are x and y. */
    Value part;        /* Flattened: the tuple or lone value that it has reached, */
    Value *parts;      /* and that for each row of the chunk. */
} OutputItem;

struct Generator {
    Arena memory; /* Of a generator that is not inside another. */
    GuardedArena own;
    EvalScope *scope;
    const Projection *projection;
    Step **conditions;
    uint64_t *passed;
    OutputItem *outputs;
    OutputItem **flattened;
    size_t flattened_count;
    size_t piece_rows;

    size_t width; /* Of the output. */
    const Value **columns;
    Value **chunk_columns; /* NULL for a dead one. */
    uint16_t *sources;
    size_t capacity;
    size_t filled;
    Buffer ragged_cells;
    BatchSink sink;
};

/* ---- Making one ---- */

static void make_chunk(Generator *generator)
{
    GuardedArena *arena = generator->scope->arena;
    const Projection *projection = generator->projection;
    size_t fields = 0;
    for (size_t i = 0; i < projection->items.count; i++) {
        size_t width = item_width(&projection->items.at[i]);
        fields += width == ANY_WIDTH ? 1 : width;
    }
    generator->width = projection->ragged ? 1 : fields;
    generator->capacity = batch_capacity(generator->scope->context->workspace->settings, fields);
    generator->columns = GUARDED_ARRAY(arena, const Value *, generator->width);
    generator->chunk_columns = GUARDED_ARRAY(arena, Value *, generator->width);
    generator->sources = guarded_alloc(arena, generator->capacity * sizeof(uint16_t));
    size_t column_size = generator->capacity * sizeof(Value);
    for (size_t i = 0; i < generator->width; i++) {
        if (!projection->live || projection->live[i])
            generator->chunk_columns[i] = guarded_alloc(arena, column_size);
    }
    for (size_t i = 0; i < generator->flattened_count; i++)
        generator->flattened[i]->parts = guarded_alloc(arena, column_size);
    guarded_defer(arena, buffer_release, &generator->ragged_cells);
}

/* Flattening a projection of a bag needs no projected bag. */
static bool flattens_projection(const Item *item)
{
    return item->flatten && expr_is_projection(item->expr) &&
           item->width == item->expr->inner.count;
}

static void compile(Generator *generator, EvalScope *scope, const Projection *projection)
{
    GuardedArena *arena = scope->arena;
    generator->scope = scope;
    generator->projection = projection;
    generator->piece_rows = FIRST_PIECE_ROWS;
    generator->conditions = GUARDED_ARRAY(arena, Step *, projection->condition_count);
    generator->passed = GUARDED_ARRAY(arena, uint64_t, projection->condition_count + 1);
    for (size_t i = 0; i < projection->condition_count; i++)
        generator->conditions[i] = step_compile(scope, projection->conditions[i]);
    generator->outputs = GUARDED_ARRAY(arena, OutputItem, projection->items.count);
    for (size_t i = 0; i < projection->items.count; i++) {
        OutputItem *output = &generator->outputs[i];
        output->item = &projection->items.at[i];
        const Expr *expr = output->item->expr;
        output->picks = flattens_projection(output->item) ? expr->inner.at : NULL;
        output->step = step_compile(scope, output->picks ? expr->args[0] : expr);
        if (output->item->flatten)
            GUARDED_PUSH(arena, generator->flattened, generator->flattened_count, output);
    }
    make_chunk(generator);
}

Generator *generator_compile(EvalScope *scope, const Projection *projection)
{
    Generator *generator = GUARDED_NEW(scope->arena, Generator);
    compile(generator, scope, projection);
    return generator;
}

typedef struct CompileRequest {
    Generator *generator;
    const Projection *projection;
    ExprGlobals *globals;
    Context *context;
} CompileRequest;

static bool compile_request(void *argument)
{
    CompileRequest *request = argument;
    EvalScope *scope = eval_scope_new(&request->generator->own, request->globals, request->context);
    compile(request->generator, scope, request->projection);
    return !context_failed(request->context);
}

Generator *generator_new(const Projection *projection, ExprGlobals *globals, Context *context)
{
    CompileRequest request = { calloc(1, sizeof(Generator)), projection, globals, context };
    if (!request.generator) {
        error_no_memory(&context->error);
        return NULL;
    }
    request.generator->own.plain = &request.generator->memory;
    if (guarded_run(&request.generator->own, compile_request, &request, &context->error))
        return request.generator;
    generator_free(request.generator);
    return NULL;
}

void generator_free(Generator *generator)
{
    if (generator)
        arena_free(&generator->memory);
    free(generator);
}

uint64_t generator_passed(const Generator *generator, size_t conditions)
{
    return generator->passed[conditions];
}

/* ---- Turning a chunk into columns ---- */

static inline Value part_field(Value part, size_t index)
{
    if (part.type == TR_TUPLE)
        return index < part.length ? part.as.fields[index] : tr_null();
    return index == 0 ? part : tr_null();
}

static size_t picked(const OutputItem *output, size_t field)
{
    return output->picks ? output->picks[field].expr->index : field;
}

static const Value *fill_column(const Generator *generator, const OutputItem *output, size_t field,
                                Value *cells)
{
    size_t rows = generator->filled;
    if (output->parts) {
        size_t index = picked(output, field);
        for (size_t i = 0; i < rows; i++)
            cells[i] = part_field(output->parts[i], index);
        return cells;
    }
    Vector column = output->step->out;
    const uint16_t *sources = generator->sources;
    bool in_a_row = !generator->flattened_count && sources[rows - 1] == sources[0] + rows - 1;
    if (in_a_row && column.mask)
        return column.cells + sources[0];
    for (size_t i = 0; i < rows; i++)
        cells[i] = cell_at(column, sources[i]);
    return cells;
}

static void fill_columns(Generator *generator)
{
    size_t column = 0;
    for (size_t i = 0; i < generator->projection->items.count; i++) {
        const OutputItem *output = &generator->outputs[i];
        for (size_t field = 0; field < item_width(output->item); field++, column++) {
            Value *cells = generator->chunk_columns[column];
            generator->columns[column] =
                cells ? fill_column(generator, output, field, cells) : NULL;
        }
    }
}

static void add_fields(Buffer *cells, const OutputItem *output, size_t source, size_t row)
{
    Value value = output->parts ? output->parts[row] : cell_at(output->step->out, source);
    size_t width = item_width(output->item);
    if (width == ANY_WIDTH)
        width = value.type == TR_TUPLE ? value.length : 1;
    else if (output->item->keeps_rest && value.type == TR_TUPLE && value.length > width)
        width = value.length;
    Value *room = (Value *)buffer_reserve(cells, width * sizeof value);
    if (!room)
        return;
    for (size_t field = 0; field < width; field++)
        room[field] = output->parts ? part_field(value, picked(output, field)) : value;
    cells->length += width * sizeof value;
}

static bool fill_tuples(Generator *generator)
{
    Value *tuples = generator->chunk_columns[0];
    generator->columns[0] = tuples;
    Buffer *cells = &generator->ragged_cells;
    cells->length = 0;
    if (!tuples)
        return true;
    buffer_reserve(cells, 0);
    for (size_t row = 0; row < generator->filled; row++) {
        size_t start = cells->length;
        for (size_t i = 0; i < generator->projection->items.count; i++)
            add_fields(cells, &generator->outputs[i], generator->sources[row], row);
        tuples[row] = value_tuple(NULL, (cells->length - start) / sizeof(Value));
    }
    if (cells->failed)
        return error_no_memory(&generator->scope->context->error);
    const Value *fields = (const Value *)cells->bytes; /* It has stopped moving. */
    for (size_t row = 0; row < generator->filled; fields += tuples[row++].length)
        tuples[row].as.fields = fields;
    return true;
}

/* Counts values that had more fields than the schema has room for. It is harmless where an AS list
 * may be meant to take only the first ones. */
static void count_cut_tuples(const Generator *generator, const OutputItem *output)
{
    static const Cause untyped = {
        .text = "FLATTEN dropped fields of an untyped value that no AS list names",
    };
    static const Cause unlisted = {
        .text = "fields past the end of an AS list were dropped",
        .hint = "To keep them, give each a name in the list, or leave AS out.",
        .harmless = true,
    };
    const Item *item = output->item;
    if (!item_may_cut(item))
        return;
    const Cause *cause = item->expr->type.type == TR_BYTEARRAY ? &untyped : &unlisted;
    for (size_t row = 0; row < generator->filled; row++) {
        Value part = output->parts[row];
        if (part.type == TR_TUPLE && part.length > item->width)
            context_count(generator->scope->context, item->expr->where, cause, part);
    }
}

static bool flush(Generator *generator)
{
    if (generator->filled == 0)
        return true;
    for (size_t i = 0; i < generator->flattened_count; i++)
        count_cut_tuples(generator, generator->flattened[i]);
    if (!generator->projection->ragged)
        fill_columns(generator);
    else if (!fill_tuples(generator))
        return false;
    Batch batch = { generator->filled, generator->width, generator->columns };
    generator->filled = 0;
    return interrupt_check(&generator->scope->context->error) &&
           generator->sink.push(generator->sink.self, &batch);
}

/* ---- Flattening ---- */

static bool expand(Generator *generator, size_t level, uint16_t row);

/* The tuples of the last flattened item go into the chunk together. */
static inline bool add_parts(Generator *generator, size_t level, uint16_t row, const Value *parts,
                             size_t count)
{
    while (count > 0) {
        size_t from = generator->filled;
        size_t taken = size_min(count, generator->capacity - from);
        uint16_t *sources = generator->sources + from;
        Value *last = generator->flattened[level]->parts + from;
        for (size_t i = 0; i < taken; i++) {
            sources[i] = row;
            last[i] = parts[i];
        }
        for (OutputItem **outer = generator->flattened; outer < generator->flattened + level;
             outer++) {
            for (size_t i = from; i < from + taken; i++)
                (*outer)->parts[i] = (*outer)->part;
        }
        generator->filled += taken;
        if (generator->filled == generator->capacity && !flush(generator))
            return false;
        parts += taken;
        count -= taken;
    }
    return true;
}

static inline bool reach_parts(Generator *generator, size_t level, uint16_t row, const Value *parts,
                               size_t count)
{
    if (level + 1 == generator->flattened_count)
        return add_parts(generator, level, row, parts, count);
    for (size_t i = 0; i < count; i++) {
        generator->flattened[level]->part = parts[i];
        if (!expand(generator, level + 1, row))
            return false;
    }
    return true;
}

static bool expand_bag(Generator *generator, size_t level, uint16_t row, Value bag)
{
    for (const BagBlock *block = &bag.as.bag->first; block; block = bag_pass_block(block)) {
        if (!reach_parts(generator, level, row, block->tuples, block->count))
            return false;
        /* Flush before leaving a spilled block: touching it later would page it back in for good.
         */
        if (block->mapped_size && !flush(generator))
            return false;
    }
    return true;
}

static bool expand(Generator *generator, size_t level, uint16_t row)
{
    Value value = cell_at(generator->flattened[level]->step->out, row);
    if (value.type == TR_BAG)
        return expand_bag(generator, level, row, value);
    if (value.type != TR_MAP)
        return reach_parts(generator, level, row, &value, 1);
    for (size_t i = 0; i < value.length; i++) {
        Value pair = value_tuple(value.as.fields + 2 * i, 2);
        if (!reach_parts(generator, level, row, &pair, 1))
            return false;
    }
    return true;
}

/* ---- Running ---- */

static bool emit_rows(Generator *generator, Selection rows)
{
    generator->filled = 0;
    if (generator->flattened_count) {
        for (size_t i = 0; i < rows.count; i++) {
            if (!expand(generator, 0, rows.at[i]))
                return false;
        }
        return flush(generator);
    }
    for (size_t done = 0; done < rows.count; done += generator->capacity) {
        generator->filled = size_min(generator->capacity, rows.count - done);
        memcpy(generator->sources, rows.at + done, generator->filled * sizeof *rows.at);
        if (!flush(generator))
            return false;
    }
    return true;
}

bool generator_emit(Generator *generator, const Batch *batch, BatchSink sink)
{
    const Projection *projection = generator->projection;
    Selection rows = eval_scope_enter(generator->scope, batch);
    generator->passed[0] += rows.count;
    for (size_t i = 0; i < projection->condition_count; i++) {
        if (!step_select(generator->conditions[i], &rows))
            return false;
        generator->passed[i + 1] += rows.count;
    }
    for (size_t i = 0; i < projection->items.count; i++) {
        if (!step_run(generator->outputs[i].step, rows))
            return false;
    }
    generator->sink = sink;
    return emit_rows(generator, rows);
}

static bool run_piece(Generator *generator, const Batch *batch, size_t from, size_t rows,
                      BatchSink sink)
{
    if (rows == batch->rows)
        return generator_emit(generator, batch, sink);
    const Value **columns =
        context_alloc(generator->scope->context, batch->width * sizeof *columns);
    if (!columns)
        return false;
    for (size_t i = 0; i < batch->width; i++)
        columns[i] = batch->columns[i] ? batch->columns[i] + from : NULL;
    return generator_emit(generator, &(Batch){ rows, batch->width, columns }, sink);
}

bool generator_run(Generator *generator, const Batch *batch, BatchSink sink)
{
    Arena *arena = &generator->scope->context->arena;
    ArenaMark mark = arena_mark(arena);
    size_t used_before = arena_used(arena);
    for (size_t done = 0; done < batch->rows;) {
        size_t rows = size_min(generator->piece_rows, batch->rows - done);
        bool ran = run_piece(generator, batch, done, rows, sink);
        size_t fitting = rows * PIECE_MEMORY / (arena_used(arena) - used_before + 1);
        arena_rewind(arena, mark);
        if (!ran)
            return false;
        if (fitting < rows || fitting > generator->piece_rows)
            generator->piece_rows =
                size_clamp(fitting, 1, size_min(8 * generator->piece_rows, BATCH_ROWS));
        done += rows;
    }
    return true;
}

/* ---- A single value ---- */

typedef struct Result {
    Value value;
    Arena *keep;
    Error *err;
} Result;

static bool keep_result(void *self, const Batch *batch)
{
    Result *result = self;
    result->value = batch->columns[0][0];
    return value_keep(&result->value, result->keep) || error_no_memory(result->err);
}

Value expr_evaluate(const Expr *expr, ExprGlobals *globals, Context *context, Arena *keep)
{
    Projection projection = { .items = { &(Item){ .expr = expr }, 1 } };
    Result result = { tr_null(), keep, &context->error };
    Generator *generator = generator_new(&projection, globals, context);
    bool ran = generator &&
               generator_run(generator, &(Batch){ .rows = 1 }, (BatchSink){ keep_result, &result });
    generator_free(generator);
    return ran ? result.value : tr_null();
}
