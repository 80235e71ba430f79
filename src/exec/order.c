/* ORDER, and the spool, which is an ORDER with no keys. */
#include "exec/sorting.h"

static bool open_order(Operator *op, Context *context)
{
    (void)context;
    Sorting *sorting = op->state;
    const Node *node = op->node;
    Arena *arena = &op->execution->arena;
    sorting_open(op, CUT_ANYWHERE);
    sorting->sorter.limit = node->top;
    Packing *packing = sorting->packings;
    *packing = packing_new(arena, 0, node->inputs->keys, live_fields(arena, node, node->inputs, 0));
    for (size_t i = 0; i < packing->keys.count; i++)
        packing->keys.at[i].order =
            node->plan->items.at[i].descending ? KEY_DESCENDING : KEY_ASCENDING;
    return true;
}

static bool produce_sorted(Task *task)
{
    Merging *merging = task->state;
    Context *context = task->context;
    const Packing *packing = ((Sorting *)task->op->state)->packings;
    RowBlock *block = &merging->block;
    for (merge_start(&merging->merge); merging->merge.record; merge_next(&merging->merge)) {
        Unpacking from = unpack_begin(context, merge_hold(&merging->merge));
        unpack_fields(context, packing, from, merging->keys, block->cells + block->rows++,
                      block->capacity);
        if (!merging_row_added(merging, task, false))
            return false;
    }
    return row_block_emit(block, task);
}

static const Role sorted_source = {
    .state_size = sizeof(Merging),
    .verb = "merging",
    .prepare = merging_prepare,
    .start = merging_start,
    .claim = merging_claim,
    .produce = produce_sorted,
    .stop = merging_stop,
    .progress = merging_progress,
};

const OperatorType order_operator = {
    .state_size = sizeof(Sorting),
    .open = open_order,
    .close = sorting_close,
    .input = &sorting_input,
    .source = &sorted_source,
};
