/* sorting.h - the two ends of an operator that goes through a sorter: the role that packs its input
 * rows, and the parts of a source that merges them again. */
#pragma once

#include "exec/operators/packing.h"

/* The state of such an operator starts with this. */
typedef struct Sorting {
    Sorter sorter;
    Packing *packings; /* For each input. */
    SortCuts cuts;
} Sorting;

/* Takes the packings from the type, if it has them. */
void sorting_open(Operator *op, SortCuts cuts);
void sorting_close(Operator *op);
const Role *sorting_role(const Operator *op, size_t input); /* That of the input's packing. */

extern const Role sorting_input;
/* Its parts, for a task whose state starts with a SortWriter. */
bool sorting_start(Task *task);
bool sorting_push(Task *task, const Batch *batch);
/* Like sorting_push, with a packing of the caller's, and from `first_row` on. */
bool sorting_add(Task *task, const Packing *packing, const Batch *batch, size_t first_row);
bool sorting_flush(Task *task);
void sorting_stop(Task *task);

/* Output rows, gathered by column. Live column i of row r is cells[i * capacity + r]. */
typedef struct RowBlock {
    Value *cells;
    size_t capacity;
    size_t rows;
    const Value **columns;
    size_t width;
} RowBlock;

/* `live` may be NULL, for all columns. */
bool row_block_open(RowBlock *block, size_t width, const bool *live, Context *context);
void row_block_close(RowBlock *block);
bool row_block_emit(RowBlock *block, Task *task); /* Empties it. Does nothing if it is empty. */

/* The state of such an operator's source starts with this. */
typedef struct Merging {
    Merge merge;
    RowBlock block;
    Value *keys; /* Room for unpacking. */
} Merging;

bool merging_prepare(Operator *op, Context *context);
bool merging_start(Task *task);
bool merging_claim(Task *task);
void merging_stop(Task *task);
double merging_progress(const Operator *op);

/* Rows are emitted when the block is full, or when their values take this much of the arena.
 * Building a bag for each user was 1% slower with 64 KiB, and 4% with 4 MiB. */
#define BATCH_MEMORY (512 * KIB)

/* After a row is added to the block: emits it if it is time, and rewinds the whole arena. */
static inline bool merging_row_added(Merging *merging, Task *task, bool must_emit)
{
    Arena *arena = &task->context->arena;
    RowBlock *block = &merging->block;
    if (!must_emit && block->rows < block->capacity && arena_used(arena) < BATCH_MEMORY)
        return true;
    bool emitted = row_block_emit(block, task);
    arena_rewind(arena, (ArenaMark){ 0 });
    return emitted;
}
