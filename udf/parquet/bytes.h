/* bytes.h - growing buffers, and the little-endian numbers and varints that Parquet is made of. */
#pragma once

#include <trotter/udf.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they lie");

enum {
    PADDING = 32 /* Follows every Bytes, so that a load may reach past the end. */
};

/* Zero it at first. Failure sticks, so one check after many additions will do. */
typedef struct Bytes {
    uint8_t *data;
    size_t length;
    size_t capacity;
    bool failed;
} Bytes;

bool bytes_grow(Bytes *bytes, size_t more);
void bytes_free(Bytes *bytes);
void bytes_add_varint(Bytes *bytes, uint64_t number);

/* Room for `more` bytes after `length`, or NULL. */
static inline void *bytes_room(Bytes *bytes, size_t more)
{
    bool fits = more < bytes->capacity - bytes->length || bytes_grow(bytes, more);
    return fits ? bytes->data + bytes->length : NULL;
}

/* Drops the contents, and gives room for `length` new bytes, or NULL. */
static inline void *bytes_renew(Bytes *bytes, size_t length)
{
    bytes->length = 0;
    return bytes_room(bytes, length);
}

static inline void bytes_add(Bytes *bytes, const void *more, size_t length)
{
    void *room = length ? bytes_room(bytes, length) : NULL;
    if (room) {
        memcpy(room, more, length);
        bytes->length += length;
    }
}

static inline void bytes_add_byte(Bytes *bytes, uint8_t byte)
{
    bytes_add(bytes, &byte, 1);
}

/* Bytes that are yet to be read. */
typedef struct Span {
    const uint8_t *at;
    const uint8_t *end;
} Span;

static inline size_t span_length(Span span)
{
    return (size_t)(span.end - span.at);
}

/* Moves the first bytes to `part`. False if there are too few. */
static inline bool span_take(Span *span, uint64_t length, Span *part)
{
    if (length > span_length(*span))
        return false;
    *part = (Span){ span->at, span->at + length };
    span->at += length;
    return true;
}

static inline bool span_varint(Span *span, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; shift < 64 && span->at < span->end; shift += 7) {
        *number |= (uint64_t)(*span->at & 0x7F) << shift;
        if (*span->at++ < 0x80)
            return true;
    }
    return false;
}

static inline uint32_t load32(const void *bytes)
{
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

static inline uint64_t load64(const void *bytes)
{
    uint64_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

static inline uint64_t from_zigzag(uint64_t number)
{
    return number >> 1 ^ (0 - (number & 1));
}

static inline unsigned bit_width(uint64_t greatest)
{
    return greatest ? 64 - (unsigned)__builtin_clzll(greatest) : 0;
}

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Orders two texts by their unsigned bytes, as statistics do. */
static inline int compare_bytes(TrValue a, TrValue b)
{
    size_t shared = smaller(a.length, b.length);
    int order = shared ? memcmp(a.as.text, b.as.text, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

/* Fails the call, and returns false. */
static inline bool out_of_memory(TrCall *call)
{
    tr_fail(call, "out of memory");
    return false;
}

/* Zeroed memory from tr_alloc. */
static inline void *new_array(TrCall *call, size_t count, size_t size)
{
    void *array = tr_alloc(call, count * size + 1);
    return array ? memset(array, 0, count * size) : NULL;
}
