#include "exec/key_filter.h"

#include "exec/operators/join.h"

/* A filter that keeps most of a batch is left out for this many more. */
#define RESTING_BATCHES 31

/* A list. */
struct ActiveFilter {
    const KeyFilter *plan;
    Bloom bloom;
    unsigned resting;
    ActiveFilter *next;
};

bool key_filters_are_pending(const Operator *op, size_t input)
{
    const NodeInput *from = &op->node->inputs[input];
    for (size_t i = 0; i < from->key_filter_count; i++) {
        if (operator_of(op->execution, from->key_filters[i].join)->inputs_done == 0)
            return true;
    }
    return false;
}

bool key_filters_start(Task *task, Arena *arena)
{
    const NodeInput *input = &task->op->node->inputs[task->input];
    for (size_t i = 0; i < input->key_filter_count; i++) {
        const KeyFilter *plan = &input->key_filters[i];
        const Join *join = operator_of(task->op->execution, plan->join)->state;
        if (!join->table.bloom_count)
            continue;
        ActiveFilter *filter = ARENA_ARRAY(arena, ActiveFilter, 1);
        if (!filter)
            return error_no_memory(&task->context->error);
        *filter =
            (ActiveFilter){ plan, join_table_bloom(&join->table, plan->key), 0, task->filters };
        task->filters = filter;
    }
    return true;
}

/* Narrows `rows`, which is not yet filled in if `count` is all of the batch. */
static size_t select_rows(ActiveFilter *filter, const Batch *batch, uint16_t *rows, size_t count)
{
    if (filter->resting) {
        filter->resting--;
        return count;
    }
    const Value *keys = batch->columns[filter->plan->column];
    Bloom bloom = filter->bloom;
    bool is_whole = count == batch->rows;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        size_t row = is_whole ? i : rows[i];
        rows[kept] = (uint16_t)row;
        kept += bloom_may_have(bloom, keys[row]);
    }
    /* Which batches a thread sees is chance, and must not decide whether a table fits. */
    if (kept > count - count / 4 && !filter->plan->feeds_table)
        filter->resting = RESTING_BATCHES;
    return kept;
}

bool key_filters_push(Task *task, const Batch *batch)
{
    uint16_t rows[BATCH_ROWS];
    size_t count = batch->rows;
    for (ActiveFilter *filter = task->filters; filter; filter = filter->next)
        count = select_rows(filter, batch, rows, count);
    if (count == batch->rows)
        return task->role->push(task, batch);
    if (count == 0)
        return true;
    const bool *live = task->op->node->inputs[task->input].node->live;
    const Value **columns = context_alloc(task->context, batch->width * sizeof *columns);
    if (!columns)
        return false;
    for (size_t column = 0; column < batch->width; column++) {
        Value *cells = live[column] ? context_cells(task->context, count) : NULL;
        for (size_t i = 0; cells && i < count; i++)
            cells[i] = batch->columns[column][rows[i]];
        columns[column] = cells;
    }
    return !context_failed(task->context) &&
           task->role->push(task, &(Batch){ count, batch->width, columns });
}
