/* hybrid.h - the mix of repeated and bit-packed runs that holds levels and dictionary indexes.
 * Readers load whole words, so PADDING must follow their bytes. They return false for damage. */
#pragma once

#include "bytes.h"

/* Set `rest` and `width`, which is at most 32, and zero the others. */
typedef struct Hybrid {
    Span rest;
    unsigned width;
    uint64_t left;         /* In this run. */
    uint32_t repeated;     /* Its value, unless it is packed. */
    const uint8_t *packed; /* Or NULL. */
    uint64_t bit;
    bool highest_first; /* The old BIT_PACKED encoding, which is one packed run. */
} Hybrid;

/* Numbers that must be at most `greatest`. */
bool hybrid_read(Hybrid *hybrid, size_t count, uint8_t greatest, uint8_t *out);
/* Indexes, which must be below `size`. */
bool hybrid_read_indexes(Hybrid *hybrid, size_t count, size_t size, uint32_t *out);
/* Passes over the next numbers if one run shows that they all equal `number`. */
bool hybrid_skip_run(Hybrid *hybrid, size_t count, uint32_t number);

void hybrid_write(Bytes *out, const uint32_t *numbers, size_t count, unsigned width);
