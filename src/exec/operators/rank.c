/* RANK numbers rows that are already in order. Only the numbering itself is serial: a thread holds
 * its slice back until it ends, takes its turn to number it, and then passes it on. */
#include "exec/operators/packing.h"
#include "value/copy.h"

#define MOST_HELD (32 * MIB)

/* It belongs to the thread whose turn it is. */
typedef struct Rank {
    Packing packing;
    Buffer keys[2]; /* Of the last row and of this one, in turn. */
    int64_t rows;
    int64_t rank;
} Rank;

typedef struct HeldBatch {
    struct HeldBatch *next;
    size_t rows;
    Value *columns[]; /* The ranks, then the input's. */
} HeldBatch;

typedef struct Holding {
    Arena arena;
    HeldBatch *first;
    HeldBatch *last;
} Holding;

static bool open_rank(Operator *op, Context *context)
{
    (void)context;
    Rank *rank = op->state;
    rank->packing = packing_new(&op->execution->arena, 0, op->node->inputs->keys, (Columns){ 0 });
    return true;
}

static void close_rank(Operator *op)
{
    Rank *rank = op->state;
    buffer_free(&rank->keys[0]);
    buffer_free(&rank->keys[1]);
}

static int64_t next_rank(Rank *rank, bool dense, const Batch *batch, size_t row)
{
    const Buffer *last = &rank->keys[rank->rows % 2];
    Buffer *key = &rank->keys[++rank->rows % 2];
    key->length = 0;
    pack_key(key, &rank->packing, batch, row);
    if (key->length == 0 || !keys_equal(key->bytes, key->length, last->bytes, last->length))
        rank->rank = dense ? rank->rank + 1 : rank->rows;
    return rank->rank;
}

static bool number_held(Task *task)
{
    Rank *rank = task->op->state;
    const Node *node = task->op->node;
    for (HeldBatch *held = ((Holding *)task->state)->first; held; held = held->next) {
        Batch input = { held->rows, node->inputs->node->width, (const Value **)held->columns + 1 };
        for (size_t row = 0; row < held->rows; row++)
            held->columns[0][row] = tr_long(next_rank(rank, node->plan->dense, &input, row));
    }
    return !(rank->keys[0].failed || rank->keys[1].failed) ||
           error_no_memory(&task->context->error);
}

static bool emit_held(Task *task)
{
    Holding *holding = task->state;
    bool wanted = true;
    for (const HeldBatch *held = holding->first; held && wanted; held = held->next)
        wanted = task_emit(
            task, &(Batch){ held->rows, task->op->node->width, (const Value **)held->columns });
    holding->first = NULL;
    arena_rewind(&holding->arena, (ArenaMark){ 0 });
    return wanted;
}

static HeldBatch *copy_batch(Arena *arena, const Batch *batch, const bool *live)
{
    size_t column_size = batch->rows * sizeof(Value);
    HeldBatch *held = arena_zeroed(arena, 1, sizeof *held + (1 + batch->width) * sizeof(Value *));
    if (!held || !(held->columns[0] = arena_alloc(arena, column_size)))
        return NULL;
    held->rows = batch->rows;
    for (size_t i = 0; i < batch->width; i++) {
        if (!live[i])
            continue;
        Value *cells = held->columns[1 + i] = arena_copy(arena, batch->columns[i], column_size);
        for (size_t row = 0; row < batch->rows; row++) {
            if (!cells || !value_keep(&cells[row], arena))
                return NULL;
        }
    }
    return held;
}

static bool hold_batch(Task *task, const Batch *batch)
{
    Holding *holding = task->state;
    HeldBatch *held = copy_batch(&holding->arena, batch, task->op->node->inputs->node->live);
    if (!held)
        return error_no_memory(&task->context->error);
    *(holding->first ? &holding->last->next : &holding->first) = held;
    holding->last = held;
    if (arena_used(&holding->arena) < size_min(task->memory, MOST_HELD))
        return true;
    return task_await_turn(task) && number_held(task) && emit_held(task);
}

static bool release_slice(Task *task)
{
    if (((Holding *)task->state)->first && !(task_await_turn(task) && number_held(task)))
        return false;
    task_end_turn(task);
    return emit_held(task);
}

static void stop_holding(Task *task)
{
    arena_free(&((Holding *)task->state)->arena);
}

int64_t operator_ranks_used(const Operator *op)
{
    const Rank *rank = op->state;
    return op->node->plan->dense ? rank->rank : rank->rows;
}

static const Role ranked_input = {
    .state_size = sizeof(Holding),
    .passes_rows_on = true,
    .takes_memory = true,
    .push = hold_batch,
    .end_slice = release_slice,
    .stop = stop_holding,
};

const OperatorType rank_operator = {
    .state_size = sizeof(Rank),
    .open = open_rank,
    .close = close_rank,
    .input = &ranked_input,
};
