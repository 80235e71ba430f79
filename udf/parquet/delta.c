#include "delta.h"

static bool next_miniblock(Delta *delta)
{
    if (span_length(delta->widths) == 0) {
        if (!span_varint(&delta->rest, &delta->least) ||
            !span_take(&delta->rest, delta->miniblocks, &delta->widths))
            return false;
        delta->least = from_zigzag(delta->least);
    }
    delta->width = *delta->widths.at++;
    delta->miniblock_left = smaller(delta->miniblock_size, delta->left);
    delta->packed = delta->rest.at;
    delta->bit = 0;
    /* Some writers do not pad the last one. */
    size_t length = smaller(delta->miniblock_size * delta->width / 8, span_length(delta->rest));
    delta->rest.at += length;
    return delta->width <= 64 && delta->miniblock_left * delta->width <= length * 8;
}

bool delta_start(Delta *delta, Span *bytes)
{
    *delta = (Delta){ .rest = *bytes, .widths = { bytes->at, bytes->at }, .is_first = true };
    uint64_t block_size;
    if (!span_varint(&delta->rest, &block_size) || !span_varint(&delta->rest, &delta->miniblocks) ||
        !span_varint(&delta->rest, &delta->left) || !span_varint(&delta->rest, &delta->last) ||
        block_size > INT32_MAX || delta->miniblocks == 0)
        return false;
    delta->last = from_zigzag(delta->last);
    delta->miniblock_size = block_size / delta->miniblocks;
    if (delta->miniblock_size == 0 || delta->miniblock_size % 8 != 0)
        return false;
    Delta scout = *delta;
    for (scout.left -= scout.left > 0; scout.left > 0; scout.left -= scout.miniblock_left) {
        if (!next_miniblock(&scout))
            return false;
    }
    *bytes = scout.rest;
    return true;
}

bool delta_read(Delta *delta, size_t count, uint64_t *out)
{
    if (count > delta->left)
        return false;
    const uint64_t *end = out + count;
    if (count > 0 && delta->is_first) {
        *out++ = delta->last;
        delta->is_first = false;
        delta->left--;
    }
    while (out < end) {
        if (delta->miniblock_left == 0 && !next_miniblock(delta))
            return false;
        size_t step = smaller((size_t)(end - out), delta->miniblock_left);
        uint64_t width = delta->width, last = delta->last, least = delta->least, bit = delta->bit;
        uint64_t mask = width == 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
        for (size_t i = 0; i < step; i++, bit += width) {
            const uint8_t *at = delta->packed + bit / 8;
            uint64_t word = load64(at) >> bit % 8 | (uint64_t)at[8] << 1 << (63 - bit % 8);
            *out++ = last += least + (word & mask);
        }
        delta->last = last;
        delta->bit = bit;
        delta->miniblock_left -= step;
        delta->left -= step;
    }
    return true;
}
