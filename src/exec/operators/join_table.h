/* join_table.h - finds the records of a JoinRows by key. Once built it never changes, and all
 * threads read it.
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
} JoinTable;

/* The memory that a table takes, with its records. `filtered` is their packing if each key is to
 * have a Bloom filter, or else NULL. */
size_t join_table_size(uint64_t records, uint64_t bytes, const Packing *filtered);

/* Borrows the rows, and writes their links. */
bool join_table_build(JoinTable *table, JoinRows *rows, const Packing *filtered, size_t threads,
                      Context *context);
void join_table_free(JoinTable *table); /* Accepts a zeroed one. */

/* Sets firsts[row] to where that key's first record starts, or to NULL. */
void join_table_find(const JoinTable *table, const HashedKeys *keys, size_t rows,
                     const char **firsts);
