/* join_table.h - finds the records of a JoinRows by key. Once built, only `matched` changes, and
 * all threads search it.
 * A search gives the first record of a key, and join_next the others. */
#pragma once

#include "exec/operators/bloom.h"
#include "exec/operators/join_rows.h"
#include "exec/operators/packing.h"

typedef struct JoinTable {
    uint64_t *slots;
    size_t slot_count;
    Bloom bloom; /* See bloom_of_key. */
    size_t bloom_count;
    WholeRange *ranges;    /* One for each Bloom filter. */
    _Atomic bool *matched; /* For each slot, whether a search has found it; or NULL. */
} JoinTable;

typedef struct JoinTableSpec {
    const Packing *packing;
    bool has_blooms; /* One for each key. */
    bool notes_matches;
} JoinTableSpec;

/* The memory that a table takes, with its records. */
size_t join_table_size(uint64_t records, uint64_t bytes, JoinTableSpec spec);

/* Borrows the rows, and writes their links. */
bool join_table_build(JoinTable *table, JoinRows *rows, JoinTableSpec spec, size_t threads,
                      Context *context);
void join_table_free(JoinTable *table); /* Accepts a zeroed one. */

/* Sets firsts[row] to where that key's first record starts, or to NULL. */
void join_table_find(const JoinTable *table, const HashedKeys *keys, size_t rows,
                     const char **firsts);

/* After the last search, in a table that notes matches: adds the records that none has found. */
bool join_table_sort_unmatched(const JoinTable *table, SortWriter *writer);
