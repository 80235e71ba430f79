/* The records are laid end to end in key order. Only the first of each key has the key, and an
 * empty record ends them all. A slot is
 *
 *     | 16 bits of the key's hash | filter:8 | the record's offset plus 1 |
 *
 * Each key sets one bit in the filter of the slot where its search starts, so most searches for a
 * missing key end there. A join in which few rows match took 0.88 of the time with that.
 *
 * The sorter has already brought equal keys together, so each key is inserted once, with no
 * comparing. */
#include "exec/operators/join_table.h"

#include "base/interrupt.h"
#include "base/pages.h"

#define OFFSET_BITS 40
#define OFFSET_MASK (((uint64_t)1 << OFFSET_BITS) - 1)
#define TAG_SHIFT (OFFSET_BITS + 8)
#define PENDING_INSERTS 32 /* With 1, join-group took 1.03 times as long. */

static size_t slots_for(const Sorter *sorter)
{
    return sorter->records + sorter->records / 2 + 1;
}

static size_t bloom_words_for(const Sorter *sorter)
{
    return sorter->records / BLOOM_KEYS_PER_WORD + 1;
}

size_t join_table_size(const Sorter *sorter, const Packing *filtered)
{
    size_t bloom_words = filtered ? filtered->keys.count * bloom_words_for(sorter) : 0;
    return sorter->bytes + (slots_for(sorter) + bloom_words) * sizeof(uint64_t);
}

static inline size_t home_of(const JoinTable *table, uint64_t hash)
{
    return (size_t)((unsigned __int128)hash * table->slot_count >> 64);
}

static inline size_t next_slot(const JoinTable *table, size_t at)
{
    return at + 1 == table->slot_count ? 0 : at + 1;
}

/* The low bits, as the high ones choose the slot. */
static inline uint64_t tag_of(uint64_t hash)
{
    return hash << TAG_SHIFT;
}

static inline uint64_t filter_bit(uint64_t hash)
{
    return (uint64_t)1 << (OFFSET_BITS + (hash >> 16 & 7));
}

/* ---- Building ---- */

typedef struct Insert {
    uint64_t hash;
    uint64_t offset;
} Insert;

static void insert_all(JoinTable *table, const Insert *inserts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t home = home_of(table, inserts[i].hash);
        size_t at = home;
        while (table->slots[at])
            at = next_slot(table, at);
        table->slots[at] = tag_of(inserts[i].hash) | (inserts[i].offset + 1);
        table->slots[home] |= filter_bit(inserts[i].hash);
    }
}

static void add_to_blooms(JoinTable *table, const Packing *packing, Record record, Context *context)
{
    ArenaMark mark = arena_mark(&context->arena);
    Value *keys = context_cells(context, table->bloom_count);
    if (!keys)
        return;
    Unpacking from = unpack_begin(context, record);
    unpack_keys(context, packing, &from, true, keys);
    for (size_t i = 0; i < table->bloom_count; i++)
        bloom_add(bloom_of_key(table->bloom, i), keys[i]);
    arena_rewind(&context->arena, mark);
}

static void fill(JoinTable *table, const Packing *filtered, Merge *merge)
{
    Insert pending[PENDING_INSERTS];
    size_t count = 0;
    char *end = table->records;
    for (merge_start(merge); merge->record; merge_next(merge)) {
        Record record = *merge->record;
        if (merge->repeats_key) {
            record.key_length = 0;
        } else {
            uint64_t hash = key_hash(record.key, record.key_length);
            pending[count++] = (Insert){ hash, (uint64_t)(end - table->records) };
            prefetch(&table->slots[home_of(table, hash)]);
            if (table->bloom_count)
                add_to_blooms(table, filtered, record, merge->context);
        }
        end = record_write(end, record);
        if (count == PENDING_INSERTS) {
            insert_all(table, pending, count);
            count = 0;
            interrupt_check(&merge->context->error);
        }
    }
    insert_all(table, pending, count);
}

/* The Bloom filters lie after the slots. */
static size_t index_size(const JoinTable *table)
{
    return (table->slot_count + table->bloom_count * table->bloom.word_count) * sizeof(uint64_t);
}

bool join_table_build(JoinTable *table, Sorter *sorter, const Packing *filtered, size_t threads,
                      Context *context)
{
    table->capacity = sorter->bytes + RECORD_SLACK;
    table->records = pages_alloc(table->capacity);
    table->slot_count = slots_for(sorter);
    table->bloom_count = filtered ? filtered->keys.count : 0;
    table->bloom.word_count = bloom_words_for(sorter);
    table->slots = pages_alloc(index_size(table));
    if (!table->records || !table->slots)
        return error_no_memory(&context->error);
    table->bloom.words = table->slots + table->slot_count;
    Merge merge = { 0 };
    if (sorter_seal(sorter, CUT_NOWHERE, threads, context) &&
        sorter_merge_open(sorter, &merge, context))
        fill(table, filtered, &merge);
    merge_close(&merge);
    return !context_failed(context);
}

void join_table_free(JoinTable *table)
{
    pages_free(table->records, table->capacity);
    pages_free(table->slots, index_size(table));
    *table = (JoinTable){ 0 };
}

/* ---- Finding ---- */

/* The next record from slot `*at` on whose tag fits, or NULL. */
static inline const char *candidate(const JoinTable *table, uint64_t hash, size_t *at)
{
    for (uint64_t slot; (slot = table->slots[*at]); *at = next_slot(table, *at)) {
        if ((slot ^ tag_of(hash)) >> TAG_SHIFT == 0)
            return table->records + (slot & OFFSET_MASK) - 1;
    }
    return NULL;
}

static inline bool has_key(const char *first, Record key)
{
    Record record = record_read(first);
    return keys_equal(record.key, record.key_length, key.key, key.key_length);
}

void join_table_find(const JoinTable *table, const HashedKeys *keys, size_t rows,
                     const char **firsts)
{
    size_t places[BATCH_ROWS];
    for (size_t row = 0; row < rows; row++) {
        places[row] = home_of(table, keys->hashes[row]);
        prefetch(&table->slots[places[row]]);
    }
    for (size_t row = 0; row < rows; row++) {
        bool may_match = table->slots[places[row]] & filter_bit(keys->hashes[row]);
        firsts[row] = may_match ? candidate(table, keys->hashes[row], &places[row]) : NULL;
        const char *fetched = firsts[row] ? firsts[row] : table->records;
        prefetch(fetched);
        prefetch(fetched + 40);
    }
    for (size_t row = 0; row < rows; row++) {
        while (firsts[row] && !has_key(firsts[row], hashed_key(keys, row))) {
            places[row] = next_slot(table, places[row]);
            firsts[row] = candidate(table, keys->hashes[row], &places[row]);
        }
    }
}
