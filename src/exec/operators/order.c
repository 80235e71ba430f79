/* ORDER, and the spool, which is an ORDER with no keys. A spool keeps each row's Context.pig_task,
 * as the record's tag; or with `pig_tasks` it deals the rows out anew, and may then have keys. */
#include "exec/operators/sorting.h"
#include "value/text_order.h"

typedef struct Order {
    Sorting sorting;
    uint64_t dealt; /* Rows so far. It belongs to the thread whose turn it is. */
} Order;

static bool deals_rows(const Node *node)
{
    return node->kind == NODE_SPOOL && node->pig_tasks;
}

static bool open_order(Operator *op, Context *context)
{
    (void)context;
    bool keeps_keys_whole = deals_rows(op->node) && op->node->inputs->keys.count;
    sorting_open(op, keeps_keys_whole ? CUT_BETWEEN_KEYS : CUT_ANYWHERE);
    ((Sorting *)op->state)->sorter.limit = op->node->top;
    return true;
}

static void survey_key(Task *task, const Batch *batch, size_t key)
{
    const Node *node = task->op->node;
    const Expr *expr = node->plan->items.at[key].expr;
    if (!text_order_applies(&expr->type))
        return;
    const Value *cells = batch->columns[node->inputs->keys.at[key]];
    TextOrder survey = { .evidence.owner = node_owner(node) };
    for (size_t row = 0; row < batch->rows; row++)
        text_order_add(&survey, cells[row]);
    text_order_suspect(task->context, &survey, expr->where, expr->type.name);
}

static bool push_unsorted(Task *task, const Batch *batch)
{
    if (task->op->node->kind == NODE_SPOOL) {
        Packing tagged = *((Sorting *)task->op->state)->packings;
        tagged.tag = task->context->pig_task;
        return sorting_add(task, &tagged, batch, 0);
    }
    /* A SEND packs for a spool too, whose keys are not its plan's. */
    size_t surveyed =
        size_min(task->op->node->inputs->keys.count, task->op->node->plan->items.count);
    for (size_t key = 0; key < surveyed; key++)
        survey_key(task, batch, key);
    return sorting_push(task, batch);
}

static bool settle_keys(Operator *op, size_t input, Context *context)
{
    (void)input;
    return op->node->kind == NODE_SPOOL || context_settle(context, node_owner(op->node));
}

static const Role unsorted_input = {
    .state_size = sizeof(SortWriter),
    .takes_memory = true,
    .start = sorting_start,
    .push = push_unsorted,
    .flush = sorting_flush,
    .stop = sorting_stop,
};

static Packing order_packing(GuardedArena *arena, const Node *node, size_t input)
{
    const NodeInput *rows = &node->inputs[input];
    Packing packing = packing_new(arena, 0, rows->keys, live_fields(arena, node, rows, 0));
    packing.role = &unsorted_input;
    for (size_t i = 0; node->kind == NODE_ORDER && i < packing.keys.count; i++)
        packing.keys.at[i].order =
            node->plan->items.at[i].descending ? KEY_DESCENDING : KEY_ASCENDING;
    return packing;
}

/* The task of a spool's record in hand. */
static uint64_t spooled_task(Task *task, Unpacking from)
{
    const Node *node = task->op->node;
    if (!deals_rows(node))
        return from.tag;
    Order *order = task->op->state;
    uint64_t row = order->dealt++;
    if (node->inputs->keys.count && ((Merging *)task->state)->merge.repeats_key)
        return task->context->pig_task;
    return node_first_pig_task(node) + row * node->pig_tasks / order->sorting.sorter.records;
}

static bool produce_sorted(Task *task)
{
    Merging *merging = task->state;
    Context *context = task->context;
    const Packing *packing = ((Sorting *)task->op->state)->packings;
    RowBlock *block = &merging->block;
    bool is_spool = task->op->node->kind == NODE_SPOOL;
    if (deals_rows(task->op->node) && !context_await_turn(context))
        return false;
    for (merge_start(&merging->merge); merging->merge.record; merge_next(&merging->merge)) {
        Unpacking from = unpack_begin(context, merge_hold(&merging->merge));
        uint64_t pig_task = is_spool ? spooled_task(task, from) : context->pig_task;
        if (pig_task != context->pig_task && !row_block_emit(block, task))
            return false;
        context->pig_task = pig_task;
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
    .state_size = sizeof(Order),
    .open = open_order,
    .close = sorting_close,
    .packing = order_packing,
    .input = &unsorted_input,
    .input_done = settle_keys,
    .source = &sorted_source,
};
