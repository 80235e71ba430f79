/* Entries lie end to end in one buffer, each on a multiple of 8:
 *
 *     | state cells | the slice that it was first seen in:4 | record: key, head |
 *
 * A slot holds 32 bits of the key's hash, which is enough to move it when the table grows, and the
 * entry's offset. A row's slot and then its entry are fetched some rows ahead of need.
 *
 * A table that outgrows the cache is a loss unless keys recur. So it stays small, and is emptied
 * often, until a sample of the keys shows that those it let go are coming back.
 *
 * Where states have buffers, one row can add any amount of memory. Rows then go in one at a time,
 * and most of the memory is for the buffers. */
#include "exec/operators/combiner.h"

#include "base/pages.h"
#include "exec/operators/repeats.h"
#include "exec/operators/sorting.h"

#include <stdlib.h>

#define FIRST_SLOT_COUNT 1024
#define LARGEST_ENTRIES (256 * MIB)
/* A table up to here stays in the cache. Over tfidf, query-log and wordcount, the mean time was
 * 1.00 s with 4 Ki slots, 0.87 s with 16 Ki, 0.84 s with 128 Ki, and 1.08 s if it always grew. */
#define CACHED_SLOT_COUNT (16 * KIB)

/* group-many took 1.2 times as long if half of the keys had to recur, and 1.1 with an eighth. */
#define RECURRING_ONE_IN 4
#define SAMPLED_ONE_IN 64 /* With 8 or 512, untyped moved by 4% and group-many by 15%. */
#define PREFETCH_AHEAD 16
#define SAMPLE_SIZE (32 * KIB)

typedef struct KeySample {
    uint16_t marks[SAMPLE_SIZE]; /* Bits of the hashes of keys that were added. */
    size_t added;
    size_t added_again;
} KeySample;

typedef struct Slot {
    uint32_t hash;
    uint32_t place; /* The entry's offset in words, plus 1; 0 when the slot is free. */
} Slot;

typedef struct Combiner {
    const Packing *packing;
    const NodeInput *input;
    Context *context;
    Aggregators aggregators;
    size_t states_size;
    SortWriter writer;

    size_t memory; /* For the entries, the slots and `kept`. */
    char *entries;
    size_t capacity;
    size_t used;
    size_t count;
    Slot *slots;
    size_t slot_count;
    Arena kept; /* What states point at. */
    size_t most_kept;

    KeySample sample;
    Buffer head; /* Of the entry being added. */
    HashedKeys keys;
    Repeats repeats;
    Value *states[BATCH_ROWS]; /* For each row of the batch. */
} Combiner;

bool aggregators_open(Aggregators *aggregators, const NodeInput *input, Context *context)
{
    aggregators->calls = calloc(input->aggregate_count + 1, sizeof(Call));
    if (!aggregators->calls)
        return error_no_memory(&context->error);
    aggregators->count = input->aggregate_count;
    for (size_t i = 0; i < input->aggregate_count; i++) {
        if (!call_open(&aggregators->calls[i], input->aggregates[i].binding, context))
            return false;
        aggregators->state_count += aggregator_state_count(&aggregators->calls[i]);
        aggregators->has_buffers |= input->aggregates[i].binding->function->flags & TR_BUFFERS;
    }
    return true;
}

void aggregators_close(Aggregators *aggregators)
{
    for (size_t i = 0; i < aggregators->count; i++)
        call_close(&aggregators->calls[i]);
    free(aggregators->calls);
}

/* ---- The table ---- */

static inline size_t entry_size(const Combiner *combiner, Record record)
{
    return (combiner->states_size + SLICE_NUMBER_SIZE + record_size(record) + 7) & ~(size_t)7;
}

static bool resize_slots(Combiner *combiner, size_t count)
{
    Slot *slots = pages_alloc_table(count * sizeof(Slot));
    if (!slots)
        return error_no_memory(&combiner->context->error);
    /* Half the slots are free, so a branch on that would be guessed wrong half the time. */
    Slot *old = combiner->slots;
    size_t taken = 0;
    for (size_t i = 0, old_count = combiner->slot_count; i < old_count; i++) {
        Slot slot = old[i];
        old[taken] = slot;
        taken += slot.place != 0;
    }
    for (size_t i = 0; i < taken; i++) {
        Slot slot = old[i];
        size_t at = slot.hash & (count - 1);
        while (slots[at].place)
            at = (at + 1) & (count - 1);
        slots[at] = slot;
    }
    pages_free(combiner->slots, combiner->slot_count * sizeof(Slot));
    combiner->slots = slots;
    combiner->slot_count = count;
    return true;
}

static bool resize_entries(Combiner *combiner, size_t capacity)
{
    pages_free(combiner->entries, combiner->capacity + RECORD_SLACK);
    combiner->entries = pages_alloc(capacity + RECORD_SLACK);
    combiner->capacity = capacity;
    return combiner->entries || error_no_memory(&combiner->context->error);
}

static bool empty_table(Combiner *combiner)
{
    SortWriter *writer = &combiner->writer;
    for (const char *entry = combiner->entries; entry < combiner->entries + combiner->used;) {
        const char *stored = entry + combiner->states_size;
        Record record = sorted_record_read(stored);
        Buffer *out = sort_record_begin_with(writer, record, load32(stored));
        for (size_t i = 0; i < combiner->aggregators.state_count; i++)
            row_encode(out, ((const Value *)entry)[i]);
        if (!sort_record_end(writer))
            return false;
        entry += entry_size(combiner, record);
    }
    combiner->used = 0;
    combiner->count = 0;
    arena_rewind(&combiner->kept, (ArenaMark){ 0 });
    return true;
}

static bool start_afresh(Combiner *combiner)
{
    memset(combiner->slots, 0, combiner->slot_count * sizeof(Slot));
    return empty_table(combiner);
}

static void sample_key(KeySample *sample, uint64_t hash)
{
    if (hash >> 32 & (SAMPLED_ONE_IN - 1))
        return;
    uint16_t *mark = &sample->marks[hash % SAMPLE_SIZE];
    sample->added++;
    sample->added_again += *mark == (uint16_t)(hash >> 48);
    *mark = (uint16_t)(hash >> 48);
}

static bool should_grow(Combiner *combiner)
{
    if (2 * combiner->slot_count * sizeof(Slot) > combiner->memory / 3)
        return false;
    if (combiner->slot_count != CACHED_SLOT_COUNT)
        return true;
    KeySample *sample = &combiner->sample;
    bool recur = RECURRING_ONE_IN * sample->added_again > sample->added;
    sample->added = 0;
    sample->added_again = 0;
    return recur;
}

/* For when an entry of `size` bytes found the slots half full or the buffer full. */
static bool make_room(Combiner *combiner, size_t size)
{
    bool fits = combiner->used + size <= combiner->capacity;
    if (fits && should_grow(combiner))
        return resize_slots(combiner, 2 * combiner->slot_count);
    return start_afresh(combiner) && (size <= combiner->capacity || resize_entries(combiner, size));
}

/* ---- Finding each row's states ---- */

/* What a look-up reads of the combiner. A loop's own copy stays in registers. */
typedef struct TableView {
    Slot *slots;
    size_t mask;
    char *entries;
    size_t states_size;
} TableView;

static inline char *entry_at(TableView table, Slot slot)
{
    return table.entries + (size_t)(slot.place - 1) * 8;
}

static inline Slot *find_slot(TableView table, Record key, uint32_t hash)
{
    for (size_t at = hash & table.mask;; at = (at + 1) & table.mask) {
        Slot *slot = &table.slots[at];
        if (!slot->place)
            return slot;
        if (slot->hash != hash)
            continue;
        Record held = sorted_record_read(entry_at(table, *slot) + table.states_size);
        if (keys_equal(held.key, held.key_length, key.key, key.key_length))
            return slot;
    }
}

/* Returns 0, or the size of the entry if there is no room for it. */
static size_t add_entry(Combiner *combiner, Slot *slot, const Batch *batch, size_t row)
{
    Buffer *head = &combiner->head;
    head->length = 0;
    pack_head(head, combiner->packing, batch, row, combiner->keys.flags[row]);
    Record record = hashed_key(&combiner->keys, row);
    record.payload = head->bytes;
    record.payload_length = head->length;
    size_t size = entry_size(combiner, record);
    if (2 * combiner->count >= combiner->slot_count || combiner->used + size > combiner->capacity)
        return size;
    char *entry = combiner->entries + combiner->used;
    for (size_t i = 0; i < combiner->aggregators.state_count; i++)
        ((Value *)entry)[i] = tr_null();
    store32(entry + combiner->states_size, (uint32_t)combiner->context->slice);
    record_write(entry + combiner->states_size + SLICE_NUMBER_SIZE, record);
    *slot = (Slot){ (uint32_t)combiner->keys.hashes[row], (uint32_t)(combiner->used / 8 + 1) };
    combiner->used += size;
    combiner->count++;
    sample_key(&combiner->sample, combiner->keys.hashes[row]);
    return 0;
}

/* Nearly every key is in its own slot or the next. Choosing between them takes no branch. */
static inline void prefetch_entry(TableView table, uint64_t hash)
{
    Slot own = table.slots[hash & table.mask];
    Slot next = table.slots[(hash + 1) & table.mask];
    uint32_t place = own.hash == (uint32_t)hash ? own.place : next.place;
    const char *entry = table.entries + (size_t)(place - (place != 0)) * 8;
    prefetch(entry);
    prefetch(entry + table.states_size + SLICE_NUMBER_SIZE + 2 + 31);
}

/* Returns the row at which it ran out of room, and sets `*wanted` to the room that it needs. */
static size_t find_states(Combiner *combiner, const Batch *batch, size_t from, size_t *wanted)
{
    TableView table = { combiner->slots, combiner->slot_count - 1, combiner->entries,
                        combiner->states_size };
    const HashedKeys *keys = &combiner->keys;
    size_t rows = batch->rows;
    size_t fetched_until = combiner->slot_count > CACHED_SLOT_COUNT ? rows : 0;
    for (size_t row = from; row < size_min(from + 2 * PREFETCH_AHEAD, fetched_until); row++)
        prefetch(&table.slots[keys->hashes[row] & table.mask]);
    for (size_t row = from; row < rows; row++) {
        if (row + PREFETCH_AHEAD < fetched_until) {
            prefetch(&table.slots[keys->hashes[size_min(row + 2 * PREFETCH_AHEAD, rows - 1)] &
                                  table.mask]);
            prefetch_entry(table, keys->hashes[row + PREFETCH_AHEAD]);
        }
        Slot *slot = find_slot(table, hashed_key(keys, row), (uint32_t)keys->hashes[row]);
        if (!slot->place && (*wanted = add_entry(combiner, slot, batch, row)))
            return row;
        combiner->states[row] = (Value *)entry_at(table, *slot);
    }
    return rows;
}

/* Where few keys fill a batch, looks up only the first row of each. False if it could not. */
static bool find_repeated_states(Combiner *combiner, const Batch *batch)
{
    const Repeats *repeats = &combiner->repeats;
    Context *context = combiner->context;
    size_t wanted = 0;
    if (!repeats_find(&combiner->repeats, batch, combiner->packing->keys, context) ||
        !hash_keys(&combiner->keys, combiner->packing, &repeats->firsts, &context->error) ||
        find_states(combiner, &repeats->firsts, 0, &wanted) < repeats->firsts.rows)
        return false;
    /* No row's kind is past its own number, so going backward overwrites none that is needed. */
    for (size_t row = batch->rows; row-- > 0;)
        combiner->states[row] = combiner->states[repeats->kinds[row]];
    return true;
}

/* ---- Updating them ---- */

typedef struct Updates {
    Value **states;
    const Value *arguments;
    size_t count;
} Updates;

static bool gather_updates(Combiner *combiner, const Aggregate *aggregate, size_t offset,
                           const Batch *batch, size_t from, Updates *updates)
{
    static const Value no_arguments[BATCH_ROWS];
    size_t rows = updates->count;
    const Value *arguments = aggregate->argument == NO_COLUMN
                                 ? no_arguments
                                 : batch->columns[aggregate->argument] + from;
    updates->states = context_alloc(combiner->context, rows * sizeof(Value *));
    updates->arguments = arguments;
    if (!updates->states)
        return false;
    for (size_t i = 0; i < rows; i++)
        updates->states[i] = combiner->states[from + i] + offset;
    if (aggregate->condition == NO_COLUMN)
        return true;
    Value *chosen = context_cells(combiner->context, rows);
    if (!chosen)
        return false;
    updates->arguments = chosen;
    updates->count = 0;
    for (size_t i = 0; i < rows; i++) {
        updates->states[updates->count] = updates->states[i];
        chosen[updates->count] = arguments[i];
        updates->count += value_is_true(batch->columns[aggregate->condition][from + i]);
    }
    return true;
}

static bool apply_updates(Combiner *combiner, Call *call, Updates updates)
{
    const TrFunction *function = call->binding->function;
    bool takes_fields = function->flags & (TR_READS_FIRST_FIELD | TR_READS_NO_FIELD);
    if (takes_fields && function->aggregate->update_rows) {
        const Call *outer = call_enter(call);
        function->aggregate->update_rows(&call->public, updates.states, updates.arguments,
                                         updates.count);
        call_leave(outer);
        return !context_failed(combiner->context);
    }
    for (size_t i = 0; i < updates.count; i++) {
        Value tuple = takes_fields ? value_tuple(&updates.arguments[i], 1) : updates.arguments[i];
        if (!call_update(call, updates.states[i], tuple, &combiner->kept))
            return false;
    }
    return true;
}

static bool update_states(Combiner *combiner, const Batch *batch, size_t from, size_t to)
{
    ArenaMark mark = arena_mark(&combiner->context->arena);
    size_t offset = 0;
    for (size_t i = 0; i < combiner->aggregators.count; i++) {
        Call *call = &combiner->aggregators.calls[i];
        Updates updates = { .count = to - from };
        if (!gather_updates(combiner, &combiner->input->aggregates[i], offset, batch, from,
                            &updates) ||
            !apply_updates(combiner, call, updates))
            return false;
        arena_rewind(&combiner->context->arena, mark);
        offset += aggregator_state_count(call);
    }
    return true;
}

/* ---- The role ---- */

/* Emptying the table for the sake of one large state would write that state out for every row. So
 * there is always room for the latest state's buffers, and for the smaller ones that they outgrew.
 */
static bool keeps_too_much(const Combiner *combiner, const Value *latest)
{
    size_t most = combiner->most_kept;
    for (size_t i = 0; combiner->aggregators.has_buffers && i < combiner->aggregators.state_count;
         i++)
        most += latest[i].type == TR_BYTEARRAY ? 3 * (size_t)latest[i].length : 0;
    return arena_used(&combiner->kept) >= most;
}

/* Updates the rows whose states have been found, and then makes the room that is `wanted`. */
static bool take_rows(Combiner *combiner, const Batch *batch, size_t from, size_t to, size_t wanted)
{
    if (combiner->head.failed)
        return error_no_memory(&combiner->context->error);
    if (!update_states(combiner, batch, from, to))
        return false;
    if (wanted)
        return make_room(combiner, wanted);
    return !keeps_too_much(combiner, combiner->states[to - 1]) || start_afresh(combiner);
}

static bool push_to_table(Task *task, const Batch *batch)
{
    Combiner *combiner = task->state;
    size_t step = combiner->aggregators.has_buffers ? 1 : batch->rows;
    if (step > 1 && find_repeated_states(combiner, batch))
        return take_rows(combiner, batch, 0, batch->rows, 0);
    if (context_failed(task->context) ||
        !hash_keys(&combiner->keys, combiner->packing, batch, &task->context->error))
        return false;
    Batch looked_up = *batch;
    for (size_t from = 0, to; from < batch->rows; from = to) {
        size_t wanted = 0;
        looked_up.rows = size_min(from + step, batch->rows);
        to = find_states(combiner, &looked_up, from, &wanted);
        if (!take_rows(combiner, batch, from, to, wanted))
            return false;
    }
    return true;
}

static bool start_combiner(Task *task)
{
    Combiner *combiner = task->state;
    Sorting *sorting = task->op->state;
    combiner->packing = &sorting->packings[task->input];
    combiner->input = &task->op->node->inputs[task->input];
    combiner->context = task->context;
    combiner->memory = task->memory / 3 * 2;
    combiner->writer = sort_writer_open(&sorting->sorter, task->memory / 3, task->context);
    if (!aggregators_open(&combiner->aggregators, combiner->input, task->context))
        return false;
    combiner->states_size = combiner->aggregators.state_count * sizeof(Value);
    size_t large_share = combiner->memory / 3 * 2;
    size_t small_share = combiner->memory / 6;
    bool has_buffers = combiner->aggregators.has_buffers;
    combiner->most_kept = has_buffers ? large_share : small_share;
    return resize_entries(combiner,
                          size_min(has_buffers ? small_share : large_share, LARGEST_ENTRIES)) &&
           resize_slots(combiner, FIRST_SLOT_COUNT);
}

static bool flush_combiner(Task *task)
{
    Combiner *combiner = task->state;
    return empty_table(combiner) && sort_writer_flush(&combiner->writer);
}

static void stop_combiner(Task *task)
{
    Combiner *combiner = task->state;
    aggregators_close(&combiner->aggregators);
    sort_writer_close(&combiner->writer);
    pages_free(combiner->entries, combiner->capacity + RECORD_SLACK);
    pages_free(combiner->slots, combiner->slot_count * sizeof(Slot));
    arena_free(&combiner->kept);
    buffer_free(&combiner->head);
    buffer_free(&combiner->keys.bytes);
}

const Role combining_input = {
    .state_size = sizeof(Combiner),
    .takes_memory = true,
    .start = start_combiner,
    .push = push_to_table,
    .flush = flush_combiner,
    .stop = stop_combiner,
};
