#include "storage/lines.h"

#include <stdlib.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

enum {
    BLOCK = 64,
    FIRST_CAPACITY =
        32 << 10, /* A batch ends early rather than outgrow it, unless one line does. */
};

/* Bit i is set where byte i of a block is `byte`. */
typedef uint64_t (*Match)(const char *block, char byte);

ALWAYS_INLINE uint64_t match_portable(const char *block, char byte)
{
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
    uint64_t mask = 0;
    for (size_t at = 0; at < BLOCK; at += 8) {
        uint64_t word = load64(block + at) ^ (UINT64_C(0x0101010101010101) * (uint8_t)byte);
        uint64_t zeros = ~(((word & low_bits) + low_bits) | word | low_bits);
        mask |= (zeros >> 7) * 0x0102040810204080 >> 56 << at; /* Gathers a bit from each byte. */
    }
    return mask;
}

/* The top bit stands in once a mask has run out, so that counting zeros is always defined. */
ALWAYS_INLINE uint32_t lowest_bit(uint64_t mask)
{
    return (uint32_t)__builtin_ctzll(mask | UINT64_C(1) << 63);
}

/* Writes the places of four bits, whether or not the mask has so many, and returns the rest. */
ALWAYS_INLINE uint64_t list_four(uint32_t *out, uint64_t mask, uint32_t base)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        out[i] = base + lowest_bit(mask);
        mask &= mask - 1;
    }
    return mask;
}

/* Fills `ends` and `firsts`, and returns the lines found. Writing a few entries too many costs less
 * than a loop whose length cannot be predicted. */
ALWAYS_INLINE size_t index_blocks(LineIndex *index, const char *text, size_t length, char delimiter,
                                  size_t most_lines, Match match)
{
    uint32_t *ends = index->ends;
    uint32_t *firsts = index->firsts + 1;
    size_t most_fields = index->capacity - BLOCK;
    size_t fields = 0;
    size_t lines = 0;
    uint64_t after_return = 0;
    for (size_t at = 0; at < length && lines < most_lines && fields <= most_fields; at += BLOCK) {
        uint64_t returns = match(text + at, '\r');
        uint64_t feeds = match(text + at, '\n');
        uint64_t breaks = returns | (feeds & ~(returns << 1 | after_return));
        uint64_t stops = breaks | (match(text + at, delimiter) & ~feeds);
        after_return = returns >> 63;
        if (length - at < BLOCK) {
            stops &= (UINT64_C(1) << (length - at)) - 1;
            breaks &= stops;
        }

        uint64_t rest = list_four(ends + fields, stops, (uint32_t)at);
        for (size_t listed = 4; listed == 4 || rest; listed += 4)
            rest = list_four(ends + fields + listed, rest, (uint32_t)at);

        size_t found = (size_t)__builtin_popcountll(breaks);
        for (size_t i = 0; i < 2 || breaks; i++, breaks &= breaks - 1) {
            uint64_t up_to_break = stops & (breaks ^ (breaks - 1));
            firsts[lines + i] = (uint32_t)(fields + (size_t)__builtin_popcountll(up_to_break));
        }
        lines += found;
        fields += (size_t)__builtin_popcountll(stops);
    }
    return size_min(lines, most_lines);
}

typedef size_t Kernel(LineIndex *index, const char *text, size_t length, char delimiter,
                      size_t most_lines);

static size_t index_portable(LineIndex *index, const char *text, size_t length, char delimiter,
                             size_t most_lines)
{
    return index_blocks(index, text, length, delimiter, most_lines, match_portable);
}

#ifdef __x86_64__

ALWAYS_INLINE uint64_t match_sse2(const char *block, char byte)
{
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < BLOCK; at += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(block + at));
        mask |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte))) << at;
    }
    return mask;
}

WITH_AVX2 ALWAYS_INLINE uint64_t match_avx2(const char *block, char byte)
{
    __m256i wanted = _mm256_set1_epi8(byte);
    __m256i low = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)block), wanted);
    __m256i high = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)(block + 32)), wanted);
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

static size_t index_sse2(LineIndex *index, const char *text, size_t length, char delimiter,
                         size_t most_lines)
{
    return index_blocks(index, text, length, delimiter, most_lines, match_sse2);
}

WITH_AVX2 static size_t index_avx2(LineIndex *index, const char *text, size_t length,
                                   char delimiter, size_t most_lines)
{
    return index_blocks(index, text, length, delimiter, most_lines, match_avx2);
}

static Kernel *const kernels[] = { index_portable, index_sse2, index_avx2 };

Vectors vectors_best(void)
{
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    return avx2 ? VECTORS_AVX2 : VECTORS_SSE2;
}

#else

static Kernel *const kernels[] = { index_portable };

Vectors vectors_best(void)
{
    return VECTORS_NONE;
}

#endif

static bool grow(LineIndex *index)
{
    size_t capacity = size_max(2 * index->capacity, FIRST_CAPACITY);
    lines_free(index);
    index->ends = malloc(capacity * sizeof *index->ends);
    index->capacity = index->ends ? capacity : 0;
    return index->ends != NULL;
}

bool lines_index(LineIndex *index, const char *text, size_t length, char delimiter,
                 size_t most_lines, Vectors vectors)
{
    if (!index->ends && !grow(index))
        return false;
    while (!(index->lines = kernels[vectors](index, text, length, delimiter, most_lines))) {
        if (!grow(index))
            return false;
    }
    for (size_t line = 1; line <= index->lines; line++) {
        uint32_t end = index->ends[index->firsts[line] - 1];
        bool is_pair = text[end] == '\r' && end + 1 < length && text[end + 1] == '\n';
        index->starts[line] = end + 1 + is_pair;
    }
    return true;
}

void lines_free(LineIndex *index)
{
    free(index->ends);
    index->ends = NULL;
    index->capacity = 0;
}

size_t lines_first_end(const char *text, size_t length)
{
    const char *feed = memchr(text, '\n', length);
    size_t before = feed ? (size_t)(feed - text) : length;
    const char *lone = before > 1 ? memchr(text, '\r', before - 1) : NULL;
    const char *end = lone ? lone : feed;
    return end ? (size_t)(end + 1 - text) : 0;
}

size_t lines_last_end(const char *text, size_t length)
{
    const char *feed = memrchr(text, '\n', length);
    size_t after = feed ? (size_t)(feed + 1 - text) : 0;
    const char *lone = length - after > 1 ? memrchr(text + after, '\r', length - after - 1) : NULL;
    return lone ? (size_t)(lone + 1 - text) : after;
}

size_t lines_count_ends(const char *text, size_t length)
{
    const char *end = text + length;
    size_t count = 0;
    for (const char *at = text; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        count++;
    for (const char *at = text; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        count += at + 1 == end || at[1] != '\n';
    return count;
}
