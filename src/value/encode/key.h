/* key.h - values as bytes that memcmp ranks as value_compare does.
 * No key is a prefix of another, so keys can be laid end to end. */
#pragma once

#include "runtime/context.h"
#include "value/batch.h"

/* What key_encode noticed. */
enum {
    KEY_HAS_NULL = 1, /* The value is null, or a tuple with a null field. */
    KEY_IS_LOSSY = 2, /* Unequal spellings share this key, so key_decode cannot read it. */
};

typedef enum KeyOrder {
    KEY_ASCENDING,
    KEY_DESCENDING,
    KEY_NULLS_LAST, /* Ascending otherwise. */
} KeyOrder;

/* Appends the key and returns the KEY_ flags. The caller checks out->failed. */
unsigned key_encode(Buffer *out, Value value, KeyOrder order);

/* Reads a key that is not lossy and moves `*at` past it. Text may point into the key, and 8 bytes
 * after the key must be readable. */
Value key_decode(Context *context, const char **at, KeyOrder order);

/* The same for a key that is made of some columns of a row. */

typedef struct KeyPart {
    size_t column;
    KeyOrder order;
} KeyPart;

typedef struct KeyParts {
    KeyPart *at;
    size_t count;
} KeyParts;

unsigned key_encode_row(Buffer *out, const Batch *batch, size_t row, KeyParts parts);
/* Appends the keys of the rows from `from` on, and sets ends[row] to where each ends, for as long
 * as they hold only whole numbers and plain text, and so have no flags. Returns the row that it
 * stopped at. No part may be descending. */
size_t key_encode_plain_rows(Buffer *out, const Batch *batch, size_t from, KeyParts parts,
                             size_t *ends);
void key_decode_row(Context *context, const char *key, KeyParts parts, Value *values);
