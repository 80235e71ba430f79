/* JOIN and CROSS. One input, the build side, goes into a sorter first. If it fits the budget it
 * then becomes a table, and the other input streams past it. If not, the other input follows it
 * into the sorter, where the build side's rows of each key come first, and the two meet in the
 * merge. */
#include "exec/join_table.h"
#include "exec/sorting.h"
#include "value/bag.h"

#include <stdlib.h>

/* Below this the right input is built whatever the sizes, so that rows keep the left one's order.
 */
#define SMALL_INPUT (1.0 * MIB)

typedef struct Join {
    Sorting sorting;
    size_t build;
    size_t probe;
    size_t first_cell[2]; /* For each input, the first of its live columns among all. */
    JoinTable table;
    size_t table_size; /* Taken from the budget; 0 when there is no table. */
} Join;

static size_t choose_build_side(const Operator *op)
{
    const NodeInput *inputs = op->node->inputs;
    if (inputs[0].outer != inputs[1].outer)
        return inputs[0].outer;
    return op->inputs[1]->size <= SMALL_INPUT || op->inputs[1]->size <= op->inputs[0]->size;
}

static bool open_join(Operator *op, Context *context)
{
    (void)context;
    Join *join = op->state;
    const Node *node = op->node;
    Arena *arena = &op->execution->arena;
    sorting_open(op, CUT_BETWEEN_KEYS);
    join->build = choose_build_side(op);
    join->probe = 1 - join->build;
    for (size_t i = 0; i < 2; i++) {
        const NodeInput *input = &node->inputs[i];
        Columns fields = live_fields(arena, node, input, i ? node->inputs[0].fields.count : 0);
        Packing *packing = &join->sorting.packings[i];
        *packing = packing_new(arena, i == join->probe, input->keys, fields);
        packing->keeps_nulls_apart = true;
        packing->side = i;
        packing->drops_null_keys = !input->outer;
    }
    join->first_cell[1] = join->sorting.packings[0].fields.count;
    return true;
}

static void close_join(Operator *op)
{
    Join *join = op->state;
    join_table_free(&join->table);
    budget_return(&op->execution->tables, join->table_size);
    sorting_close(op);
}

/* A table cannot tell which of its rows found no match, so a FULL join never has one. */
static bool end_join_input(Operator *op, size_t input, Context *context)
{
    Join *join = op->state;
    if (input != join->build || op->node->inputs[input].outer)
        return true;
    size_t size = join_table_size(&join->sorting.sorter);
    if (!budget_take(&op->execution->tables, size))
        return true;
    join->table_size = size;
    bool built =
        join_table_build(&join->table, &join->sorting.sorter, op->execution->threads, context);
    sorting_close(op);
    return built;
}

/* Where an input's fields go in the block's next row. */
static inline Value *cells_for(const Join *join, const RowBlock *block, size_t input)
{
    return block->cells + join->first_cell[input] * block->capacity + block->rows;
}

/* Pads with nulls when `fields` is NULL. */
static inline void put_fields(const Join *join, RowBlock *block, size_t input, const Value *fields)
{
    Value *out = cells_for(join, block, input);
    for (size_t i = 0; i < join->sorting.packings[input].fields.count; i++)
        out[i * block->capacity] = fields ? fields[i] : tr_null();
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
    Record match = record_read(probing->firsts[row]);
    do {
        unpack_fields(task->context, &join->sorting.packings[join->build],
                      unpack_begin(task->context, match), probing->keys,
                      cells_for(join, block, join->build), block->capacity);
        if (!add_probed(task, batch, row))
            return false;
    } while (join_table_next(&match));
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
    if (input == join->build)
        return &sorting_input;
    if (op->inputs_done == 0)
        return NULL;
    return join->table_size ? &probing_input : &sorting_input;
}

/* ---- Meeting in the merge ---- */

static bool next_is_from(const Merging *merging, bool starts_key, size_t tag)
{
    const Merge *merge = &merging->merge;
    return merge->record && (starts_key || merge->repeats_key) &&
           unpack_begin(merge->context, *merge->record).tag == tag;
}

/* Takes the merge's record. NULL on failure. */
static const Value *take_fields(Task *task, size_t input)
{
    Merging *merging = task->state;
    Context *context = task->context;
    const Packing *packing = &((Sorting *)task->op->state)->packings[input];
    Value *fields = context_cells(context, packing->fields.count);
    if (fields)
        unpack_fields(context, packing, unpack_begin(context, merging_hold(merging, context)),
                      merging->keys, fields, 1);
    merge_next(&merging->merge);
    return context_failed(context) ? NULL : fields;
}

static Value gather_built(Task *task)
{
    const Join *join = task->op->state;
    Arena *arena = &task->context->arena;
    size_t width = join->sorting.packings[join->build].fields.count;
    BagBuilder bag = bag_begin(task->context);
    for (bool first = true; next_is_from(task->state, first, 0); first = false) {
        ArenaMark mark = arena_mark(arena);
        bool copies = bag.large != NULL;
        const Value *fields = take_fields(task, join->build);
        if (fields)
            bag_add_tuple(&bag, value_tuple(fields, width));
        if (copies)
            arena_rewind(arena, mark);
    }
    return bag_end(&bag);
}

static inline bool add_pair(Task *task, const Value *probed, const Value *built)
{
    const Join *join = task->op->state;
    RowBlock *block = &((Merging *)task->state)->block;
    put_fields(join, block, join->probe, probed);
    put_fields(join, block, join->build, built);
    return ++block->rows < block->capacity || row_block_emit(block, task);
}

static bool pair_with_bag(Task *task, const Value *probed, Value bag)
{
    for (const BagBlock *block = &bag.as.bag->first; block; block = bag_pass_block(block)) {
        for (size_t i = 0; i < block->count; i++) {
            if (!add_pair(task, probed, block->tuples[i].as.fields))
                return false;
        }
        if (block->mapped_size && !row_block_emit(&((Merging *)task->state)->block, task))
            return false;
    }
    return true;
}

static bool join_one_key(Task *task)
{
    Merging *merging = task->state;
    const Join *join = task->op->state;
    const NodeInput *inputs = task->op->node->inputs;
    Arena *arena = &task->context->arena;
    Value built = gather_built(task);
    if (built.type != TR_BAG)
        return false;
    ArenaMark mark = arena_mark(arena);
    size_t used = arena_used(arena);
    bool unmatched = bag_size(built) == 0;
    size_t probes = 0;
    for (; next_is_from(merging, unmatched && probes == 0, 1); probes++) {
        const Value *probed = take_fields(task, join->probe);
        if (!probed || !pair_with_bag(task, probed, built) ||
            (unmatched && inputs[join->probe].outer && !add_pair(task, probed, NULL)))
            return false;
        if (arena_used(arena) - used < BATCH_MEMORY)
            continue;
        if (!row_block_emit(&merging->block, task))
            return false;
        arena_rewind(arena, mark);
    }
    if (probes == 0 && inputs[join->build].outer && !pair_with_bag(task, NULL, built))
        return false;
    return merging_row_added(merging, task, bag_is_large(built));
}

static bool produce_joined(Task *task)
{
    Merging *merging = task->state;
    for (merge_start(&merging->merge); merging->merge.record;) {
        if (!join_one_key(task))
            return false;
    }
    return row_block_emit(&merging->block, task);
}

static const Role joined_source = {
    .state_size = sizeof(Merging),
    .verb = "joining",
    .prepare = merging_prepare,
    .start = merging_start,
    .claim = merging_claim,
    .produce = produce_joined,
    .stop = merging_stop,
    .progress = merging_progress,
};

const OperatorType join_operator = {
    .state_size = sizeof(Join),
    .open = open_join,
    .close = close_join,
    .choose_input = choose_join_input,
    .input_done = end_join_input,
    .source = &joined_source,
};
