#include "format/codec/codec.h"

#include <stdlib.h>
#include <strings.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    PACKED_READ = 64 << 10,
    GZIP_WINDOW = MAX_WBITS + 16, /* Adding 16 asks zlib for gzip's header and trailer. */
    GZIP_MEMORY_LEVEL = 8,
};

static const Codec *const codecs[] = {
    &gzip_codec,   &bzip2_codec,         &zstd_codec, &deflate_codec,
    &snappy_codec, &hadoop_snappy_codec, &lz4_codec,  &hadoop_lz4_codec,
};

const Codec *codec_for_path(const char *path)
{
    const char *extension = strrchr(path, '.');
    if (!extension)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        if (strcasecmp(extension, codecs[i]->extension) == 0)
            return codecs[i];
    }
    return strcmp(extension, ".bz") == 0 ? &bzip2_codec : NULL;
}

const Codec *codec_named(const char *name)
{
    const char *dot = strrchr(name, '.');
    name = dot ? dot + 1 : name;
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        const Codec *codec = codecs[i];
        if (strcasecmp(name, codec->name) == 0 || strcasecmp(name, codec->extension + 1) == 0 ||
            (codec->class_name && strcasecmp(name, codec->class_name) == 0))
            return codec;
    }
    return strcasecmp(name, "DeflateCodec") == 0 ? &deflate_codec : NULL;
}

bool codec_load(const Codec *codec, Error *err)
{
    return !codec || !codec->library || library_load(codec->library, err);
}

void codec_compress(const Codec *codec, Buffer *out, const char *bytes, size_t length)
{
    do {
        size_t taken = size_min(length, codec->longest_stream);
        out->failed |= !codec->compress(out, bytes, taken);
        bytes += taken;
        length -= taken;
    } while (length > 0 && !out->failed);
}

ssize_t codec_cut_off(const InputStream *in, Error *err)
{
    error_run(err, "\"%s\" is cut off: its %s data ends too soon", in->name, in->codec->name);
    return -1;
}

ssize_t codec_corrupt(const InputStream *in, const char *reason, Error *err)
{
    error_run(err, "\"%s\" is corrupt, or is not %s data: %s", in->name, in->codec->name, reason);
    return -1;
}

/* ---- What zlib and zstd share: a library that turns some input into some output ---- */

typedef struct Unpacker {
    bool in_stream; /* One has begun and not ended. */
    const char *next;
    size_t left;
    union {
        z_stream zlib;
        ZSTD_DCtx *zstd;
    };
    char packed[PACKED_READ];
} Unpacker;

/* Uses what input it can, and returns the bytes that it made, or -1. */
typedef ssize_t (*UnpackStep)(InputStream *in, char *bytes, size_t length, Error *err);

static ssize_t unpack(InputStream *in, UnpackStep step, char *bytes, size_t length, Error *err)
{
    Unpacker *unpacker = in->state;
    size_t done = 0;
    while (done < length) {
        if (unpacker->left == 0) {
            ssize_t got = input_stream_read_raw(in, unpacker->packed, PACKED_READ, err);
            if (got < 0)
                return -1;
            unpacker->next = unpacker->packed;
            unpacker->left = (size_t)got;
        }
        bool exhausted = unpacker->left == 0;
        if (exhausted && !unpacker->in_stream)
            break;
        ssize_t made = step(in, bytes + done, length - done, err);
        if (made < 0)
            return -1;
        if (made == 0 && exhausted && unpacker->in_stream)
            return codec_cut_off(in, err);
        done += (size_t)made;
    }
    return (ssize_t)done;
}

static ssize_t fail_no_memory(Error *err)
{
    error_no_memory(err);
    return -1;
}

/* ---- gzip, and deflate, which is the same in zlib's wrapper ---- */

static bool zlib_compress(Buffer *out, const char *bytes, size_t length, int window, int flush)
{
    z_stream stream = { .next_in = (const Bytef *)bytes, .avail_in = (uInt)length };
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window, GZIP_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    stream.avail_out = (uInt)deflateBound(&stream, length) + 16; /* With room for a flush. */
    stream.next_out = (Bytef *)buffer_reserve(out, stream.avail_out);
    bool compressed = stream.next_out && deflate(&stream, flush) >= Z_OK && stream.avail_out > 0;
    out->length += stream.total_out;
    deflateEnd(&stream);
    return compressed;
}

static void *zlib_open(int window)
{
    Unpacker *unpacker = calloc(1, sizeof *unpacker);
    if (unpacker && inflateInit2(&unpacker->zlib, window) == Z_OK)
        return unpacker;
    free(unpacker);
    return NULL;
}

static ssize_t zlib_step(InputStream *in, char *bytes, size_t length, Error *err)
{
    Unpacker *unpacker = in->state;
    /* Tapes and some tools pad with zeros. */
    if (!unpacker->in_stream && *unpacker->next == 0) {
        unpacker->next++;
        unpacker->left--;
        return 0;
    }
    z_stream *stream = &unpacker->zlib;
    stream->next_in = (const Bytef *)unpacker->next;
    stream->avail_in = (uInt)unpacker->left;
    stream->next_out = (Bytef *)bytes;
    stream->avail_out = (uInt)length;
    int status = inflate(stream, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR)
        return fail_no_memory(err);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return codec_corrupt(in, stream->msg ? stream->msg : zError(status), err);
    unpacker->next = (const char *)stream->next_in;
    unpacker->left = stream->avail_in;
    unpacker->in_stream = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        inflateReset(stream);
    return (ssize_t)(length - stream->avail_out);
}

static ssize_t zlib_read(InputStream *in, char *bytes, size_t length, Error *err)
{
    return unpack(in, zlib_step, bytes, length, err);
}

static void zlib_close(void *state)
{
    Unpacker *unpacker = state;
    inflateEnd(&unpacker->zlib);
    free(unpacker);
}

static bool gzip_compress(Buffer *out, const char *bytes, size_t length)
{
    return zlib_compress(out, bytes, length, GZIP_WINDOW, Z_FINISH);
}

static void *gzip_open(const Settings *settings)
{
    (void)settings;
    return zlib_open(GZIP_WINDOW);
}

const Codec gzip_codec = {
    .name = "gzip",
    .extension = ".gz",
    .class_name = "GzipCodec",
    .longest_stream = 16 * MIB,
    .compress = gzip_compress,
    .open = gzip_open,
    .read = zlib_read,
    .close = zlib_close,
};

/* What deflate_compress puts before its blocks, for deflate_join. */
typedef struct CodecSegment {
    uint32_t plain_length;
    uint32_t checksum;
    uint32_t packed_length;
} CodecSegment;

static bool deflate_compress(Buffer *out, const char *bytes, size_t length)
{
    CodecSegment segment = { (uint32_t)length, (uint32_t)adler32_z(1, (const Bytef *)bytes, length),
                             0 };
    buffer_add(out, &segment, sizeof segment);
    size_t start = out->length;
    if (out->failed || !zlib_compress(out, bytes, length, -MAX_WBITS, Z_SYNC_FLUSH))
        return false;
    store32(out->bytes + start - sizeof(uint32_t), (uint32_t)(out->length - start));
    return true;
}

static void deflate_join(CodecJoint *joint, Buffer *out, const char *packed, size_t length)
{
    if (!joint->begun) {
        buffer_add(out, "\x78\x9C", 2);
        *joint = (CodecJoint){ true, 1 };
    }
    for (size_t at = 0; at < length;) {
        CodecSegment segment;
        memcpy(&segment, packed + at, sizeof segment);
        buffer_add(out, packed + at + sizeof segment, segment.packed_length);
        joint->checksum =
            (uint32_t)adler32_combine(joint->checksum, segment.checksum, segment.plain_length);
        at += sizeof segment + segment.packed_length;
    }
    if (!packed) {
        char trailer[6] = { 3, 0 }; /* An empty last block, and the checksum. */
        store32(trailer + 2, __builtin_bswap32(joint->checksum));
        buffer_add(out, trailer, sizeof trailer);
    }
}

static void *deflate_open(const Settings *settings)
{
    (void)settings;
    return zlib_open(MAX_WBITS);
}

const Codec deflate_codec = {
    .name = "deflate",
    .extension = ".deflate",
    .class_name = "DefaultCodec",
    .longest_stream = 16 * MIB,
    .compress = deflate_compress,
    .open = deflate_open,
    .read = zlib_read,
    .close = zlib_close,
    .join = deflate_join,
};

/* ---- zstd ---- */

static bool zstd_compress(Buffer *out, const char *bytes, size_t length)
{
    size_t room = ZSTD_compressBound(length);
    char *packed = buffer_reserve(out, room);
    ZSTD_CCtx *stream = packed ? ZSTD_createCCtx() : NULL;
    if (!stream)
        return false;
    ZSTD_CCtx_setParameter(stream, ZSTD_c_checksumFlag, 1);
    size_t made = ZSTD_compress2(stream, packed, room, bytes, length);
    ZSTD_freeCCtx(stream);
    out->length += ZSTD_isError(made) ? 0 : made;
    return !ZSTD_isError(made);
}

static void *zstd_open(const Settings *settings)
{
    Unpacker *unpacker = calloc(1, sizeof *unpacker);
    ZSTD_DCtx *stream = unpacker ? ZSTD_createDCtx() : NULL;
    if (!stream) {
        free(unpacker);
        return NULL;
    }
    /* A frame says how much memory it needs. It may have up to half of the budget. */
    int window_bits = 63 - __builtin_clzll(size_min(settings->memory / 2, 2048 * MIB));
    ZSTD_DCtx_setParameter(stream, ZSTD_d_windowLogMax, window_bits);
    unpacker->zstd = stream;
    return unpacker;
}

static ssize_t zstd_step(InputStream *in, char *bytes, size_t length, Error *err)
{
    Unpacker *unpacker = in->state;
    ZSTD_inBuffer packed = { unpacker->next, unpacker->left, 0 };
    ZSTD_outBuffer out = { bytes, length, 0 };
    size_t status = ZSTD_decompressStream(unpacker->zstd, &out, &packed);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        return fail_no_memory(err);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) {
        error_run(err, "\"%s\" needs a zstd window of over half the memory budget", in->name);
        error_hint(err, "Raise --memory, or compress the file without --long and --ultra.");
        return -1;
    }
    if (ZSTD_isError(status))
        return codec_corrupt(in, ZSTD_getErrorName(status), err);
    unpacker->next += packed.pos;
    unpacker->left -= packed.pos;
    unpacker->in_stream = status != 0;
    return (ssize_t)out.pos;
}

static ssize_t zstd_read(InputStream *in, char *bytes, size_t length, Error *err)
{
    return unpack(in, zstd_step, bytes, length, err);
}

static void zstd_close(void *state)
{
    Unpacker *unpacker = state;
    ZSTD_freeDCtx(unpacker->zstd);
    free(unpacker);
}

const Codec zstd_codec = {
    .name = "zstd",
    .extension = ".zst",
    .class_name = "ZStandardCodec",
    .longest_stream = 16 * MIB,
    .compress = zstd_compress,
    .open = zstd_open,
    .read = zstd_read,
    .close = zstd_close,
};
