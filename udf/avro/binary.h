/* binary.h - Avro's encoding of numbers and strings, read with bounds and written to a buffer. */
#pragma once

#include <endian.h>
#include <trotter/udf.h>

enum {
    LONGEST_VARINT = 10
};

#define HOT_INLINE __attribute__((always_inline)) static inline
#define AVRO_DAMAGED "is damaged: a block does not match its schema"

/* After a fault it is at its end, and all reads give zero. */
typedef struct Cursor {
    const char *at;
    const char *end;
    const char *fault; /* To follow the file's name. */
} Cursor;

static inline bool cursor_fail(Cursor *in, const char *fault)
{
    if (!in->fault)
        in->fault = fault;
    in->at = in->end;
    return false;
}

HOT_INLINE int64_t take_long(Cursor *in)
{
    uint64_t bits = 0;
    const char *at = in->at;
    if (at < in->end && !(*at & 0x80)) {
        in->at = at + 1;
        return (*at >> 1) ^ -(*at & 1);
    }
    for (unsigned shift = 0; at < in->end && shift < 64; shift += 7) {
        uint8_t byte = (uint8_t)*at++;
        bits |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            in->at = at;
            return (int64_t)(bits >> 1 ^ -(bits & 1));
        }
    }
    return cursor_fail(in, AVRO_DAMAGED);
}

HOT_INLINE TrValue take_fixed(Cursor *in, uint64_t length)
{
    if (length > (uint64_t)(in->end - in->at))
        length = cursor_fail(in, AVRO_DAMAGED);
    in->at += length;
    return (
        TrValue){ .type = TR_BYTEARRAY, .length = (uint32_t)length, .as.text = in->at - length };
}

HOT_INLINE TrValue take_bytes(Cursor *in)
{
    return take_fixed(in, (uint64_t)take_long(in));
}

/* Zero it at first, and free `bytes` at the end. */
typedef struct Encoded {
    char *bytes;
    size_t length;
    size_t capacity;
    bool no_memory;
} Encoded;

static inline char *encoded_room(Encoded *out, size_t length)
{
    if (length >= out->capacity - out->length) {
        size_t capacity = 2 * out->capacity + length + 256;
        char *bytes = out->no_memory ? NULL : realloc(out->bytes, capacity);
        out->no_memory = !bytes;
        if (!bytes)
            return NULL;
        out->bytes = bytes;
        out->capacity = capacity;
    }
    return out->bytes + out->length;
}

static inline size_t format_long(char *room, int64_t number)
{
    uint64_t bits = (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);
    size_t length = 0;
    for (; bits >= 0x80; bits >>= 7)
        room[length++] = (char)(bits | 0x80);
    room[length] = (char)bits;
    return length + 1;
}

static inline void put_long(Encoded *out, int64_t number)
{
    char *room = encoded_room(out, LONGEST_VARINT);
    if (room)
        out->length += format_long(room, number);
}

static inline void put_fixed(Encoded *out, const void *bytes, size_t length)
{
    char *room = length ? encoded_room(out, length) : NULL;
    if (!room)
        return;
    memcpy(room, bytes, length);
    out->length += length;
}

static inline void put_bytes(Encoded *out, const void *bytes, size_t length)
{
    put_long(out, (int64_t)length);
    put_fixed(out, bytes, length);
}

static inline void put_real(Encoded *out, double real, bool is_float)
{
    union {
        float single;
        double real;
        uint32_t half;
        uint64_t bits;
    } number = { .real = real };
    if (is_float)
        number.single = (float)real;
    uint64_t bits = htole64(is_float ? number.half : number.bits);
    put_fixed(out, &bits, is_float ? 4 : 8);
}
