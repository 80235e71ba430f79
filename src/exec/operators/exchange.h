/* exchange.h - the send and receive operators: a sorter's records on their way to other tasks.
 *
 *     | BlockHead | records, as in record.h | BlockHead | records | ...
 *
 * A sender deals its records out, in sorted order, among buckets, and each bucket fills blocks.
 * Spark sees the heads alone, and delivers blocks in any order. The receiver puts them back in the
 * order of their tasks, so ORDER stays stable and a bag keeps its rows' order.
 *
 * By hash, bucket n is for partition n. By range, no partitions are known yet, so the buckets are
 * equal ranges of the records. Otherwise there is one bucket. */
#pragma once

#include "exec/operator.h"

/* driver.py knows this layout. */
typedef struct BlockHead {
    uint32_t node; /* The sender, */
    uint32_t bucket;
    uint32_t stage; /* and where it ran. */
    uint32_t task;
    uint64_t sequence;
    uint64_t length;
    uint64_t hash;
} BlockHead;

bool block_write(int fd, BlockHead head, const Buffer *bytes, Error *err);

typedef struct Sent {
    uint64_t rows;
    uint64_t bytes;
    /* By range: a record for each bucket, of its first key and its size in 8 bytes, and then one of
     * the last key. */
    Buffer samples;
} Sent;

/* A task's connection to the others. */
struct Shuffle {
    size_t task;
    int inbox;             /* Blocks from Spark's shuffle, */
    uint64_t inbox_offset; /* from here on. */
    int outbox;
    const char *folder; /* Holds the files that have travelled with the job. */
    Sent *sent;         /* For each node of the fragment. */
};
