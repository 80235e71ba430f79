/* repeats.h - finds the rows of a batch whose key cells are the same bit for bit.
 * Small numbers, constants and a dictionary's text are, and a table then need look up only the
 * first row of each kind. Equal text at two addresses counts as two kinds. */
#pragma once

#include "runtime/context.h"
#include "value/encode/key.h"

enum {
    MOST_KINDS = BATCH_ROWS / 4
};

/* Zeroed, it is ready for use. */
typedef struct Repeats {
    Batch firsts;               /* The key columns of each kind's first row, in the arena. */
    uint16_t kinds[BATCH_ROWS]; /* For each row, its place in `firsts`. */
    size_t rest;                /* Batches to pass over, since one had too many kinds. */
} Repeats;

/* False if too few rows repeat to be worth it, and on failure. */
bool repeats_find(Repeats *repeats, const Batch *batch, KeyParts keys, Context *context);
