/* codec_snappy.c - raw Snappy blocks. */
#include "common/codecs.h"

#include <snappy-c.h>

static CodecResult result_of(snappy_status status)
{
    if (status == SNAPPY_BUFFER_TOO_SMALL)
        return CODEC_NO_ROOM;
    return status == SNAPPY_OK ? CODEC_OK : CODEC_DAMAGED;
}

static CodecResult decompress(const void *in, size_t length, void *out, size_t *size)
{
    return result_of(snappy_uncompress(in, length, out, size));
}

static CodecResult compress(const void *in, size_t length, void *out, size_t *size)
{
    return result_of(snappy_compress(in, length, out, size));
}

static CodecResult decompress_frames(const void *in, size_t length, void *out, size_t *size)
{
    return codec_decompress_frames(decompress, in, length, out, size);
}

const Codec codec_snappy = { "snappy", decompress, compress, snappy_max_compressed_length, 32 };
const Codec codec_snappy_hadoop = { "snappy", decompress_frames, NULL, snappy_max_compressed_length,
                                    32 };
