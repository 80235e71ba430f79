/* join.h - what the two ways of joining share: past a table (join.c), or in the sorter's merge
 * (join_merge.c). */
#pragma once

#include "exec/operators/join_table.h"
#include "exec/operators/sorting.h"

/* The tags of their records. */
enum {
    TAG_BUILD,
    TAG_PROBE,
};

typedef struct Join {
    Sorting sorting;
    size_t build;
    size_t probe;
    size_t first_cell[2]; /* For each input, the first of its live columns among all. */
    JoinTable table;
    size_t table_size; /* Taken from the budget; 0 when there is no table. */
} Join;

extern const Role joined_source;

/* Where an input's fields go in the block's next row. */
static inline Value *cells_for(const Join *join, const RowBlock *block, size_t input)
{
    return block->cells + join->first_cell[input] * block->capacity + block->rows;
}

/* Pads with nulls when `fields` is NULL. */
static inline void put_fields(const Join *join, RowBlock *block, size_t input, const Value *fields)
{
    Value *out = cells_for(join, block, input);
    for (size_t i = 0; i < join->sorting.packings[input].fields.count; i++)
        out[i * block->capacity] = fields ? fields[i] : tr_null();
}
