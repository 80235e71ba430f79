#include "format/text/lines.h"

#include <stdlib.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

enum {
    BLOCK = 64,
    FIRST_CAPACITY =
        32 << 10, /* A batch ends early rather than outgrow it, unless one line does. */
};

/* Bit i is set where byte i of a block is `byte`. */
typedef uint64_t (*ByteMatcher)(const char *block, char byte);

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

/* The place of a mask's lowest bit, without a branch; anything for an empty mask. */
typedef uint32_t (*Lowest)(uint64_t mask);

ALWAYS_INLINE uint32_t lowest_portable(uint64_t mask)
{
    return (uint32_t)__builtin_ctzll(mask | UINT64_C(1) << 63);
}

/* Writes the places of four bits, whether or not the mask has so many, and returns the rest. */
ALWAYS_INLINE uint64_t list_four(uint32_t *out, uint64_t mask, uint32_t base, Lowest lowest)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        out[i] = base + lowest(mask);
        mask &= mask - 1;
    }
    return mask;
}

/* The bits of `mask` up to and with the lowest bit of `limits`. */
ALWAYS_INLINE uint32_t count_through(uint64_t mask, uint64_t limits)
{
    return (uint32_t)__builtin_popcountll(mask & (limits ^ (limits - 1)));
}

/* Fills `ends` and `firsts`, and returns the lines found. Writing a few entries too many costs less
 * than a loop whose length cannot be predicted. */
ALWAYS_INLINE size_t index_blocks(LineIndex *index, const char *text, size_t length, char delimiter,
                                  size_t most_lines, ByteMatcher match, Lowest lowest)
{
    uint32_t *ends = index->ends;
    uint32_t *firsts = index->firsts + 1;
    size_t most_fields = index->capacity - BLOCK;
    size_t fields = 0;
    size_t lines = 0;
    uint64_t after_return = 0;
    uint64_t any_returns = 0;
    for (size_t at = 0; at < length && lines < most_lines && fields <= most_fields; at += BLOCK) {
        uint64_t returns = match(text + at, '\r');
        uint64_t feeds = match(text + at, '\n');
        uint64_t breaks = returns | (feeds & ~(returns << 1 | after_return));
        uint64_t stops = breaks | (match(text + at, delimiter) & ~feeds);
        after_return = returns >> 63;
        any_returns |= returns;
        if (length - at < BLOCK) {
            stops &= (UINT64_C(1) << (length - at)) - 1;
            breaks &= stops;
        }

        uint64_t rest = list_four(ends + fields, stops, (uint32_t)at, lowest);
        if (delimiter != '\n')
            rest = list_four(ends + fields + 4, rest, (uint32_t)at, lowest);
        for (size_t listed = delimiter != '\n' ? 8 : 4; rest; listed += 4)
            rest = list_four(ends + fields + listed, rest, (uint32_t)at, lowest);

        size_t found = (size_t)__builtin_popcountll(breaks);
        uint32_t *first = firsts + lines;
        do {
            *first++ = (uint32_t)fields + count_through(stops, breaks);
            breaks &= breaks - 1;
            *first++ = (uint32_t)fields + count_through(stops, breaks);
            breaks &= breaks - 1;
        } while (breaks);
        lines += found;
        fields += (size_t)__builtin_popcountll(stops);
    }
    index->has_returns = any_returns != 0;
    return size_min(lines, most_lines);
}

typedef size_t LineIndexer(LineIndex *index, const char *text, size_t length, char delimiter,
                           size_t most_lines);

static size_t index_portable(LineIndex *index, const char *text, size_t length, char delimiter,
                             size_t most_lines)
{
    return index_blocks(index, text, length, delimiter, most_lines, match_portable,
                        lowest_portable);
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

WITH_AVX2 ALWAYS_INLINE uint32_t lowest_bmi(uint64_t mask)
{
    return (uint32_t)_tzcnt_u64(mask);
}

static size_t index_sse2(LineIndex *index, const char *text, size_t length, char delimiter,
                         size_t most_lines)
{
    return index_blocks(index, text, length, delimiter, most_lines, match_sse2, lowest_portable);
}

WITH_AVX2 static size_t index_avx2(LineIndex *index, const char *text, size_t length,
                                   char delimiter, size_t most_lines)
{
    return index_blocks(index, text, length, delimiter, most_lines, match_avx2, lowest_bmi);
}

static LineIndexer *const kernels[] = { index_portable, index_sse2, index_avx2 };

SimdLevel simd_best(void)
{
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    return avx2 ? SIMD_AVX2 : SIMD_SSE2;
}

#else

static LineIndexer *const kernels[] = { index_portable };

SimdLevel simd_best(void)
{
    return SIMD_NONE;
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
                 size_t most_lines, SimdLevel simd)
{
    if (!index->ends && !grow(index))
        return false;
    while (!(index->lines = kernels[simd](index, text, length, delimiter, most_lines))) {
        if (!grow(index))
            return false;
    }
    uint32_t width = index->firsts[1];
    uint32_t differences = 0;
    for (size_t line = 1; line <= index->lines; line++) {
        index->starts[line] = index->ends[index->firsts[line] - 1] + 1;
        differences |= index->firsts[line] - index->firsts[line - 1] - width;
    }
    index->width = differences ? 0 : width;
    for (size_t line = 1; index->has_returns && line <= index->lines; line++) {
        uint32_t start = index->starts[line];
        index->starts[line] += text[start - 1] == '\r' && start < length && text[start] == '\n';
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
