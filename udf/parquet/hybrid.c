#include "hybrid.h"

enum {
    SHORTEST_RUN = 16 /* Shorter ones are packed, as they would save little and read slowly. */
};

static bool has_run(Hybrid *hybrid)
{
    while (hybrid->left == 0) {
        uint64_t head;
        Span run;
        if (!span_varint(&hybrid->rest, &head) || head > UINT32_MAX)
            return false;
        if (head & 1) {
            /* Some writers leave the last group short. */
            size_t length = smaller((head >> 1) * hybrid->width, span_length(hybrid->rest));
            hybrid->left = hybrid->width ? length * 8 / hybrid->width : (head >> 1) * 8;
            hybrid->packed = hybrid->rest.at;
            hybrid->rest.at += length;
            hybrid->bit = 0;
        } else {
            if (!span_take(&hybrid->rest, (hybrid->width + 7) / 8, &run))
                return false;
            hybrid->left = head >> 1;
            hybrid->packed = NULL;
            hybrid->repeated = load32(run.at) & ((UINT64_C(1) << 8 * span_length(run)) - 1);
        }
    }
    return true;
}

/* The greatest of the numbers, which have at most 8 bits. */
static unsigned unpack(const Hybrid *hybrid, size_t count, uint8_t *out)
{
    const uint8_t *packed = hybrid->packed;
    unsigned width = hybrid->width, mask = (1U << width) - 1, greatest = 0;
    uint64_t bit = hybrid->bit;
    size_t i = 0;
    for (; width == 1 && !hybrid->highest_first && i + 8 <= count; i += 8, bit += 8) {
        /* Moves each of eight bits to a byte of its own. */
        uint64_t bits = load32(packed + bit / 8) >> bit % 8 & 0xFF;
        uint64_t spread = bits * 0x0101010101010101 & 0x8040201008040201;
        spread = (spread + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101;
        memcpy(out + i, &spread, sizeof spread);
    }
    for (; i < count; i++, bit += width) {
        uint64_t word = load32(packed + bit / 8);
        word = hybrid->highest_first ? (uint64_t)__builtin_bswap32(word) >> (32 - width - bit % 8)
                                     : word >> bit % 8;
        out[i] = word & mask;
        greatest = larger(greatest, word & mask);
    }
    return greatest;
}

bool hybrid_read(Hybrid *hybrid, size_t count, uint8_t greatest, uint8_t *out)
{
    while (count > 0) {
        if (!has_run(hybrid))
            return false;
        size_t step = smaller(count, hybrid->left);
        if ((hybrid->packed ? unpack(hybrid, step, out) : hybrid->repeated) > greatest)
            return false;
        if (!hybrid->packed)
            memset(out, (int)hybrid->repeated, step);
        hybrid->bit += step * hybrid->width;
        hybrid->left -= step;
        count -= step;
        out += step;
    }
    return true;
}

/* One load serves `each` numbers, which must fit in 57 bits. Returns how many it has unpacked. */
static inline size_t unpack_words(const Hybrid *hybrid, size_t first, size_t count, size_t each,
                                  uint32_t *out)
{
    const uint8_t *packed = hybrid->packed;
    uint64_t width = hybrid->width, mask = (UINT64_C(1) << width) - 1;
    uint64_t bit = hybrid->bit + first * width;
    for (; first + each <= count; first += each, bit += each * width) {
        uint64_t word = load64(packed + bit / 8) >> bit % 8;
#pragma GCC unroll 4
        for (size_t i = 0; i < each; i++, word >>= width)
            out[first + i] = (uint32_t)(word & mask);
    }
    return first;
}

static bool all_are_below(const uint32_t *numbers, size_t count, uint32_t limit)
{
    uint32_t beyond[8] = { 0 }; /* Fixed lanes let the compiler use vectors. */
    size_t i = 0;
    for (; i + 8 <= count; i += 8) {
        for (size_t lane = 0; lane < 8; lane++)
            beyond[lane] |= numbers[i + lane] >= limit;
    }
    for (; i < count; i++)
        beyond[0] |= numbers[i] >= limit;
    return memcmp(beyond, (uint32_t[8]){ 0 }, sizeof beyond) == 0;
}

bool hybrid_read_indexes(Hybrid *hybrid, size_t count, size_t size, uint32_t *out)
{
    for (size_t done = 0, step; done < count; done += step) {
        if (!has_run(hybrid))
            return false;
        step = smaller(count - done, hybrid->left);
        uint32_t *run = out + done, repeated = hybrid->repeated;
        if (hybrid->packed) {
            size_t most = hybrid->width <= 14   ? unpack_words(hybrid, 0, step, 4, run)
                          : hybrid->width <= 28 ? unpack_words(hybrid, 0, step, 2, run)
                                                : 0;
            unpack_words(hybrid, most, step, 1, run);
        } else {
            for (size_t i = 0; i < step; i++)
                run[i] = repeated;
        }
        hybrid->bit += step * hybrid->width;
        hybrid->left -= step;
    }
    return all_are_below(out, count, (uint32_t)size);
}

bool hybrid_skip_run(Hybrid *hybrid, size_t count, uint32_t number)
{
    if (!has_run(hybrid) || hybrid->packed || hybrid->repeated != number || hybrid->left < count)
        return false;
    hybrid->left -= count;
    return true;
}

/* Zeros fill the last group of eight. */
static void write_packed(Bytes *out, const uint32_t *numbers, size_t count, unsigned width)
{
    size_t groups = (count + 7) / 8;
    if (groups == 0)
        return;
    bytes_add_varint(out, groups << 1 | 1);
    uint8_t *at = bytes_room(out, groups * width);
    if (!at)
        return;
    memset(at + (groups - 1) * width, 0, width);
    uint64_t word = 0;
    unsigned filled = 0;
    for (size_t i = 0; i < count; i++) {
        word |= (uint64_t)numbers[i] << filled;
        filled += width;
        memcpy(at, &word, sizeof word);
        at += filled / 8;
        word >>= filled & ~7U;
        filled %= 8;
    }
    out->length += groups * width;
}

/* A repeated run can start only where a packed group of eight would. */
void hybrid_write(Bytes *out, const uint32_t *numbers, size_t count, unsigned width)
{
    size_t written = 0;
    for (size_t start = 0; start < count;) {
        size_t end = start + 1;
        while (end < count && numbers[end] == numbers[start])
            end++;
        if (end - start < SHORTEST_RUN && end < count) {
            start += 8;
            continue;
        }
        write_packed(out, numbers + written, start - written, width);
        bytes_add_varint(out, (end - start) << 1);
        bytes_add(out, &numbers[start], (width + 7) / 8);
        written = start = end;
    }
    write_packed(out, numbers + written, count - written, width);
}
