/* join_rows.h - the records of a join's build side, kept in memory as they came, unsorted.
 *
 *     | link | record, as in record.h | link | record | ...
 *
 * A link is the address of the key's next record, or 0. A record that a link leads to needs no key.
 *
 * Records are dealt into partitions by the low byte of their key's hash, so that each partition can
 * be indexed by another thread. A JoinRows starts out zeroed, and belongs to one thread at a time.
 * Records never move. */
#pragma once

#include "sort/sorter.h"

enum {
    JOIN_LINK_SIZE = 6,
    JOIN_BLOCK = 8 * KIB, /* Only one record, or those from a sorter, make a piece longer. */
    JOIN_PARTITIONS = 8,
};

/* Records of one partition and slice that lie end to end. RECORD_SLACK bytes after them can be
 * read, and belong to no other partition. */
typedef struct JoinPiece {
    size_t partition;
    uint64_t slice;
    size_t number; /* Rises within the slice. */
    char *start;
    char *end;
} JoinPiece;

typedef struct JoinChunk JoinChunk;

typedef struct JoinRows {
    JoinChunk *chunks; /* A list, newest first. */
    char *unused;      /* The rest of the newest. */
    size_t unused_size;
    JoinPiece open[JOIN_PARTITIONS]; /* Being filled, each up to its */
    size_t room[JOIN_PARTITIONS];    /* bytes left. */
    Buffer pieces;                   /* The finished ones. */
    uint64_t records;
    uint64_t bytes; /* Of the records, as record_size counts them. */
    size_t charged; /* To the workspace's resident budget. */
} JoinRows;

#define JOIN_ADDRESS_MASK (((uint64_t)1 << 8 * JOIN_LINK_SIZE) - 1)

/* The address in a word's low bytes. */
static inline char *join_address(uint64_t word)
{
    return (char *)(uintptr_t)(word & JOIN_ADDRESS_MASK); // NOLINT(performance-no-int-to-ptr)
}

static inline const char *join_next(const char *record)
{
    return join_address(load64(record - JOIN_LINK_SIZE));
}

static inline void join_link(char *record, const char *next)
{
    uint64_t address = (uintptr_t)next;
    memcpy(record - JOIN_LINK_SIZE, &address, JOIN_LINK_SIZE);
}

void join_rows_free(JoinRows *rows, Workspace *workspace); /* Leaves it zeroed. */

bool join_rows_begin_piece(JoinRows *rows, size_t partition, size_t size, Context *context);

/* Returns where the record starts. Its link is 0, as all new memory is. */
static inline char *join_rows_append(JoinRows *rows, size_t partition, Record record)
{
    JoinPiece *piece = &rows->open[partition];
    char *start = piece->end + JOIN_LINK_SIZE;
    piece->end = record_write(start, record);
    rows->room[partition] -= JOIN_LINK_SIZE + record_size(record);
    rows->records++;
    rows->bytes += record_size(record);
    return start;
}

/* Copies a record of the context's slice. False on failure, and when the resident budget has no
 * room for it. */
static inline bool join_rows_add(JoinRows *rows, Record record, uint64_t hash, Context *context)
{
    size_t partition = hash % JOIN_PARTITIONS;
    size_t size = JOIN_LINK_SIZE + record_size(record);
    bool fits = size <= rows->room[partition] && rows->open[partition].slice == context->slice;
    if (!fits && !join_rows_begin_piece(rows, partition, size, context))
        return false;
    join_rows_append(rows, partition, record);
    return true;
}

/* Moves all of `from` to `to`. No slice may be in both. */
bool join_rows_merge(JoinRows *to, JoinRows *from, Error *err);
/* Ends the adding, and lends the pieces in the order of the input. */
bool join_rows_pieces(JoinRows *rows, const JoinPiece **pieces, size_t *count, Error *err);

/* These keep the order of each key's records. The first frees the rows. */
bool join_rows_to_sorter(JoinRows *rows, SortWriter *writer);
/* Into empty rows, as one piece with its links set. The caller accounts for the memory. */
bool join_rows_from_sorter(JoinRows *rows, Sorter *sorter, size_t threads, Context *context);
