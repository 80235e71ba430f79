/* GROUP, COGROUP and DISTINCT. All inputs go into one sorter, as rows for a bag or as the
 * combiner's partial states, and each run of records with one key becomes a row. */
#include "exec/key_filter.h"
#include "exec/operators/combiner.h"
#include "exec/operators/sorting.h"
#include "exec/operators/trimmer.h"
#include "value/bag.h"

#include <stdlib.h>

/* What one input has given to the group in hand. */
typedef struct Gathered {
    const NodeInput *input;
    const Packing *packing;
    bool makes_bag;
    BagBuilder bag;
    Aggregators aggregators;
    Value *states; /* Those so far, room for the next record's, and room for a copy. */
    bool has_states;
} Gathered;

typedef struct Grouping {
    Merging merging;
    Gathered *inputs;
    size_t keys_read; /* All of the key's parts, or none. */
    bool needs_keys;  /* For those, or for the fields of a bag. */
    Value *keys;      /* As the first record of the group in hand spells them. */
    bool keys_are_lossy;
} Grouping;

static Packing group_packing(GuardedArena *arena, const Node *node, size_t tag)
{
    const NodeInput *input = &node->inputs[tag];
    bool has_bag = input->bag != NO_COLUMN;
    Packing packing =
        packing_new(arena, tag, input->keys, has_bag ? input->fields : (Columns){ 0 });
    packing.role = !has_bag ? &combining_input : input->top ? &trimming_input : &sorting_input;
    packing.keeps_nulls_apart = node->plan->input_count > 1;
    packing.side = input->side;
    return packing;
}

static bool open_group(Operator *op, Context *context)
{
    (void)context;
    sorting_open(op, CUT_BETWEEN_KEYS);
    if (op->node->filters_keys)
        key_filters_gather(op);
    return true;
}

static bool start_grouping(Task *task)
{
    Grouping *grouping = task->state;
    const Node *node = task->op->node;
    if (memchr(node->live, true, node->inputs->keys.count))
        grouping->keys_read = node->inputs->keys.count;
    grouping->needs_keys = grouping->keys_read > 0;
    grouping->keys = calloc(node->inputs->keys.count + 1, sizeof(Value));
    grouping->inputs = calloc(node->input_count, sizeof(Gathered));
    if (!grouping->keys || !grouping->inputs)
        return error_no_memory(&task->context->error);
    for (size_t i = 0; i < node->input_count; i++) {
        Gathered *gathered = &grouping->inputs[i];
        *gathered = (Gathered){ .input = &node->inputs[i],
                                .packing = &((Sorting *)task->op->state)->packings[i],
                                .makes_bag = node->inputs[i].bag != NO_COLUMN,
                                .bag = bag_begin(task->context) };
        grouping->needs_keys |= gathered->packing->has_key_fields;
        if (!aggregators_open(&gathered->aggregators, &node->inputs[i], task->context))
            return false;
        gathered->states = calloc(3 * gathered->aggregators.state_count + 1, sizeof(Value));
        if (!gathered->states)
            return error_no_memory(&task->context->error);
    }
    return merging_start(task);
}

static void stop_grouping(Task *task)
{
    Grouping *grouping = task->state;
    for (size_t i = 0; grouping->inputs && i < task->op->node->input_count; i++) {
        aggregators_close(&grouping->inputs[i].aggregators);
        free(grouping->inputs[i].states);
    }
    free(grouping->inputs);
    free(grouping->keys);
    merging_stop(task);
}

static void set_cell(RowBlock *block, size_t column, Value value)
{
    if (block->columns[column])
        ((Value *)block->columns[column])[block->rows] = value;
}

/* ---- One group ---- */

/* A buffer is written to and must be aligned, so it cannot stay in its record. */
static void copy_buffers(Context *context, Value *states, size_t count)
{
    for (Value *cell = states; cell < states + count; cell++) {
        if (cell->type == TR_BYTEARRAY)
            *cell = context_copy_bytes(context, TR_BYTEARRAY, cell->as.text, cell->length);
    }
}

static bool points_elsewhere(const Value *states, const Value *before, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (type_has_pointer(states[i].type) &&
            (states[i].type != before[i].type || states[i].as.text != before[i].as.text))
            return true;
    }
    return false;
}

/* Returns whether they were merged in place, so that all that this record allocated can go. */
static inline bool add_states(Context *context, Gathered *gathered, const char *at)
{
    size_t count = gathered->aggregators.state_count;
    bool merges = gathered->has_states;
    Value *read = gathered->states + (merges ? count : 0);
    Value *before = gathered->states + 2 * count;
    for (size_t i = 0; i < count; i++)
        read[i] = row_decode(context, &at);
    if (gathered->aggregators.has_buffers) {
        copy_buffers(context, read, count);
        memcpy(before, gathered->states, count * sizeof *before);
    }
    for (size_t i = 0, offset = 0; merges && i < gathered->aggregators.count; i++) {
        Call *call = &gathered->aggregators.calls[i];
        call_merge(call, gathered->states + offset, read + offset, &context->arena);
        offset += aggregator_state_count(call);
    }
    gathered->has_states = true;
    return merges && gathered->aggregators.has_buffers &&
           !points_elsewhere(gathered->states, before, count);
}

static inline void add_tuple(Context *context, Gathered *gathered, const char *at,
                             const Value *keys)
{
    size_t width = gathered->packing->fields.count;
    Value *fields = context_cells(context, width);
    if (!fields)
        return;
    unpack_past_keys(context, gathered->packing, at, keys, fields, 1);
    bag_add_tuple(&gathered->bag, gathered->input->ragged ? *fields : value_tuple(fields, width));
}

/* Later records share the keys of the first, which stays in the arena, unless spellings differ. */
static inline void add_record(Grouping *grouping, Context *context, bool is_first)
{
    Merging *merging = &grouping->merging;
    ArenaMark mark = arena_mark(&context->arena);
    Unpacking from = unpack_begin(context, merge_hold(&merging->merge));
    Gathered *gathered = &grouping->inputs[from.tag];
    Value *keys = grouping->keys;
    if (is_first) {
        grouping->keys_are_lossy = from.lossy;
        unpack_keys(context, gathered->packing, &from, grouping->needs_keys, keys);
    } else if (from.lossy || grouping->keys_are_lossy) {
        keys = merging->keys;
        unpack_keys(context, gathered->packing, &from, gathered->packing->has_key_fields, keys);
    }
    if (!gathered->makes_bag) {
        if (add_states(context, gathered, from.at))
            arena_rewind(&context->arena, mark);
        return;
    }
    bool copies = gathered->bag.large != NULL;
    add_tuple(context, gathered, from.at, keys);
    if (copies)
        arena_rewind(&context->arena, mark);
}

/* Returns whether the bag is a large one, which should not wait in the block. */
static bool end_bag(RowBlock *block, Gathered *gathered)
{
    Value bag = bag_end(&gathered->bag);
    set_cell(block, gathered->input->bag, bag);
    gathered->bag = bag_begin(gathered->bag.context);
    return bag_is_large(bag);
}

static inline void end_aggregates(RowBlock *block, Gathered *gathered)
{
    if (!gathered->has_states)
        memset(gathered->states, 0, gathered->aggregators.state_count * sizeof(Value));
    gathered->has_states = false;
    for (size_t i = 0, offset = 0; i < gathered->aggregators.count; i++) {
        Call *call = &gathered->aggregators.calls[i];
        set_cell(block, gathered->input->aggregates[i].output,
                 call_finish_aggregate(call, gathered->states + offset));
        offset += aggregator_state_count(call);
    }
}

static bool produce_groups(Task *task)
{
    Grouping *grouping = task->state;
    Merging *merging = &grouping->merging;
    Context *context = task->context;
    Gathered *end = grouping->inputs + task->op->node->input_count;
    for (merge_start(&merging->merge); merging->merge.record;) {
        bool is_first = true;
        do {
            add_record(grouping, context, is_first);
            is_first = false;
            merge_next(&merging->merge);
        } while (merging->merge.repeats_key);
        if (context_failed(context))
            return false;
        bool has_large_bag = false;
        for (Gathered *gathered = grouping->inputs; gathered < end; gathered++) {
            if (gathered->makes_bag)
                has_large_bag |= end_bag(&merging->block, gathered);
            else
                end_aggregates(&merging->block, gathered);
        }
        for (size_t i = 0; i < grouping->keys_read; i++)
            set_cell(&merging->block, i, grouping->keys[i]);
        merging->block.rows++;
        if (!merging_row_added(merging, task, has_large_bag))
            return false;
    }
    return row_block_emit(&merging->block, task);
}

static const Role grouped_source = {
    .state_size = sizeof(Grouping),
    .verb = "grouping",
    .prepare = merging_prepare,
    .start = start_grouping,
    .claim = merging_claim,
    .produce = produce_groups,
    .stop = stop_grouping,
    .progress = merging_progress,
};

const OperatorType group_operator = {
    .state_size = sizeof(Sorting),
    .open = open_group,
    .close = sorting_close,
    .packing = group_packing,
    .choose_input = sorting_role,
    .source = &grouped_source,
};
