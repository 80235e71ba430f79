/* row.h - values packed into bytes, for rows that wait in a sorter or a table.
 *
 *     | type:4 size:4 | a little-endian number of `size` bytes | what the number counts |
 *
 * The number is the value itself (zigzagged, or the bits of a real) or a length. A datetime is
 * followed by its zone, which loses its name, as in Pig's shuffle. A large bag is pinned and its
 * address written, so such a row is good only within its job, unless row_export rewrites it. */
#pragma once

#include "runtime/context.h"

enum {
    ROW_NUMBER_ROOM = 9
};

void row_encode_rare(Buffer *out, Value value);
Value row_decode_rare(Context *context, const char **at, unsigned code, uint64_t number);

/* Like row_encode, but zones keep their names, which mean nothing to another process. */
void row_encode_with_zones(Buffer *out, Value value);

/* Appends packed values with their large bags written out whole, for another process to read. */
void row_export(Buffer *out, const char *values, size_t length);
/* Like row_encode and then row_export. */
void row_encode_whole(Buffer *out, Value value);

static inline size_t row_put_number(char *room, unsigned code, uint64_t number)
{
    size_t size = significant_bytes(number);
    room[0] = (char)(code << 4 | size);
    store64(room + 1, number);
    return 1 + size;
}

static inline uint64_t row_zigzag(int64_t integer)
{
    return (uint64_t)integer << 1 ^ (uint64_t)(integer >> 63);
}

static inline int64_t row_unzigzag(uint64_t number)
{
    return (int64_t)(number >> 1 ^ (0 - (number & 1)));
}

/* Whether a value is one that row_put takes, and needs less than `room`. */
static inline bool row_fits(Value value, size_t room)
{
    return type_has_bytes(value.type) ? ROW_NUMBER_ROOM + (size_t)value.length < room
                                      : value.type <= TR_DOUBLE && ROW_NUMBER_ROOM < room;
}

/* Returns the bytes that it used. */
ALWAYS_INLINE size_t row_put(char *room, Value value)
{
    if (!type_has_bytes(value.type))
        return row_put_number(room, value.type,
                              row_zigzag(value.type == TR_NULL ? 0 : value.as.integer));
    size_t size = 2;
    if (value.length - 1 < UINT8_MAX) {
        room[0] = (char)(value.type << 4 | 1);
        room[1] = (char)value.length;
    } else {
        size = row_put_number(room, value.type, value.length);
    }
    bytes_copy(room + size, value.as.text, value.length);
    return size + value.length;
}

/* The caller checks out->failed. */
ALWAYS_INLINE void row_encode(Buffer *out, Value value)
{
    bool has_bytes = type_has_bytes(value.type);
    if (!has_bytes && value.type > TR_DOUBLE) {
        row_encode_rare(out, value);
        return;
    }
    char *room = buffer_reserve(out, ROW_NUMBER_ROOM + (has_bytes ? (size_t)value.length : 0));
    if (room)
        out->length += row_put(room, value);
}

void row_encode_cell(Buffer *out, const Value *cell); /* The same, out of line. */

/* Appends a row's cells in the `chosen` columns. Any store of a byte might change the buffer's
 * members, so the loop keeps copies of them. */
ALWAYS_INLINE void row_encode_columns(Buffer *out, const Value *const *columns,
                                      const size_t *chosen, size_t count, size_t row)
{
    char *bytes = out->bytes;
    size_t length = out->length;
    size_t capacity = out->capacity;
    for (size_t i = 0; i < count; i++) {
        const Value *cell = &columns[chosen[i]][row];
        if (row_fits(*cell, capacity - length)) {
            length += row_put(bytes + length, *cell);
            continue;
        }
        out->length = length;
        row_encode_cell(out, cell);
        bytes = out->bytes;
        length = out->length;
        capacity = out->capacity;
    }
    out->length = length;
}

static inline uint64_t row_take_number(const char **at)
{
    unsigned size = (unsigned char)**at & 15;
    uint64_t number = load64(*at + 1) & ~(UINT64_MAX << 4 * size << 4 * size);
    *at += 1 + size;
    return number;
}

/* Moves `*at` past one value. Text points into the bytes, after which 8 more must be readable. */
ALWAYS_INLINE Value row_decode(Context *context, const char **at)
{
    unsigned code = (unsigned char)**at >> 4;
    uint64_t number = row_take_number(at);
    if (code <= TR_DOUBLE)
        return tr_number((Type)code, row_unzigzag(number));
    if (!type_has_bytes((Type)code))
        return row_decode_rare(context, at, code, number);
    const char *bytes = *at;
    *at += number;
    return value_bytes((Type)code, bytes, number);
}
