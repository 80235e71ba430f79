/* codec_zstd.c - Zstandard frames. */
#include "common/codecs.h"

#include <zstd.h>
#include <zstd_errors.h>

static CodecResult result_of(size_t written, size_t *size)
{
    ZSTD_ErrorCode code = ZSTD_getErrorCode(written);
    if (code == ZSTD_error_dstSize_tooSmall)
        return CODEC_NO_ROOM;
    if (code == ZSTD_error_memory_allocation)
        return CODEC_NO_MEMORY;
    if (code != ZSTD_error_no_error)
        return CODEC_DAMAGED;
    *size = written;
    return CODEC_OK;
}

static CodecResult decompress(const void *in, size_t length, void *out, size_t *size)
{
    return result_of(ZSTD_decompress(out, *size, in, length), size);
}

static CodecResult compress(const void *in, size_t length, void *out, size_t *size)
{
    return result_of(ZSTD_compress(out, *size, in, length, ZSTD_CLEVEL_DEFAULT), size);
}

const Codec codec_zstd = { "zstd", decompress, compress, ZSTD_compressBound, 1 << 16 };
