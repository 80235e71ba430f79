/* JOIN and CROSS. One input, the build side, is read first. If it fits the budget it becomes a
 * table, and the other input streams past it; an outer build side's rows that found no match come
 * last. If not, both go into a sorter, where the build side's
 * rows of each key come first, and the two meet in the merge. */
#include "exec/operators/join.h"

#include <stdlib.h>

/* Past this many rows for each, a CROSS has too much work in one slice of its streamed input. Going
 * through the sorter is then cheap by comparison, and spreads the work over the threads: a
 * filtered CROSS of a few thousand rows a side took 1.6 times as long without. */
#define WIDE_CROSS 100

static Packing join_packing(GuardedArena *arena, const Node *node, size_t side)
{
    const NodeInput *input = &node->inputs[side];
    Columns fields = live_fields(arena, node, input, side ? node->inputs[0].fields.count : 0);
    Packing packing =
        packing_new(arena, side == node->build ? TAG_BUILD : TAG_PROBE, input->keys, fields);
    packing.role = &sorting_input;
    packing.keeps_nulls_apart = true;
    packing.side = side;
    packing.drops_null_keys = !input->outer;
    return packing;
}

static bool open_join(Operator *op, Context *context)
{
    (void)context;
    Join *join = op->state;
    const Node *node = op->node;
    sorting_open(op, CUT_ANYWHERE);
    join->sorting.sorter.looks_back = true;
    join->build = node->build;
    join->probe = 1 - join->build;
    join->first_cell[1] = join->sorting.packings[0].fields.count;
    return true;
}

static void drop_table(Operator *op)
{
    Join *join = op->state;
    op->bloom = (Bloom){ 0 };
    join_table_free(&join->table);
    join_rows_free(&join->rows, &op->execution->workspace);
    budget_return(&op->execution->tables, join->table_size);
    join->table_size = 0;
}

static void close_join(Operator *op)
{
    drop_table(op);
    sorting_close(op);
}

/* A probe side that comes from other tasks arrives in the sorter. */
static bool may_have_table(const Node *node)
{
    return !node->has_no_table && node->inputs[1 - node->build].node->kind != NODE_RECEIVE;
}

/* The join goes on as a source, whose merge pads these rows. Sorting them gives them an order that
 * does not depend on how the table was laid out. */
static bool sort_unmatched(Operator *op, Context *context)
{
    Join *join = op->state;
    Sorter *sorter = &join->sorting.sorter;
    sorter_open(sorter, context->workspace);
    sorter->looks_back = true;
    SortWriter writer = sort_writer_open(sorter, context->workspace->thread_memory, context);
    bool sorted = join_table_sort_unmatched(&join->table, &writer) && sort_writer_flush(&writer);
    sort_writer_close(&writer);
    drop_table(op);
    op->passed_rows_on = false;
    return sorted;
}

static bool end_join_input(Operator *op, size_t input, Context *context)
{
    Join *join = op->state;
    if (input == join->probe)
        return !join->table.matched || op->satisfied || sort_unmatched(op, context);
    if (!may_have_table(op->node))
        return true;
    if (op->node->inputs->keys.count == 0 && join->sorting.sorter.records > WIDE_CROSS) {
        join->sorting.cuts = CUT_FINELY;
        return true;
    }
    return join_end_build(op, context);
}

/* ---- Streaming past the table ---- */

typedef struct Probing {
    RowBlock block;
    Value *keys;
    HashedKeys hashed;
    const char *firsts[BATCH_ROWS];
    uint16_t sources[BATCH_ROWS]; /* For each row of the block, the probing row. */
    ArenaMark mark;
} Probing;

static bool start_probing(Task *task)
{
    Probing *probing = task->state;
    const Node *node = task->op->node;
    probing->keys = calloc(node->inputs->keys.count + 1, sizeof(Value));
    return (probing->keys || error_no_memory(&task->context->error)) &&
           row_block_open(&probing->block, node->width, node->live, task->context);
}

static void stop_probing(Task *task)
{
    Probing *probing = task->state;
    row_block_close(&probing->block);
    free(probing->keys);
    buffer_free(&probing->hashed.bytes);
}

static bool emit_probed(Task *task, const Batch *batch)
{
    Probing *probing = task->state;
    const Join *join = task->op->state;
    RowBlock *block = &probing->block;
    Columns fields = join->sorting.packings[join->probe].fields;
    for (size_t i = 0; i < fields.count; i++) {
        const Value *in = batch->columns[fields.at[i]];
        Value *out = block->cells + (join->first_cell[join->probe] + i) * block->capacity;
        for (size_t row = 0; row < block->rows; row++) {
            out[row] = in[probing->sources[row]];
            if (out[row].type == TR_DATETIME)
                out[row].zone.id = 0; /* As it would be without a table. */
        }
    }
    bool emitted = row_block_emit(block, task);
    arena_rewind(&task->context->arena, probing->mark);
    return emitted;
}

static inline bool add_probed(Task *task, const Batch *batch, size_t row)
{
    Probing *probing = task->state;
    probing->sources[probing->block.rows++] = (uint16_t)row;
    return probing->block.rows < probing->block.capacity || emit_probed(task, batch);
}

static inline bool add_matches(Task *task, const Batch *batch, size_t row)
{
    Probing *probing = task->state;
    const Join *join = task->op->state;
    RowBlock *block = &probing->block;
    const char *key = record_read(probing->firsts[row]).key;
    for (const char *match = probing->firsts[row]; match; match = join_next(match)) {
        Record record = record_read(match);
        record.key = key;
        unpack_fields(task->context, &join->sorting.packings[join->build],
                      unpack_begin(task->context, record), probing->keys,
                      cells_for(join, block, join->build), block->capacity);
        if (!add_probed(task, batch, row))
            return false;
    }
    return true;
}

static bool probe(Task *task, const Batch *batch)
{
    Probing *probing = task->state;
    const Join *join = task->op->state;
    const Packing *packing = &join->sorting.packings[join->probe];
    if (!hash_keys(&probing->hashed, packing, batch, &task->context->error))
        return false;
    join_table_find(&join->table, &probing->hashed, batch->rows, probing->firsts);
    probing->mark = arena_mark(&task->context->arena);
    bool outer = task->op->node->inputs[join->probe].outer;
    for (size_t row = 0; row < batch->rows; row++) {
        if (probing->firsts[row]) {
            if (!add_matches(task, batch, row))
                return false;
        } else if (outer) {
            put_fields(join, &probing->block, join->build, NULL);
            if (!add_probed(task, batch, row))
                return false;
        }
    }
    return emit_probed(task, batch);
}

static const Role probing_input = {
    .state_size = sizeof(Probing),
    .passes_rows_on = true,
    .start = start_probing,
    .push = probe,
    .stop = stop_probing,
};

static const Role *choose_join_input(const Operator *op, size_t input)
{
    const Join *join = op->state;
    bool has_keys = op->node->inputs->keys.count > 0;
    if (input == join->build)
        return has_keys && may_have_table(op->node) ? &building_input : &sorting_input;
    if (op->inputs_done == 0)
        return NULL;
    return join->table_size ? &probing_input : &sorting_input;
}

const OperatorType join_operator = {
    .state_size = sizeof(Join),
    .open = open_join,
    .close = close_join,
    .packing = join_packing,
    .choose_input = choose_join_input,
    .input_done = end_join_input,
    .source = &joined_source,
};
