/* GROUP, COGROUP and DISTINCT. All inputs go into one sorter, as rows for a bag or as the
 * combiner's partial states, and each run of records with one key becomes a row. */
#include "exec/combiner.h"
#include "exec/sorting.h"
#include "value/bag.h"

#include <stdlib.h>

/* What one input has given to the group in hand. */
typedef struct Gathered {
    BagBuilder bag;
    Aggregators aggregators;
    Value *states; /* Those so far, then room for the next record's. */
    bool has_states;
} Gathered;

typedef struct Grouping {
    Merging merging;
    Gathered *inputs;
    bool keys_are_read;
} Grouping;

static bool open_group(Operator *op, Context *context)
{
    (void)context;
    Sorting *sorting = op->state;
    const Node *node = op->node;
    sorting_open(op, CUT_BETWEEN_KEYS);
    for (size_t i = 0; i < node->input_count; i++) {
        const NodeInput *input = &node->inputs[i];
        Columns fields = input->bag == NO_COLUMN ? (Columns){ 0 } : input->fields;
        sorting->packings[i] = packing_new(&op->execution->arena, i, input->keys, fields);
        sorting->packings[i].keeps_nulls_apart = node->plan->input_count > 1;
        sorting->packings[i].side = input->side;
    }
    op->size /=
        4; /* Any factor below 1 makes a summary the smaller side of a join with its input. */
    return true;
}

static const Role *choose_group_input(const Operator *op, size_t input)
{
    return op->node->inputs[input].bag == NO_COLUMN ? &combining_input : &sorting_input;
}

static bool start_grouping(Task *task)
{
    Grouping *grouping = task->state;
    const Node *node = task->op->node;
    for (size_t i = 0; i < node->inputs->keys.count; i++)
        grouping->keys_are_read |= node->live[i];
    grouping->inputs = calloc(node->input_count, sizeof(Gathered));
    if (!grouping->inputs)
        return error_no_memory(&task->context->error);
    for (size_t i = 0; i < node->input_count; i++) {
        Gathered *gathered = &grouping->inputs[i];
        if (!aggregators_open(&gathered->aggregators, &node->inputs[i], task->context))
            return false;
        gathered->states = calloc(2 * gathered->aggregators.state_count + 1, sizeof(Value));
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
    merging_stop(task);
}

static void set_cell(RowBlock *block, size_t column, Value value)
{
    if (block->columns[column])
        ((Value *)block->columns[column])[block->rows] = value;
}

/* ---- One group ---- */

static void add_states(Context *context, Gathered *gathered, const char *at)
{
    size_t count = gathered->aggregators.state_count;
    Value *read = gathered->states + (gathered->has_states ? count : 0);
    for (size_t i = 0; i < count; i++)
        read[i] = row_decode(context, &at);
    for (size_t i = 0, offset = 0; gathered->has_states && i < gathered->aggregators.count; i++) {
        Call *call = &gathered->aggregators.calls[i];
        call_merge(call, gathered->states + offset, read + offset, &context->arena);
        offset += aggregator_state_count(call);
    }
    gathered->has_states = true;
}

static void add_record(Task *task, bool is_first)
{
    Grouping *grouping = task->state;
    Merging *merging = &grouping->merging;
    Context *context = task->context;
    ArenaMark mark = arena_mark(&context->arena);
    Unpacking from = unpack_begin(context, merge_hold(&merging->merge));
    const Packing *packing = &((Sorting *)task->op->state)->packings[from.tag];
    const NodeInput *input = &task->op->node->inputs[from.tag];
    Gathered *gathered = &grouping->inputs[from.tag];

    Unpacking past_keys = from;
    bool gives_keys = is_first && grouping->keys_are_read;
    if (gives_keys || input->bag == NO_COLUMN)
        unpack_keys(context, packing, &past_keys, gives_keys, merging->keys);
    for (size_t i = 0; gives_keys && i < packing->keys.count; i++)
        set_cell(&merging->block, i, merging->keys[i]);
    if (input->bag == NO_COLUMN) {
        add_states(context, gathered, past_keys.at);
        return;
    }

    Value *fields = context_cells(context, packing->fields.count);
    if (!fields)
        return;
    unpack_fields(context, packing, from, merging->keys, fields, 1);
    bool copies = gathered->bag.large != NULL;
    bag_add_tuple(&gathered->bag,
                  input->ragged ? *fields : value_tuple(fields, packing->fields.count));
    if (copies)
        arena_rewind(&context->arena, mark);
}

/* Returns whether it made a large bag, which should not wait in the block. */
static bool end_input(RowBlock *block, const NodeInput *input, Gathered *gathered)
{
    if (input->bag != NO_COLUMN) {
        Value bag = bag_end(&gathered->bag);
        set_cell(block, input->bag, bag);
        return bag_is_large(bag);
    }
    if (!gathered->has_states)
        memset(gathered->states, 0, gathered->aggregators.state_count * sizeof(Value));
    for (size_t i = 0, offset = 0; i < input->aggregate_count; i++) {
        Call *call = &gathered->aggregators.calls[i];
        set_cell(block, input->aggregates[i].output,
                 call_finish_aggregate(call, gathered->states + offset));
        offset += aggregator_state_count(call);
    }
    return false;
}

static bool produce_groups(Task *task)
{
    Grouping *grouping = task->state;
    Merging *merging = &grouping->merging;
    const Node *node = task->op->node;
    for (merge_start(&merging->merge); merging->merge.record;) {
        for (size_t i = 0; i < node->input_count; i++) {
            grouping->inputs[i].bag = bag_begin(task->context);
            grouping->inputs[i].has_states = false;
        }
        bool is_first = true;
        do {
            add_record(task, is_first);
            is_first = false;
            merge_next(&merging->merge);
        } while (merging->merge.repeats_key);
        bool has_large_bag = false;
        for (size_t i = 0; i < node->input_count && !context_failed(task->context); i++)
            has_large_bag |= end_input(&merging->block, &node->inputs[i], &grouping->inputs[i]);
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
    .choose_input = choose_group_input,
    .source = &grouped_source,
};
