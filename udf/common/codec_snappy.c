/* codec_snappy.c - raw Snappy blocks. */
#include "common/codecs.h"
#include "common/snappy_block.h"

#include <snappy-c.h>

static CodecResult decompress(const void *in, size_t length, void *out, size_t *size)
{
    size_t room = *size;
    if (!snappy_block_size(in, length, size))
        return CODEC_DAMAGED;
    if (*size > room)
        return CODEC_NO_ROOM;
    return snappy_block_decode(in, length, out, *size) ? CODEC_OK : CODEC_DAMAGED;
}

static CodecResult compress(const void *in, size_t length, void *out, size_t *size)
{
    return snappy_compress(in, length, out, size) == SNAPPY_OK ? CODEC_OK : CODEC_NO_ROOM;
}

static CodecResult decompress_frames(const void *in, size_t length, void *out, size_t *size)
{
    return codec_decompress_frames(decompress, in, length, out, size);
}

const Codec codec_snappy = { "snappy", decompress, compress, snappy_max_compressed_length, 32 };
const Codec codec_snappy_hadoop = { "snappy", decompress_frames, NULL, snappy_max_compressed_length,
                                    32 };
