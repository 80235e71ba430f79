/* join_table.h - the records of a sorter, found by key. Once built it never changes, and all
 * threads read it. */
#pragma once

#include "exec/operators/bloom.h"
#include "exec/operators/packing.h"

typedef struct JoinTable {
    char *records;
    size_t capacity;
    uint64_t *slots;
    size_t slot_count;
    Bloom bloom; /* See bloom_of_key. */
    size_t bloom_count;
} JoinTable;

/* The memory that a table of these records takes. It depends on nothing but the records.
 * `filtered` is their packing if each key is to have a Bloom filter, or else NULL. */
size_t join_table_size(const Sorter *sorter, const Packing *filtered);

bool join_table_build(JoinTable *table, Sorter *sorter, const Packing *filtered, size_t threads,
                      Context *context);
void join_table_free(JoinTable *table); /* Accepts a zeroed one. */

/* Sets firsts[row] to where that key's first record starts, or to NULL. */
void join_table_find(const JoinTable *table, const HashedKeys *keys, size_t rows,
                     const char **firsts);

/* Steps to the next record with the same key; false after the last. */
static inline bool join_table_next(Record *record)
{
    Record next = record_read(record_end(*record));
    if (next.key_length > 0 || next.payload_length == 0)
        return false;
    record->payload = next.payload;
    record->payload_length = next.payload_length;
    return true;
}
