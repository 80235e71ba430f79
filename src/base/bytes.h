/* bytes.h - unaligned words and short copies, for the loops that touch every row. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Trotter needs a little-endian machine"
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint64_t)(byte))

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t size_clamp(size_t size, size_t least, size_t most)
{
    return size_min(size_max(size, least), most);
}

static inline uint32_t load32(const void *from)
{
    uint32_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline uint64_t load64(const void *from)
{
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline void store32(void *to, uint32_t word)
{
    memcpy(to, &word, sizeof word);
}

static inline void store64(void *to, uint64_t word)
{
    memcpy(to, &word, sizeof word);
}

/* `number` is not 0. On AMD's processors, counting from the other end is much the faster. */
static inline size_t leading_zero_bytes(uint64_t number)
{
    return (size_t)(unsigned)__builtin_ctzll(__builtin_bswap64(number)) / 8;
}

/* The bytes that a number needs without its leading zeros: from 0 to 8. */
static inline size_t significant_bytes(uint64_t number)
{
    return 8 - leading_zero_bytes(number | 1) - (number == 0);
}

/* The empty statement keeps the compiler from discarding a loop that does nothing else. */
static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile("");
}

/* memcpy for the short texts that most fields are. Lengths vary from row to row, so what counts is
 * few branches: one covers 4 to 16 bytes. `from` may be NULL when `length` is 0. */
ALWAYS_INLINE void bytes_copy(void *to, const void *from, size_t length)
{
    char *out = to;
    const char *in = from;
    if (length - 4 <= 12) {
        size_t middle = (length / 8) * 4;
        size_t last = length - 4;
        store32(out, load32(in));
        store32(out + middle, load32(in + middle));
        store32(out + last - middle, load32(in + last - middle));
        store32(out + last, load32(in + last));
    } else if (length > 32) {
        memcpy(out, in, length);
    } else if (length > 16) {
        memcpy(out, in, 16);
        memcpy(out + length - 16, in + length - 16, 16);
    } else if (length > 0) {
        out[0] = in[0];
        out[length / 2] = in[length / 2];
        out[length - 1] = in[length - 1];
    }
}

enum {
    COPY_SLACK = 64
};

/* Faster still, where both sides have COPY_SLACK bytes to spare after them. */
static inline void bytes_copy_padded(char *to, const char *from, size_t length)
{
    size_t at = 0;
    do {
        memcpy(to + at, from + at, COPY_SLACK);
        at += COPY_SLACK;
    } while (at < length);
}

/* Ranks unsigned bytes; a prefix comes first. */
static inline int bytes_compare(const void *a, size_t a_length, const void *b, size_t b_length)
{
    size_t common = size_min(a_length, b_length);
    int order = common ? memcmp(a, b, common) : 0;
    return order ? order : (a_length > b_length) - (a_length < b_length);
}

/* Unlike tolower, the same in every locale. */
static inline char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}
