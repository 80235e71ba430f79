/* codec_bzip2.c - one bzip2 stream. */
#include "common/codecs.h"

#include <bzlib.h>

static CodecResult result_of(int status)
{
    if (status == BZ_OUTBUFF_FULL)
        return CODEC_NO_ROOM;
    if (status == BZ_MEM_ERROR)
        return CODEC_NO_MEMORY;
    return status == BZ_OK ? CODEC_OK : CODEC_DAMAGED;
}

static CodecResult decompress(const void *in, size_t length, void *out, size_t *size)
{
    unsigned room = *size;
    int status = BZ2_bzBuffToBuffDecompress(out, &room, (char *)in, length, 0, 0);
    *size = room;
    return result_of(status);
}

static CodecResult compress(const void *in, size_t length, void *out, size_t *size)
{
    unsigned room = *size;
    int status = BZ2_bzBuffToBuffCompress(out, &room, length ? (char *)in : "", length, 4, 0, 0);
    *size = room;
    return result_of(status);
}

static size_t bound(size_t length)
{
    return length + length / 100 + 601;
}

const Codec codec_bzip2 = { "bzip2", decompress, compress, bound, 1 << 24 };
