/* Takes in a join's build side. The threads keep their rows unsorted for as long as the budget for
 * finished runs has room and few keys repeat, and after that put them all in the sorter. Where the
 * rows lie is thus chance, but whether they become a table depends only on their number and size.
 *
 * Sorting lays a key's rows side by side. With 1,500 rows for each key, a join took five times as
 * long when they were scattered. */
#include "exec/operators/join.h"

/* Payloads are encoded until they take this much, and then copied behind their keys. */
#define STAGED_PAYLOADS (8 * KIB)
#define CACHED_ROWS 8192 /* So few can lie in any order. */
#define MOST_ROWS_FOR_EACH_KEY 1.5

typedef struct Intake {
    SortWriter writer;
    JoinRows rows;
    HashedKeys keys;
    Buffer payloads;
    size_t payload_starts[BATCH_ROWS + 1];
} Intake;

/* A null key has no match. */
static inline bool is_dropped(const Packing *packing, const HashedKeys *keys, size_t row)
{
    return (keys->flags[row] & KEY_HAS_NULL) && packing->drops_null_keys;
}

/* ---- Noticing repeated keys ---- */

static double distinct_keys(const KeySketch *sketch)
{
    const size_t count = COUNT_OF(sketch->ranks);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += 1.0 / (double)((uint64_t)1 << sketch->ranks[i]);
    return 0.72 * (double)(count * count) / sum;
}

/* Notes a batch's keys. Threads may overwrite each other's ranks, which costs only accuracy. */
static bool keys_repeat(KeySketch *sketch, const Packing *packing, const HashedKeys *keys,
                        size_t rows)
{
    size_t counted = 0;
    for (size_t row = 0; row < rows; row++) {
        _Atomic uint8_t *known = &sketch->ranks[keys->hashes[row] % COUNT_OF(sketch->ranks)];
        uint8_t rank = (uint8_t)(__builtin_clzll(keys->hashes[row] | 0xFF) + 1);
        if (rank > atomic_load_explicit(known, memory_order_relaxed))
            *known = rank;
        counted += !is_dropped(packing, keys, row);
    }
    uint64_t total = atomic_fetch_add(&sketch->rows, counted) + counted;
    return total > CACHED_ROWS && (double)total > MOST_ROWS_FOR_EACH_KEY * distinct_keys(sketch);
}

/* ---- Each thread's rows ---- */

/* Returns the row that it stopped at. */
static size_t encode_payloads(Intake *intake, const Packing *packing, const Batch *batch,
                              size_t row)
{
    Buffer *payloads = &intake->payloads;
    payloads->length = 0;
    intake->payload_starts[row] = 0;
    for (; row < batch->rows && payloads->length < STAGED_PAYLOADS; row++) {
        if (!is_dropped(packing, &intake->keys, row))
            pack_payload(payloads, packing, batch, row, intake->keys.flags[row]);
        intake->payload_starts[row + 1] = payloads->length;
    }
    return row;
}

/* Returns the row that it stopped at, for want of room or on failure. */
static size_t keep_rows(Intake *intake, const Packing *packing, const Batch *batch,
                        Context *context)
{
    for (size_t row = 0; row < batch->rows;) {
        size_t end = encode_payloads(intake, packing, batch, row);
        if (intake->payloads.failed) {
            error_no_memory(&context->error);
            return row;
        }
        for (; row < end; row++) {
            if (is_dropped(packing, &intake->keys, row))
                continue;
            Record record = hashed_key(&intake->keys, row);
            record.payload = intake->payloads.bytes + intake->payload_starts[row];
            record.payload_length = intake->payload_starts[row + 1] - intake->payload_starts[row];
            if (!join_rows_add(&intake->rows, record, intake->keys.hashes[row], context))
                return row;
        }
    }
    return batch->rows;
}

static bool take_in(Task *task, const Batch *batch)
{
    Intake *intake = task->state;
    Context *context = task->context;
    Join *join = task->op->state;
    if (join->sorts)
        return join_rows_to_sorter(&intake->rows, &intake->writer) && sorting_push(task, batch);
    const Packing *packing = &join->sorting.packings[join->build];
    if (!hash_keys(&intake->keys, packing, batch, &context->error))
        return false;
    size_t kept = keys_repeat(&join->sketch, packing, &intake->keys, batch->rows)
                      ? 0
                      : keep_rows(intake, packing, batch, context);
    if (kept == batch->rows || context_failed(context))
        return !context_failed(context);
    join->sorts = true;
    return join_rows_to_sorter(&intake->rows, &intake->writer) &&
           sorting_add(task, packing, batch, kept);
}

static bool hand_over(Task *task)
{
    Intake *intake = task->state;
    task_lock(task);
    bool merged =
        join_rows_merge(&((Join *)task->op->state)->rows, &intake->rows, &task->context->error);
    task_unlock(task);
    return merged && sorting_flush(task);
}

static void stop_intake(Task *task)
{
    Intake *intake = task->state;
    join_rows_free(&intake->rows, task->context->workspace);
    buffer_free(&intake->keys.bytes);
    buffer_free(&intake->payloads);
    sorting_stop(task);
}

const Role building_input = {
    .state_size = sizeof(Intake),
    .takes_memory = true,
    .start = sorting_start,
    .push = take_in,
    .flush = hand_over,
    .stop = stop_intake,
};

/* ---- At its end ---- */

static bool sort_the_rest(Operator *op, Context *context)
{
    Join *join = op->state;
    uint64_t spilled = context->spilled;
    SortWriter writer =
        sort_writer_open(&join->sorting.sorter, context->workspace->thread_memory, context);
    bool sorted = join_rows_to_sorter(&join->rows, &writer) && sort_writer_flush(&writer);
    sort_writer_close(&writer);
    op->usage.spilled += context->spilled - spilled;
    return sorted;
}

/* Leaves them all in `rows`. The budget for tables now pays for all but their slack. */
static bool gather_rows(Operator *op, Context *context)
{
    Join *join = op->state;
    JoinRows *rows = &join->rows;
    Sorter *sorter = &join->sorting.sorter;
    if (sorter->records)
        return sort_the_rest(op, context) &&
               join_rows_from_sorter(rows, sorter, op->execution->threads, context);
    size_t used = rows->bytes + rows->records * JOIN_LINK_SIZE;
    budget_return(&context->workspace->resident, used);
    rows->charged -= used;
    return true;
}

bool join_end_build(Operator *op, Context *context)
{
    Join *join = op->state;
    const Sorter *sorter = &join->sorting.sorter;
    JoinTableSpec spec = { &join->sorting.packings[join->build], op->node->filters_keys,
                           op->node->inputs[join->build].outer };
    size_t size = join_table_size(sorter->records + join->rows.records,
                                  sorter->bytes + join->rows.bytes, spec);
    if (!budget_take(&op->execution->tables, size))
        return sort_the_rest(op, context);
    join->table_size = size;
    bool gathered = gather_rows(op, context);
    sorting_close(op);
    if (!gathered ||
        !join_table_build(&join->table, &join->rows, spec, op->execution->threads, context))
        return false;
    op->bloom = spec.has_blooms ? join->table.bloom : (Bloom){ 0 };
    op->key_ranges = join->table.ranges;
    return true;
}
