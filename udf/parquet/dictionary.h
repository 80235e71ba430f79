/* dictionary.h - finds the distinct values of a column chunk that is being written. */
#pragma once

#include "bytes.h"
#include "format.h"

/* Zero it at first. It keeps its buffers from chunk to chunk. */
typedef struct Dictionary {
    Bytes entries; /* TrValues. */
    Bytes indexes; /* A uint32_t for each value. */
    Bytes slots;
} Dictionary;

/* False if the values are better stored plain, or a buffer has failed. */
bool dictionary_build(Dictionary *dictionary, const Element *element, const TrValue *values,
                      size_t count);
bool dictionary_has_failed(const Dictionary *dictionary);
void dictionary_free(Dictionary *dictionary);

static inline bool is_stored_as_bytes(const Element *element)
{
    return element->physical == PHYSICAL_BYTES || element->physical == PHYSICAL_FIXED;
}
