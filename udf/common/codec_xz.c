/* codec_xz.c - xz streams. */
#include "common/codecs.h"

#include <lzma.h>

static CodecResult result_of(lzma_ret status)
{
    if (status == LZMA_BUF_ERROR)
        return CODEC_NO_ROOM;
    if (status == LZMA_MEM_ERROR)
        return CODEC_NO_MEMORY;
    return status == LZMA_OK ? CODEC_OK : CODEC_DAMAGED;
}

static CodecResult decompress(const void *in, size_t length, void *out, size_t *size)
{
    uint64_t memory = 256 << 20; /* The highest preset needs a quarter of this. */
    size_t read = 0, room = *size;
    *size = 0;
    return result_of(lzma_stream_buffer_decode(&memory, LZMA_CONCATENATED, NULL, in, &read, length,
                                               out, size, room));
}

static CodecResult compress(const void *in, size_t length, void *out, size_t *size)
{
    size_t room = *size;
    *size = 0;
    return result_of(
        lzma_easy_buffer_encode(1, LZMA_CHECK_CRC64, NULL, in, length, out, size, room));
}

const Codec codec_xz = { "xz", decompress, compress, lzma_stream_buffer_bound, 1 << 14 };
