#include "exec/operators/sorting.h"

#include <stdlib.h>

void sorting_open(Operator *op, SortCuts cuts)
{
    Sorting *sorting = op->state;
    sorter_open(&sorting->sorter, &op->execution->workspace);
    sorting->packings = GUARDED_ARRAY(&op->execution->arena, Packing, op->node->input_count);
    for (size_t i = 0; op->type->packing && i < op->node->input_count; i++)
        sorting->packings[i] = op->type->packing(&op->execution->arena, op->node, i);
    sorting->cuts = cuts;
}

const Role *sorting_role(const Operator *op, size_t input)
{
    return ((const Sorting *)op->state)->packings[input].role;
}

void sorting_close(Operator *op)
{
    sorter_close(&((Sorting *)op->state)->sorter);
}

/* ---- Rows in ---- */

bool sorting_start(Task *task)
{
    Sorting *sorting = task->op->state;
    *(SortWriter *)task->state = sort_writer_open(&sorting->sorter, task->memory, task->context);
    return true;
}

bool sorting_add(Task *task, const Packing *packing, const Batch *batch, size_t first_row)
{
    SortWriter *writer = task->state;
    for (size_t row = first_row; row < batch->rows; row++) {
        Buffer *record = sort_record_begin(writer, task->context->slice);
        unsigned flags = pack_key(record, packing, batch, row);
        if (!sort_record_end_key(writer, !((flags & KEY_HAS_NULL) && packing->drops_null_keys)))
            continue;
        pack_payload(record, packing, batch, row, flags);
        if (!sort_record_end(writer))
            return false;
    }
    return true;
}

bool sorting_push(Task *task, const Batch *batch)
{
    return sorting_add(task, &((Sorting *)task->op->state)->packings[task->input], batch, 0);
}

bool sorting_flush(Task *task)
{
    return sort_writer_flush(task->state);
}

void sorting_stop(Task *task)
{
    sort_writer_close(task->state);
}

const Role sorting_input = {
    .state_size = sizeof(SortWriter),
    .takes_memory = true,
    .start = sorting_start,
    .push = sorting_push,
    .flush = sorting_flush,
    .stop = sorting_stop,
};

/* ---- Rows out ---- */

bool row_block_open(RowBlock *block, size_t width, const bool *live, Context *context)
{
    size_t live_count = 0;
    for (size_t i = 0; i < width; i++)
        live_count += !live || live[i];
    size_t capacity = batch_capacity(context->workspace->settings, live_count);
    /* Columns a power of two apart would all compete for the same few lines of the cache: sort took
     * 1.63 s that way, against 1.38 s. */
    capacity -= capacity >= 256 ? 4 : 0;
    *block = (RowBlock){ .cells = malloc((live_count * capacity + 1) * sizeof(Value)),
                         .capacity = capacity,
                         .columns = calloc(width + 1, sizeof(Value *)),
                         .width = width };
    if (!block->cells || !block->columns)
        return error_no_memory(&context->error);
    for (size_t i = 0, next = 0; i < width; i++) {
        if (!live || live[i])
            block->columns[i] = block->cells + capacity * next++;
    }
    return true;
}

void row_block_close(RowBlock *block)
{
    free(block->cells);
    free(block->columns);
}

bool row_block_emit(RowBlock *block, Task *task)
{
    Batch batch = { block->rows, block->width, block->columns };
    block->rows = 0;
    return batch.rows ? task_emit(task, &batch) : !context_failed(task->context);
}

bool merging_prepare(Operator *op, Context *context)
{
    Sorting *sorting = op->state;
    return sorter_seal(&sorting->sorter, sorting->cuts, op->execution->threads, context);
}

bool merging_start(Task *task)
{
    Merging *merging = task->state;
    Sorting *sorting = task->op->state;
    const Node *node = task->op->node;
    merging->keys = calloc(sorting->packings->keys.count + 1, sizeof(Value));
    return (merging->keys || error_no_memory(&task->context->error)) &&
           row_block_open(&merging->block, node->width, node->live, task->context) &&
           sorter_merge_open(&sorting->sorter, &merging->merge, task->context);
}

bool merging_claim(Task *task)
{
    return sorter_claim(&((Sorting *)task->op->state)->sorter, &((Merging *)task->state)->merge);
}

void merging_stop(Task *task)
{
    Merging *merging = task->state;
    merge_close(&merging->merge);
    row_block_close(&merging->block);
    free(merging->keys);
}

double merging_progress(const Operator *op)
{
    return sorter_progress(&((const Sorting *)op->state)->sorter);
}
