/* batch.h - rows on their way from one operator to the next, held by column.
 * A relation without a schema travels as one column of tuples, which may be ragged. */
#pragma once

#include "runtime/settings.h"
#include "value/value.h"

/* Lent for the length of one call, with all that its cells point at. */
typedef struct Batch {
    size_t rows; /* From 1 to BATCH_ROWS. */
    size_t width;
    const Value *const *columns; /* A column that nothing later reads may be NULL. */
} Batch;

/* Takes the batches of a producer. Returning false stops the producer, which passes it on. */
typedef struct BatchSink {
    bool (*push)(void *self, const Batch *batch);
    void *self;
} BatchSink;

/* The rows to put in a batch of `width` live columns, so that wide ones stay small. */
static inline size_t batch_capacity(const Settings *settings, size_t width)
{
    return size_clamp(32 * KIB / (width ? width : 1), 1, settings->batch_rows);
}
