/* codec_zlib.c - Deflate in its three wrappings, and CRC-32. */
#include "common/codecs.h"

#define ZLIB_CONST
#include <zlib.h>

/* zlib takes the wrapping as part of the window's size. */
enum {
    RAW = -MAX_WBITS,
    ZLIB = MAX_WBITS,
    GZIP = MAX_WBITS + 16,
    ZLIB_OR_GZIP = MAX_WBITS + 32,
};

static CodecResult inflate_as(int wrapping, const void *in, size_t length, void *out, size_t *size)
{
    z_stream stream = { .next_in = in, .avail_in = length, .next_out = out, .avail_out = *size };
    if (inflateInit2(&stream, wrapping) != Z_OK)
        return CODEC_NO_MEMORY;
    int status = inflate(&stream, Z_FINISH);
    while (status == Z_STREAM_END && stream.avail_in && wrapping != RAW) {
        inflateReset(&stream);
        status = inflate(&stream, Z_FINISH);
    }
    inflateEnd(&stream);
    *size -= stream.avail_out;
    if (status == Z_STREAM_END)
        return CODEC_OK;
    if (status == Z_MEM_ERROR)
        return CODEC_NO_MEMORY;
    return status == Z_BUF_ERROR && !stream.avail_out ? CODEC_NO_ROOM : CODEC_DAMAGED;
}

static CodecResult deflate_as(int wrapping, const void *in, size_t length, void *out, size_t *size)
{
    z_stream stream = { .next_in = in, .avail_in = length, .next_out = out, .avail_out = *size };
    if (deflateInit2(&stream, 3, Z_DEFLATED, wrapping, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        return CODEC_NO_MEMORY;
    int status = deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    *size -= stream.avail_out;
    return status == Z_STREAM_END ? CODEC_OK : CODEC_NO_ROOM;
}

static CodecResult inflate_wrapped(const void *in, size_t length, void *out, size_t *size)
{
    return inflate_as(ZLIB_OR_GZIP, in, length, out, size);
}

static CodecResult inflate_raw(const void *in, size_t length, void *out, size_t *size)
{
    return inflate_as(RAW, in, length, out, size);
}

static CodecResult deflate_gzip(const void *in, size_t length, void *out, size_t *size)
{
    return deflate_as(GZIP, in, length, out, size);
}

static CodecResult deflate_zlib(const void *in, size_t length, void *out, size_t *size)
{
    return deflate_as(ZLIB, in, length, out, size);
}

static CodecResult deflate_raw(const void *in, size_t length, void *out, size_t *size)
{
    return deflate_as(RAW, in, length, out, size);
}

static size_t bound(size_t length)
{
    return compressBound(length) + 32; /* gzip's wrapping is longer than zlib's. */
}

const Codec codec_gzip = { "gzip", inflate_wrapped, deflate_gzip, bound, 1040 };
const Codec codec_zlib = { "zlib", inflate_wrapped, deflate_zlib, bound, 1040 };
const Codec codec_deflate = { "deflate", inflate_raw, deflate_raw, bound, 1040 };

uint32_t codec_crc32(const void *bytes, size_t length)
{
    return (uint32_t)crc32_z(0, bytes, length);
}
