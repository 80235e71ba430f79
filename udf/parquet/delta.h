/* delta.h - reads the DELTA_BINARY_PACKED encoding. PADDING must follow its bytes. */
#pragma once

#include "bytes.h"

typedef struct Delta {
    Span rest;
    uint64_t miniblock_size; /* In numbers. */
    uint64_t miniblocks;     /* In a block. */
    uint64_t left;
    uint64_t last;
    bool is_first; /* `last` came from the header, and is yet to be given. */

    uint64_t least; /* Of this block's deltas. */
    Span widths;    /* Of its remaining miniblocks. */
    const uint8_t *packed;
    unsigned width;
    uint64_t bit;
    uint64_t miniblock_left;
} Delta;

/* These return false for damage. Starting moves `bytes` on to what follows the numbers. */
bool delta_start(Delta *delta, Span *bytes);
bool delta_read(Delta *delta, size_t count, uint64_t *out);
