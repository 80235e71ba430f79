/* codec_frames.c - Hadoop's frames: a decompressed length, then blocks that each follow theirs. */
#include "common/codecs.h"

#include <endian.h>
#include <string.h>

static bool take_length(const char **at, const char *end, size_t *length)
{
    uint32_t word;
    if (end - *at < 4)
        return false;
    memcpy(&word, *at, 4);
    *at += 4;
    *length = be32toh(word);
    return true;
}

CodecResult codec_decompress_frames(CodecStep *decompress, const void *in, size_t length, void *out,
                                    size_t *size)
{
    const char *at = in, *end = at + length;
    size_t written = 0, left, stored;
    while (at < end) {
        if (!take_length(&at, end, &left))
            return CODEC_DAMAGED;
        if (left > *size - written)
            return CODEC_NO_ROOM;
        do {
            size_t part = left;
            if (!left && at == end)
                break;
            if (!take_length(&at, end, &stored) || stored > (size_t)(end - at) ||
                decompress(at, stored, (char *)out + written, &part) != CODEC_OK)
                return CODEC_DAMAGED;
            at += stored;
            written += part;
            left -= part;
        } while (left);
    }
    *size = written;
    return CODEC_OK;
}
