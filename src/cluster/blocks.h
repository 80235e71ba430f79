/* blocks.h - a sorter's records on their way to other tasks.
 *
 *     | BlockHead | records, as in record.h | BlockHead | records | ...
 *
 * A sender deals its records out, in sorted order, among buckets, and each bucket fills blocks.
 * Spark sees the heads alone, and delivers blocks in any order. The receiver puts them back in the
 * order of their tasks, so ORDER stays stable and a bag keeps its rows' order. */
#ifndef TROTTER_CLUSTER_BLOCKS_H
#define TROTTER_CLUSTER_BLOCKS_H

#include "cluster/parcel.h"
#include "sort/sorter.h"

#define REPORT_STEP UINT32_MAX /* Marks the block that holds a task's Report. */

/* driver.py knows this layout. */
typedef struct BlockHead {
    uint32_t step; /* The sender, */
    uint32_t bucket;
    uint32_t stage; /* and where it ran. */
    uint32_t task;
    uint64_t sequence;
    uint64_t length;
    uint64_t hash;
} BlockHead;

bool block_write(int fd, BlockHead head, const Buffer *bytes, Error *err);

/* By hash, bucket n is for partition n. By range, no partitions are known yet: the buckets are
 * equal ranges of the records, and the report's `samples` get a record for each, of its first
 * key and its size in 8 bytes, and then one of the last key. Otherwise there is one bucket. */
typedef struct Outbound {
    const ClusterStep *step;
    size_t task;
    int fd;
    StepReport *report;
} Outbound;

bool blocks_send(Sorter *sorter, const Outbound *outbound, Context *context);

typedef struct Inbound {
    const ClusterStep *sender;
    int fd;
    uint64_t offset;   /* Of the first block in the file. Other senders' may lie among them. */
    const Bytes *from; /* If set, only the keys from this one on */
    const Bytes *to;   /* and before this one. */
} Inbound;

bool blocks_receive(Sorter *sorter, const Inbound *inbound, Context *context);

#endif
