/* join.h - what the parts of a join share: taking in the build side (join_build.c), and joining
 * past a table (join.c) or in the sorter's merge (join_merge.c). */
#pragma once

#include "exec/operators/join_table.h"
#include "exec/operators/sorting.h"

/* The tags of their records. */
enum {
    TAG_BUILD,
    TAG_PROBE,
};

/* A HyperLogLog of the build side's keys so far, which all threads add to. */
typedef struct KeySketch {
    _Atomic uint8_t ranks[256];
    _Atomic uint64_t rows;
} KeySketch;

typedef struct Join {
    Sorting sorting;
    size_t build;
    size_t probe;
    size_t first_cell[2]; /* For each input, the first of its live columns among all. */
    KeySketch sketch;
    atomic_bool sorts; /* A thread has turned to the sorter, so the others follow. */
    JoinRows rows;     /* Of the build side: those that are not in the sorter. */
    JoinTable table;
    size_t table_size; /* Taken from the budget; 0 when there is no table. */
} Join;

extern const Role building_input, joined_source;

/* Once the build side has ended: makes the table if it fits, or leaves all rows in the sorter. */
bool join_end_build(Operator *op, Context *context);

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
