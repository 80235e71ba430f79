/* Open addressing, with a slot for each key:
 *
 *     | 8 bits of the key's hash | filter:8 | the address of the key's first record |
 *
 * Each key sets one bit in the filter of the slot where its search starts, so most searches for a
 * missing key end there. A join in which few rows match took 0.88 of the time with that.
 *
 * Each thread inserts whole partitions, from the last record to the first, so a key's records are
 * linked in the order of the input. Threads share the slots, but equal tags mean the same
 * partition, so none reads another's records. */
#include "exec/operators/join_table.h"

#include "base/interrupt.h"
#include "base/pages.h"
#include "base/threads.h"

#define FILTER_SHIFT (8 * JOIN_LINK_SIZE)
#define TAG_SHIFT (FILTER_SHIFT + 8)
#define PENDING_INSERTS (JOIN_BLOCK / (JOIN_LINK_SIZE + 2)) /* All of a block. */
#define RECORDS_FOR_EACH_BUILDER 16384

/* All but the pointers. */
static JoinTable shape_of(uint64_t records, JoinTableSpec spec)
{
    return (JoinTable){ .slot_count = records + records / 2 + 1,
                        .bloom.word_count = records / BLOOM_KEYS_PER_WORD + 1,
                        .bloom_count = spec.has_blooms ? spec.packing->keys.count : 0 };
}

/* The slots, the Bloom filters, their ranges, and then any `matched`. */
static size_t index_size(const JoinTable *table, bool notes_matches)
{
    size_t words = table->slot_count + table->bloom_count * table->bloom.word_count;
    return words * sizeof(uint64_t) + table->bloom_count * sizeof(WholeRange) +
           (notes_matches ? table->slot_count : 0);
}

size_t join_table_size(uint64_t records, uint64_t bytes, JoinTableSpec spec)
{
    JoinTable shape = shape_of(records, spec);
    return bytes + records * JOIN_LINK_SIZE + index_size(&shape, spec.notes_matches);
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

static inline bool has_tag(uint64_t slot, uint64_t hash)
{
    return (slot ^ tag_of(hash)) >> TAG_SHIFT == 0;
}

static inline uint64_t filter_bit(uint64_t hash)
{
    return (uint64_t)1 << (FILTER_SHIFT + (hash >> 16 & 7));
}

static inline bool has_key(const char *stored, Record key)
{
    Record record = record_read(stored);
    return keys_equal(record.key, record.key_length, key.key, key.key_length);
}

/* ---- Building ---- */

typedef struct Building {
    JoinTable *table;
    const Packing *packing;
    const JoinPiece *pieces;
    size_t piece_count;
    size_t builder_count;
    Workspace *workspace;
    pthread_mutex_t lock; /* Guards the table's ranges, and */
    Error error;
} Building;

/* One thread's part. */
typedef struct Builder {
    const Building *building;
    Context context;
    Value *keys; /* Room for unpacking. */
    WholeRange *ranges;
} Builder;

/* Returns whether the key is new. Other threads take slots and set filter bits meanwhile. */
static inline bool insert(JoinTable *table, char *stored, uint64_t hash)
{
    size_t home = home_of(table, hash);
    for (size_t at = home;; at = next_slot(table, at)) {
        uint64_t *place = &table->slots[at];
        uint64_t slot = __atomic_load_n(place, __ATOMIC_RELAXED);
        uint64_t own = tag_of(hash) | (at == home ? filter_bit(hash) : 0) | (uintptr_t)stored;
        if (!slot && __atomic_compare_exchange_n(place, &slot, own, false, __ATOMIC_RELAXED,
                                                 __ATOMIC_RELAXED)) {
            if (at != home)
                __atomic_fetch_or(&table->slots[home], filter_bit(hash), __ATOMIC_RELAXED);
            return true;
        }
        char *first = join_address(slot);
        if (has_tag(slot, hash) && has_key(first, record_read(stored))) {
            join_link(stored, first);
            __atomic_fetch_xor(place, (uintptr_t)first ^ (uintptr_t)stored, __ATOMIC_RELAXED);
            return false;
        }
    }
}

static void add_to_blooms(Builder *builder, const char *stored)
{
    const Building *building = builder->building;
    Context *context = &builder->context;
    Value *keys = builder->keys;
    Unpacking from = unpack_begin(context, record_read(stored));
    unpack_keys(context, building->packing, &from, true, keys);
    for (size_t i = 0; i < building->table->bloom_count; i++) {
        bloom_add_shared(bloom_of_key(building->table->bloom, i), keys[i]);
        if (keys[i].type == TR_INT || keys[i].type == TR_LONG)
            range_widen(&builder->ranges[i],
                        (WholeRange){ keys[i].as.integer, keys[i].as.integer });
    }
}

static bool insert_all(Builder *builder, char *const *records, size_t count)
{
    JoinTable *table = builder->building->table;
    Context *context = &builder->context;
    uint64_t hashes[PENDING_INSERTS];
    for (size_t i = 0; i < count; i++) {
        Record record = record_read(records[i]);
        hashes[i] = key_hash(record.key, record.key_length);
        prefetch(&table->slots[home_of(table, hashes[i])]);
    }
    ArenaMark mark = arena_mark(&context->arena);
    for (size_t i = count; i-- > 0;) {
        if (insert(table, records[i], hashes[i]) && table->bloom_count)
            add_to_blooms(builder, records[i]);
    }
    arena_rewind(&context->arena, mark);
    return !context_failed(context) && interrupt_check(&context->error);
}

/* Records that are linked already have no key, and come with the one before them. */
static bool insert_piece(Builder *builder, const JoinPiece *piece)
{
    char *records[PENDING_INSERTS];
    for (char *at = piece->start; at < piece->end;) {
        size_t count = 0;
        while (at < piece->end && count < PENDING_INSERTS) {
            Record record = record_read(at + JOIN_LINK_SIZE);
            records[count] = at + JOIN_LINK_SIZE;
            count += record.key_length > 0 || at == piece->start;
            at += JOIN_LINK_SIZE + record_size(record);
        }
        if (!insert_all(builder, records, count))
            return false;
    }
    return true;
}

static bool insert_share(Builder *builder, size_t number)
{
    const Building *building = builder->building;
    size_t keys = building->table->bloom_count;
    builder->keys = context_cells(&builder->context, keys + 1);
    builder->ranges = context_alloc(&builder->context, (keys + 1) * sizeof(WholeRange));
    if (!builder->keys || !builder->ranges)
        return false;
    for (size_t i = 0; i < keys; i++)
        builder->ranges[i] = EMPTY_RANGE;
    for (size_t i = building->piece_count; i-- > 0;) {
        const JoinPiece *piece = &building->pieces[i];
        if (piece->partition % building->builder_count == number && !insert_piece(builder, piece))
            return false;
    }
    return true;
}

static void run_builder(void *argument, size_t number)
{
    Building *building = argument;
    Builder builder = { .building = building };
    context_open_for_thread(&builder.context, building->workspace, number);
    bool inserted = insert_share(&builder, number);
    pthread_mutex_lock(&building->lock);
    for (size_t i = 0; inserted && i < building->table->bloom_count; i++)
        range_widen(&building->table->ranges[i], builder.ranges[i]);
    if (!inserted)
        building->error = builder.context.error;
    pthread_mutex_unlock(&building->lock);
    context_close(&builder.context);
}

bool join_table_build(JoinTable *table, JoinRows *rows, JoinTableSpec spec, size_t threads,
                      Context *context)
{
    *table = shape_of(rows->records, spec);
    table->slots = pages_alloc_table(index_size(table, spec.notes_matches));
    if (!table->slots)
        return error_no_memory(&context->error);
    table->bloom.words = table->slots + table->slot_count;
    table->ranges = (WholeRange *)bloom_of_key(table->bloom, table->bloom_count).words;
    for (size_t i = 0; i < table->bloom_count; i++)
        table->ranges[i] = EMPTY_RANGE;
    if (spec.notes_matches)
        table->matched = (_Atomic bool *)table->slots + index_size(table, false);
    size_t wanted = rows->records / RECORDS_FOR_EACH_BUILDER;
    Building building = {
        .table = table,
        .packing = spec.packing,
        .builder_count = size_clamp(wanted, 1, size_min(threads, JOIN_PARTITIONS)),
        .workspace = context->workspace,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (!join_rows_pieces(rows, &building.pieces, &building.piece_count, &context->error))
        return false;
    threads_run(building.builder_count, run_builder, &building);
    if (error_failed(&building.error))
        context->error = building.error;
    return !context_failed(context);
}

void join_table_free(JoinTable *table)
{
    pages_free(table->slots, index_size(table, table->matched));
    *table = (JoinTable){ 0 };
}

/* ---- Finding ---- */

/* The next record from slot `*at` on whose tag fits, or NULL. */
static inline const char *candidate(const JoinTable *table, uint64_t hash, size_t *at)
{
    for (uint64_t slot; (slot = table->slots[*at]); *at = next_slot(table, *at)) {
        if (has_tag(slot, hash))
            return join_address(slot);
    }
    return NULL;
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
        const char *fetched = firsts[row] ? firsts[row] - JOIN_LINK_SIZE : (const char *)places;
        prefetch(fetched);
        prefetch(fetched + 40);
    }
    for (size_t row = 0; row < rows; row++) {
        while (firsts[row] && !has_key(firsts[row], hashed_key(keys, row))) {
            places[row] = next_slot(table, places[row]);
            firsts[row] = candidate(table, keys->hashes[row], &places[row]);
        }
    }
    /* Writing only once keeps the threads from taking the cache line from each other. */
    for (size_t row = 0; table->matched && row < rows; row++) {
        if (firsts[row] && !table->matched[places[row]])
            atomic_store_explicit(&table->matched[places[row]], true, memory_order_relaxed);
    }
}

/* ---- What was not found ---- */

static bool sort_records_of_key(const char *first, SortWriter *writer)
{
    Record key = record_read(first);
    for (const char *stored = first; stored; stored = join_next(stored)) {
        Record record = record_read(stored);
        Buffer *out = sort_record_begin(writer, 0);
        buffer_add(out, key.key, key.key_length);
        sort_record_end_key(writer, true);
        buffer_add(out, record.payload, record.payload_length);
        if (!sort_record_end(writer))
            return false;
    }
    return interrupt_check(&writer->context->error);
}

bool join_table_sort_unmatched(const JoinTable *table, SortWriter *writer)
{
    const size_t ahead = 16;
    for (size_t at = 0; at < table->slot_count; at++) {
        if (at + ahead < table->slot_count && !table->matched[at + ahead])
            prefetch(join_address(table->slots[at + ahead]));
        if (table->slots[at] && !table->matched[at] &&
            !sort_records_of_key(join_address(table->slots[at]), writer))
            return false;
    }
    return true;
}
