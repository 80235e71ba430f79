/* merge.h - reads several runs as one sorted sequence, or a range of that sequence.
 * Records rank by key, then by slice, then by run. A Merge belongs to one thread. */
#pragma once

#include "sort/run.h"

enum {
    MOST_MERGED_RUNS = 256
};

/* A place in the merged sequence: where a certain block begins. With only its key set, the place
 * before all records with that key. */
typedef struct Bound {
    bool is_set;
    Buffer key;
    uint32_t slice;
    size_t run;
    uint64_t block;
} Bound;

int bound_compare(const Bound *a, const Bound *b);
bool bound_copy(Bound *to, const Bound *from);

typedef struct MergeCursor {
    uint64_t next_block; /* The caller sets these two before merge_start: the blocks of its run */
    uint64_t end_block;  /* that may hold records between the bounds. */
    uint64_t key_block;  /* No record with the key of `from` lies in an earlier block. */
    size_t next_size;    /* Of the next block; 0 if it is not yet known. */
    const char *at;      /* The record in play, behind its slice number. */
    const char *end;
    Record record;
    Buffer window;
} MergeCursor;

typedef struct MergeNode {
    uint64_t code;
    size_t cursor;
} MergeNode;

typedef struct Merge {
    Context *context;
    const Run *runs;
    size_t count;
    MergeCursor *cursors;
    MergeNode *tree;
    Bound from; /* The caller may set these before merge_start. */
    Bound to;
    uint64_t range;     /* The number of the one that it has claimed, from 1. */
    size_t streak;      /* The records that the winning run has given in a row. */
    uint64_t runner_up; /* In a long streak, the least code that the winner has beaten; else 0. */
    Buffer passed_key;  /* The last key given, while its block is replaced. */

    /* The record in hand, until the next call; `record` is NULL after the last and on failure. */
    const Record *record;
    const char *stored; /* Where it starts, slice number and all. */
    bool repeats_key;   /* It has the key of the record before it. */
    bool in_memory;     /* Its bytes last as long as its run. */
} Merge;

/* Borrows the runs. The cursors start out covering all of them. */
bool merge_open(Merge *merge, const Run *runs, size_t count, Context *context);
void merge_close(Merge *merge); /* Accepts a zeroed Merge. */

void merge_start(Merge *merge); /* Goes to the first record. */
void merge_next(Merge *merge);

/* The current record, made to last until the arena is rewound. If memory runs out, the context
 * fails and the result is only lent by the merge. */
static inline Record merge_hold(const Merge *merge)
{
    Record record = *merge->record;
    if (merge->in_memory)
        return record;
    size_t size = record.key_length + record.payload_length;
    char *copy = context_alloc(merge->context, size + sizeof(uint64_t));
    if (!copy)
        return record;
    bytes_copy(copy, record.key, size);
    return (Record){ copy, copy + record.key_length, record.key_length, record.payload_length };
}

/* Starts `merge` at the first of all records with the key of `other`'s lower bound. */
void merge_start_at_key(Merge *merge, const Merge *other);
