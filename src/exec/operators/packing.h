/* packing.h - rows as the sorter's records.
 *
 *     key:      each key column, encoded; then the side, if a key is null and sides are kept apart
 *     payload:  | tag and "lossy" | the key columns again, if lossy | the other fields |
 *
 * A field that is also a key is not stored twice. The tag tells a reader which input of the
 * operator the record came from, and so which Packing reads it. */
#pragma once

#include "exec/operator.h"
#include "sort/sorter.h"
#include "value/encode/key.h"
#include "value/encode/row.h"

/* Read-only once made. */
struct Packing {
    const Role *role; /* That packs the input. */
    size_t tag;
    KeyParts keys; /* They start out as KEY_NULLS_LAST. */
    bool keeps_nulls_apart;
    size_t side;
    bool drops_null_keys;
    Columns fields;
    size_t *key_of_field; /* Which key a field is, or NO_COLUMN. */
    bool has_key_fields;
    Columns stored; /* The fields that the payload holds. */
};

/* A field may be NO_COLUMN, which reads back as null. */
Packing packing_new(GuardedArena *arena, size_t tag, Columns keys, Columns fields);
/* Those of an input's fields that are live, where they are the node's columns from `first` on. */
Columns live_fields(GuardedArena *arena, const Node *node, const NodeInput *input, size_t first);

/* ---- Writing. These append to `out`, and the caller checks out->failed. ---- */

/* Returns the KEY_ flags. */
static inline unsigned pack_key(Buffer *out, const Packing *packing, const Batch *batch, size_t row)
{
    unsigned flags = key_encode_row(out, batch, row, packing->keys);
    if ((flags & KEY_HAS_NULL) && packing->keeps_nulls_apart)
        key_encode(out, tr_long((int64_t)packing->side), KEY_ASCENDING);
    return flags;
}

/* The payload up to the fields. */
static inline void pack_head(Buffer *out, const Packing *packing, const Batch *batch, size_t row,
                             unsigned flags)
{
    bool lossy = flags & KEY_IS_LOSSY;
    row_encode(out, tr_long((int64_t)(2 * packing->tag + lossy)));
    for (size_t i = 0; lossy && i < packing->keys.count; i++)
        row_encode(out, batch->columns[packing->keys.at[i].column][row]);
}

ALWAYS_INLINE void pack_payload(Buffer *out, const Packing *packing, const Batch *batch, size_t row,
                                unsigned flags)
{
    pack_head(out, packing, batch, row, flags);
    row_encode_columns(out, batch->columns, packing->stored.at, packing->stored.count, row);
}

/* The keys of a whole batch, hashed, so that a table's memory can be fetched ahead of need. */
typedef struct HashedKeys {
    Buffer bytes;
    size_t starts[BATCH_ROWS + 1];
    uint64_t hashes[BATCH_ROWS];
    uint8_t flags[BATCH_ROWS];
} HashedKeys;

bool hash_keys(HashedKeys *keys, const Packing *packing, const Batch *batch, Error *err);

static inline Record hashed_key(const HashedKeys *keys, size_t row)
{
    return (Record){ .key = keys->bytes.bytes + keys->starts[row],
                     .key_length = keys->starts[row + 1] - keys->starts[row] };
}

/* ---- Reading. Text points into the record. ---- */

/* A record whose tag has been read. */
typedef struct Unpacking {
    size_t tag;
    bool lossy;
    const char *key;
    const char *at; /* What is left of the payload. */
} Unpacking;

static inline Unpacking unpack_begin(Context *context, Record record)
{
    const char *at = record.payload;
    size_t head = (size_t)row_decode(context, &at).as.integer;
    return (Unpacking){ head / 2, head % 2, record.key, at };
}

/* Moves `at` to the fields. It fills `keys` if they are `wanted`, and may use it otherwise. */
static inline void unpack_keys(Context *context, const Packing *packing, Unpacking *from,
                               bool wanted, Value *keys)
{
    if (from->lossy) {
        for (size_t i = 0; i < packing->keys.count; i++)
            keys[i] = row_decode(context, &from->at);
    } else if (wanted) {
        key_decode_row(context, from->key, packing->keys, keys);
    }
}

/* Puts field i at out[i * stride]. */
static inline void unpack_past_keys(Context *context, const Packing *packing, const char *at,
                                    const Value *keys, Value *out, size_t stride)
{
    const size_t *key_of_field = packing->key_of_field;
    const size_t *columns = packing->fields.at;
    for (size_t i = 0, count = packing->fields.count; i < count; i++, out += stride) {
        if (key_of_field[i] != NO_COLUMN)
            *out = keys[key_of_field[i]];
        else
            *out = columns[i] == NO_COLUMN ? tr_null() : row_decode(context, &at);
    }
}

/* Both steps. `keys` is room for the keys. */
static inline void unpack_fields(Context *context, const Packing *packing, Unpacking from,
                                 Value *keys, Value *out, size_t stride)
{
    unpack_keys(context, packing, &from, packing->has_key_fields, keys);
    unpack_past_keys(context, packing, from.at, keys, out, stride);
}
