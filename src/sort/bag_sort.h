/* bag_sort.h - ordering a bag of any size, within the thread's share of memory.
 * What is no bag counts as empty. Each returns null on failure, and uses context->scratch. */
#pragma once

#include "runtime/context.h"
#include "value/encode/key.h"

#define NO_LIMIT UINT64_MAX

typedef struct BagSortKey {
    size_t field;
    KeyOrder order;
    bool and_later_fields; /* The key is the tuple of all fields from `field` on. */
} BagSortKey;

typedef struct BagOrder {
    const BagSortKey *keys;
    size_t count;
} BagOrder;

/* Appends the bytes by which a tuple ranks. The caller checks out->failed. */
void bag_order_encode(Buffer *out, BagOrder order, Value tuple);

/* The first `limit` tuples in this order; equal ones keep their order. */
Value bag_sort(Context *context, Value bag, BagOrder order, uint64_t limit);

/* The first of each set of equal tuples, in the given order. */
Value bag_distinct(Context *context, Value bag, KeyOrder order);
