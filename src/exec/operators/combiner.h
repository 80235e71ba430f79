/* combiner.h - the role of a GROUP's input that needs no bag.
 * Each thread keeps a hash table of the keys that it has seen, with the aggregates' states, and
 * empties it into the operator's sorter when it is full. The states follow the record's head. */
#pragma once

#include "exec/operator.h"
#include "function/call.h"

extern const Role combining_input;

/* One thread's instances of an input's aggregates. */
typedef struct Aggregators {
    Call *calls;
    size_t count;
    size_t state_count; /* Of them all. */
    bool has_buffers;   /* Some of them do. */
} Aggregators;

bool aggregators_open(Aggregators *aggregators, const NodeInput *input, Context *context);
void aggregators_close(Aggregators *aggregators); /* Accepts a zeroed one. */

static inline size_t aggregator_state_count(const Call *call)
{
    return call->binding->function->aggregate->state_count;
}
