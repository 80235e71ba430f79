/* codecs.h - compresses and decompresses one whole block at a time, from any thread.
 * Each codec has a file of its own, so a plugin links only the libraries of those that it names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CODEC_LONGEST_BLOCK ((size_t)2000 << 20) /* Bytes, compressed or not. */

typedef enum CodecResult {
    CODEC_OK,
    CODEC_DAMAGED,
    CODEC_NO_ROOM, /* The output does not fit. LZ4 cannot tell this from damage. */
    CODEC_NO_MEMORY,
} CodecResult;

/* `*size` comes in as the room at `out`, and goes out as the number of bytes written. */
typedef CodecResult CodecStep(const void *in, size_t length, void *out, size_t *size);

typedef struct Codec {
    const char *name;
    CodecStep *decompress;
    CodecStep *compress;            /* At a quick level. */
    size_t (*bound)(size_t length); /* Room that is enough to compress so many bytes. */
    size_t highest_ratio;           /* No block grows more than this when it is decompressed. */
} Codec;

extern const Codec codec_snappy;
extern const Codec codec_gzip;    /* It also reads zlib, and several members in a row. */
extern const Codec codec_zlib;    /* It also reads gzip. */
extern const Codec codec_deflate; /* With no header. */
extern const Codec codec_zstd;
extern const Codec codec_lz4;           /* One raw block. */
extern const Codec codec_lz4_hadoop;    /* Raw blocks, in Hadoop's frames of big-endian lengths. */
extern const Codec codec_snappy_hadoop; /* The same frames. It only decompresses. */
extern const Codec codec_brotli;
extern const Codec codec_bzip2;
extern const Codec codec_xz;

/* Zero it at first, use it for any number of blocks, and free `bytes` at the end. */
typedef struct CodecBuffer {
    char *bytes;
    size_t length;
    size_t capacity;
} CodecBuffer;

/* Decompresses a block whose size the file states. Any other size is CODEC_DAMAGED. Ask
 * codec_could_hold before you allocate `size` bytes. */
CodecResult codec_decompress_exactly(const Codec *codec, const void *in, size_t length, void *out,
                                     size_t size);

static inline bool codec_could_hold(const Codec *codec, size_t length, uint64_t size)
{
    return size <= CODEC_LONGEST_BLOCK && size / codec->highest_ratio <= length;
}

/* These replace what `out` holds. A block of more than `limit` bytes is CODEC_NO_ROOM. */
CodecResult codec_decompress(const Codec *codec, const void *in, size_t length, size_t limit,
                             CodecBuffer *out);
CodecResult codec_compress_block(const Codec *codec, const void *in, size_t length,
                                 CodecBuffer *out);

/* For a codec whose blocks lie in Hadoop's frames. */
CodecResult codec_decompress_frames(CodecStep *decompress, const void *in, size_t length, void *out,
                                    size_t *size);

/* The CRC-32 of gzip and PNG. */
uint32_t codec_crc32(const void *bytes, size_t length);
