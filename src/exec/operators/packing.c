#include "exec/operators/packing.h"

Packing packing_new(GuardedArena *arena, size_t tag, Columns keys, Columns fields)
{
    Packing packing = { .tag = tag,
                        .keys = { GUARDED_ARRAY(arena, KeyPart, keys.count), keys.count },
                        .fields = fields,
                        .key_of_field = GUARDED_ARRAY(arena, size_t, fields.count) };
    PointerMap key_at = { .arena = arena };
    for (size_t i = 0; i < keys.count; i++) {
        packing.keys.at[i] = (KeyPart){ keys.at[i], KEY_NULLS_LAST };
        pointer_map_put(&key_at, keys.at, keys.at[i], &keys.at[i]);
    }
    for (size_t i = 0; i < fields.count; i++) {
        const size_t *key = pointer_map_get(&key_at, keys.at, fields.at[i]);
        packing.key_of_field[i] = key ? (size_t)(key - keys.at) : NO_COLUMN;
        packing.has_key_fields |= key != NULL;
        if (!key && fields.at[i] != NO_COLUMN)
            GUARDED_PUSH(arena, packing.stored.at, packing.stored.count, fields.at[i]);
    }
    return packing;
}

Columns live_fields(GuardedArena *arena, const Node *node, const NodeInput *input, size_t first)
{
    Columns live = { 0 };
    for (size_t i = 0; i < input->fields.count; i++) {
        if (node->live[first + i])
            GUARDED_PUSH(arena, live.at, live.count, input->fields.at[i]);
    }
    return live;
}

bool hash_keys(HashedKeys *keys, const Packing *packing, const Batch *batch, Error *err)
{
    Buffer *bytes = &keys->bytes;
    bytes->length = 0;
    buffer_reserve(bytes, 0);
    memset(keys->flags, 0, batch->rows);
    for (size_t row = 0; !bytes->failed; row++) {
        row = key_encode_plain_rows(bytes, batch, row, packing->keys, keys->starts + 1);
        if (row == batch->rows)
            break;
        keys->flags[row] = (uint8_t)pack_key(bytes, packing, batch, row);
        keys->starts[row + 1] = bytes->length;
    }
    if (bytes->failed)
        return error_no_memory(err);
    const char *first = bytes->bytes;
    for (size_t row = 0, rows = batch->rows, start = 0; row < rows; row++) {
        size_t end = keys->starts[row + 1];
        keys->hashes[row] = key_hash(first + start, end - start);
        start = end;
    }
    return true;
}
