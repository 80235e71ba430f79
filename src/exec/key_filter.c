#include "exec/key_filter.h"

/* A filter that keeps most of a batch is left out for this many more. */
#define RESTING_BATCHES 31
/* A Bloom filter that is sized before its keys are seen has a word for this much of their input. */
#define BYTES_PER_WORD 64.0
#define FEWEST_WORDS 64
#define MOST_OF_BUDGET 1024 /* It takes at most one part in this many. */

/* A list. */
struct ActiveFilter {
    const KeyFilter *plan;
    Bloom bloom;
    unsigned resting;
    ActiveFilter *next;
};

static bool has_read_its_keys(const Operator *owner)
{
    return owner->inputs[owner->node->build]->finished;
}

bool key_filters_are_pending(const Operator *op, size_t input)
{
    const NodeInput *from = &op->node->inputs[input];
    for (size_t i = 0; i < from->key_filter_count; i++) {
        if (!has_read_its_keys(operator_of(op->execution, from->key_filters[i].owner)))
            return true;
    }
    return false;
}

void key_filters_gather(Operator *op)
{
    const NodeInput *input = &op->node->inputs[op->node->build];
    size_t keys = size_max(input->keys.count, 1);
    size_t most = op->execution->job->settings->memory / MOST_OF_BUDGET / sizeof(uint64_t) / keys;
    double wanted = input->node->size * input->node->kept / BYTES_PER_WORD;
    size_t words = size_max(wanted < (double)most ? (size_t)wanted : most, FEWEST_WORDS);
    op->bloom = (Bloom){ GUARDED_ARRAY(&op->execution->arena, uint64_t, words * keys), words };
}

static void append_predicate(GuardedArena *arena, const TrPredicate ***end, TrPredicate predicate)
{
    predicate.next = NULL;
    TrPredicate *added = guarded_copy(arena, &predicate, sizeof predicate);
    **end = added;
    *end = &added->next;
}

const TrPredicate *key_filters_predicates(const Operator *load)
{
    const Node *node = load->node;
    GuardedArena *arena = &load->execution->arena;
    const TrPredicate *first = NULL;
    const TrPredicate **end = &first;
    for (const TrPredicate *own = node->predicates; own; own = own->next)
        append_predicate(arena, &end, *own);
    for (size_t i = 0; i < node->key_range_count; i++) {
        const KeyFilter *plan = &node->key_ranges[i];
        const Operator *owner = operator_of(load->execution, plan->owner);
        if (!owner->bloom.words)
            continue;
        Value *bounds = GUARDED_ARRAY(arena, Value, 2);
        bounds[0] = tr_long(owner->key_ranges[plan->key].least);
        bounds[1] = tr_long(owner->key_ranges[plan->key].greatest);
        append_predicate(arena, &end,
                         (TrPredicate){ plan->column, TR_GREATER_EQUAL, bounds, 1, NULL });
        append_predicate(arena, &end,
                         (TrPredicate){ plan->column, TR_LESS_EQUAL, bounds + 1, 1, NULL });
    }
    return first;
}

bool key_filters_start(Task *task, Arena *arena)
{
    const Node *node = task->op->node;
    task->gathers_keys = task->op->bloom.words && task->input == node->build;
    const NodeInput *input = &node->inputs[task->input];
    for (size_t i = 0; i < input->key_filter_count; i++) {
        const KeyFilter *plan = &input->key_filters[i];
        const Operator *owner = operator_of(task->op->execution, plan->owner);
        if (!owner->bloom.words || !has_read_its_keys(owner))
            continue;
        ActiveFilter *filter = ARENA_ARRAY(arena, ActiveFilter, 1);
        if (!filter)
            return error_no_memory(&task->context->error);
        *filter = (ActiveFilter){ plan, bloom_of_key(owner->bloom, plan->key), 0, task->filters };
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

static bool pass_on(Task *task, const Batch *batch)
{
    Columns keys = task->op->node->inputs[task->input].keys;
    for (size_t key = 0; task->gathers_keys && key < keys.count; key++) {
        Bloom bloom = bloom_of_key(task->op->bloom, key);
        for (size_t row = 0; row < batch->rows; row++)
            bloom_add_shared(bloom, batch->columns[keys.at[key]][row]);
    }
    return task->role->push(task, batch);
}

bool key_filters_push(Task *task, const Batch *batch)
{
    uint16_t rows[BATCH_ROWS];
    size_t count = batch->rows;
    for (ActiveFilter *filter = task->filters; filter; filter = filter->next)
        count = select_rows(filter, batch, rows, count);
    if (count == batch->rows)
        return pass_on(task, batch);
    if (count == 0)
        return true;
    const bool *live = task->op->inputs[task->input]->node->live;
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
           pass_on(task, &(Batch){ count, batch->width, columns });
}
