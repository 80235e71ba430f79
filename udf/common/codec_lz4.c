/* codec_lz4.c - raw LZ4 blocks, alone or in Hadoop's frames.
 * A frame is its decompressed length, and then blocks that each follow their own length. */
#include "common/codecs.h"

#include <endian.h>
#include <lz4.h>
#include <string.h>

static CodecResult decompress(const void *in, size_t length, void *out, size_t *size)
{
    int written = LZ4_decompress_safe(in, out, (int)length, (int)*size);
    if (written < 0)
        return CODEC_NO_ROOM;
    *size = (size_t)written;
    return CODEC_OK;
}

static CodecResult compress(const void *in, size_t length, void *out, size_t *size)
{
    *size = (size_t)LZ4_compress_default(in, out, (int)length, (int)*size);
    return *size ? CODEC_OK : CODEC_NO_ROOM;
}

static size_t bound(size_t length)
{
    return (size_t)LZ4_compressBound((int)length) + 8;
}

static CodecResult decompress_frames(const void *in, size_t length, void *out, size_t *size)
{
    return codec_decompress_frames(decompress, in, length, out, size);
}

static CodecResult compress_frame(const void *in, size_t length, void *out, size_t *size)
{
    size_t stored = *size - 8;
    if (*size < 8 || compress(in, length, (char *)out + 8, &stored) != CODEC_OK)
        return CODEC_NO_ROOM;
    uint32_t lengths[] = { htobe32(length), htobe32(stored) };
    memcpy(out, lengths, 8);
    *size = stored + 8;
    return CODEC_OK;
}

const Codec codec_lz4 = { "lz4", decompress, compress, bound, 256 };
const Codec codec_lz4_hadoop = { "lz4", decompress_frames, compress_frame, bound, 256 };
