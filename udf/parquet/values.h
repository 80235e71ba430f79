/* values.h - decodes the values of one page, in any encoding, as they are stored.
 * Texts point into the page, the dictionary or `built`, which the next read overwrites. */
#pragma once

#include "delta.h"
#include "hybrid.h"
#include "types.h"

enum {
    STEP = 2048 /* The most values that are decoded at once. */
};

typedef struct Values {
    const ColumnType *type;
    Encoding encoding;
    Span rest;
    size_t done; /* For the encodings that do not use up `rest`. */
    Hybrid indexes;
    Delta numbers; /* Or lengths. */
    Delta prefixes;
    const TrValue *dictionary; /* The caller sets these two. */
    size_t dictionary_size;
    Bytes built;
    Bytes previous;
} Values;

bool values_can_decode(const Element *element, int32_t encoding);

/* These return false for damage, and if `built` or `previous` has failed. */
bool values_start(Values *values, const ColumnType *type, Encoding encoding, Span bytes);
bool values_read(Values *values, size_t count, TrValue *out);
/* Instead of values_read, if the encoding is RLE_DICTIONARY. */
bool values_read_indexes(Values *values, size_t count, uint32_t *out);
void values_free(Values *values);

/* Plain values that are not booleans. With those of a fixed width, `count` may exceed STEP. */
bool values_read_plain(const ColumnType *type, Span *bytes, size_t count, TrValue *out);
TrValue value_of_bytes(const ColumnType *type, const void *bytes, size_t length);
