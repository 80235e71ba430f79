/* record.h - a key and a payload, laid out as bytes:
 *
 *     | key length:1 | payload length:1 | key | payload |
 *     | FF | key length:4 | payload length:4 | key | payload |       when either is longer
 *
 * The sorter puts the number of the record's slice (4 bytes) in front, to break ties.
 * RECORD_SLACK bytes must be readable after the last record, so that keys load as whole words. */
#pragma once

#include "base/bytes.h"
#include "value/encode/hash.h"

#include <stdbool.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    RECORD_SLACK = COPY_SLACK,
    RECORD_LONG_FORM = 0xFF,
};

#define LARGEST_RECORD (2047 * MIB)

typedef struct Record {
    const char *key;
    const char *payload;
    size_t key_length;
    size_t payload_length;
} Record;

static inline bool record_is_short(Record record)
{
    return record.key_length < RECORD_LONG_FORM && record.payload_length <= UINT8_MAX;
}

static inline size_t record_size(Record record)
{
    return (record_is_short(record) ? 2 : 9) + record.key_length + record.payload_length;
}

/* Each returns the byte after what it wrote. */
static inline char *record_write_head(char *to, Record record)
{
    if (record_is_short(record)) {
        *to++ = (char)record.key_length;
        *to++ = (char)record.payload_length;
    } else {
        *to = (char)RECORD_LONG_FORM;
        store32(to + 1, (uint32_t)record.key_length);
        store32(to + 5, (uint32_t)record.payload_length);
        to += 9;
    }
    return to;
}

static inline char *record_write(char *to, Record record)
{
    to = record_write_head(to, record);
    bytes_copy(to, record.key, record.key_length);
    bytes_copy(to + record.key_length, record.payload, record.payload_length);
    return to + record.key_length + record.payload_length;
}

static inline Record record_read(const char *from)
{
    Record record = { from + 2, NULL, (unsigned char)from[0], (unsigned char)from[1] };
    if (record.key_length == RECORD_LONG_FORM)
        record = (Record){ from + 9, NULL, load32(from + 1), load32(from + 5) };
    record.payload = record.key + record.key_length;
    return record;
}

/* Of a record that record_read gave. */
static inline const char *record_end(Record record)
{
    return record.payload + record.payload_length;
}

/* The same for a record behind its slice number. */
enum {
    SLICE_NUMBER_SIZE = 4
};

static inline Record sorted_record_read(const char *from)
{
    return record_read(from + SLICE_NUMBER_SIZE);
}

/* Eight bytes of a key from `offset` on, as a number that ranks as they do; zero past its end.
 * `offset` lies within the slack. It has no branch, as lengths cannot be predicted. */
static inline uint64_t key_word(const char *key, size_t length, size_t offset)
{
    size_t left = size_min(length - size_min(length, offset), 8);
    return __builtin_bswap64(load64(key + offset)) & ~(UINT64_MAX >> 4 * left >> 4 * left);
}

/* Bit i is set where byte i of the 16 at `a` equals that at `b`. */
static inline uint32_t matching_bytes(const char *a, const char *b)
{
#ifdef __SSE2__
    __m128i same =
        _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)a), _mm_loadu_si128((const __m128i *)b));
    return (uint32_t)_mm_movemask_epi8(same);
#else
    uint32_t matches = 0;
    for (size_t i = 0; i < 16; i++)
        matches |= (uint32_t)(a[i] == b[i]) << i;
    return matches;
#endif
}

/* Where two keys first differ, looking from `offset` on; `common` or more if they do not. */
static inline size_t keys_diverge(const char *a, const char *b, size_t common, size_t offset)
{
    for (;; offset += 32) {
        uint32_t differences = ~(matching_bytes(a + offset, b + offset) |
                                 matching_bytes(a + offset + 16, b + offset + 16) << 16);
        size_t found = offset + (size_t)__builtin_ctzll(differences | (uint64_t)1 << 32);
        if ((differences != 0) | (offset + 32 >= common))
            return found;
    }
}

static inline bool keys_equal(const char *a, size_t a_length, const char *b, size_t b_length)
{
    return a_length == b_length && keys_diverge(a, b, a_length, 0) >= a_length;
}

/* The halves of a product, laid over each other, depend on every bit of its factors. */
static inline uint64_t folded_product(uint64_t a, uint64_t b)
{
    unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Word `index` of a key of up to 32 bytes, as it lies in memory; zero past its end. */
static inline uint64_t padded_word(const char *key, size_t length, size_t index)
{
    static const int64_t mask[] = { -1, -1, -1, -1, 0, 0, 0, 0 };
    return load64(key + 8 * index) & load64((const char *)(mask + 4 + index) - length);
}

/* A short key is padded, which spares the hash its branches on the length. The constants are
 * digits of pi. */
static inline uint64_t key_hash(const char *key, size_t length)
{
    if (length > 32)
        return hash_bytes(key, length);
    uint64_t front = folded_product(padded_word(key, length, 0) ^ 0x243F6A8885A308D3,
                                    padded_word(key, length, 1) ^ 0x13198A2E03707345);
    return folded_product(front ^ padded_word(key, length, 2),
                          padded_word(key, length, 3) ^ 0xA4093822299F31D1);
}
