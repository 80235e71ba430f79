/* lz4.c - LZ4. The library reads and writes the standard frames, and verifies their checksums. */
#include "format/codec/framing.h"

#include <lz4.h>
#include <lz4frame.h>

enum {
    FRAME_MARK = 0x184D2204,
    SKIPPABLE_MARK = 0x184D2A50, /* With anything in its lowest four bits. */
    LEGACY_MARK = 0x184C2102,
    MOST_EXPANSION = 255,
};

static struct {
    __typeof__(LZ4_compressBound) *bound;
    __typeof__(LZ4_compress_default) *compress;
    __typeof__(LZ4_decompress_safe) *decompress;
    __typeof__(LZ4F_compressFrameBound) *frame_bound;
    __typeof__(LZ4F_compressFrame) *compress_frame;
    __typeof__(LZ4F_createDecompressionContext) *new_context;
    __typeof__(LZ4F_freeDecompressionContext) *free_context;
    __typeof__(LZ4F_decompress) *decompress_frame;
    __typeof__(LZ4F_isError) *is_error;
    __typeof__(LZ4F_getErrorName) *error_name;
} lz4;

static const Symbol symbols[] = {
    { "LZ4_compressBound", &lz4.bound },
    { "LZ4_compress_default", &lz4.compress },
    { "LZ4_decompress_safe", &lz4.decompress },
    { "LZ4F_compressFrameBound", &lz4.frame_bound },
    { "LZ4F_compressFrame", &lz4.compress_frame },
    { "LZ4F_createDecompressionContext", &lz4.new_context },
    { "LZ4F_freeDecompressionContext", &lz4.free_context },
    { "LZ4F_decompress", &lz4.decompress_frame },
    { "LZ4F_isError", &lz4.is_error },
    { "LZ4F_getErrorName", &lz4.error_name },
    { 0 },
};

static LazyLibrary library = { "liblz4.so.1", "liblz4-1", symbols, false };

/* ---- Reading ---- */

/* A block does not say how much it holds. */
static bool expand(BlockReader *reader, size_t most, Error *err)
{
    const Buffer *packed = &reader->packed;
    most = size_min(most, MOST_EXPANSION * packed->length);
    size_t length = size_min(most, reader->largest_block);
    char *room = framing_room(reader, length, err);
    if (!room)
        return false;
    int made = lz4.decompress(packed->bytes, room, (int)packed->length, (int)length);
    if (made < 0)
        return framing_corrupt(
            reader,
            length == most ? "a block is damaged"
                           : "a block is damaged, or is over a quarter of the memory budget",
            err);
    reader->plain.length = (size_t)made;
    return true;
}

/* The library says how many bytes it wants next, and none at the end of a frame. */
static bool feed_frame(BlockReader *reader, Error *err)
{
    if (reader->packed_used < reader->packed.length)
        return true;
    if (!framing_take_at_most(reader, FRAMING_BLOCK, err))
        return false;
    reader->ended = reader->packed.length == 0;
    if (reader->owed > 0)
        return !reader->ended || codec_cut_off(reader->in, err) >= 0;
    return reader->packed.length < 4 || load32(reader->packed.bytes) != LEGACY_MARK ||
           framing_corrupt(reader, "it has the legacy framing of lz4 -l", err);
}

static bool read_frame(BlockReader *reader, Error *err)
{
    if (!feed_frame(reader, err))
        return false;
    if (reader->ended)
        return true;
    size_t made = FRAMING_BLOCK;
    size_t used = reader->packed.length - reader->packed_used;
    char *room = framing_room(reader, made, err);
    if (!room)
        return false;
    size_t wanted = lz4.decompress_frame(reader->state, room, &made,
                                         reader->packed.bytes + reader->packed_used, &used, NULL);
    /* The library exports the names of its errors, but not their codes. */
    if (lz4.is_error(wanted) && strcmp(lz4.error_name(wanted), "ERROR_allocation_failed") == 0)
        return error_no_memory(err);
    if (lz4.is_error(wanted))
        return framing_corrupt(reader, lz4.error_name(wanted), err);
    reader->packed_used += used;
    reader->plain.length = made;
    reader->owed = wanted;
    return true;
}

static bool is_standard(uint32_t first_word)
{
    return first_word == FRAME_MARK || first_word == LEGACY_MARK ||
           first_word >> 4 == SKIPPABLE_MARK >> 4;
}

static void *open_reader(const Settings *settings)
{
    static const BlockFormat format = { is_standard, read_frame, expand };
    LZ4F_dctx *context;
    if (lz4.is_error(lz4.new_context(&context, LZ4F_VERSION)))
        return NULL;
    BlockReader *reader = framing_open(&format, settings);
    if (reader)
        reader->state = context;
    else
        lz4.free_context(context);
    return reader;
}

static void close_reader(void *state)
{
    lz4.free_context(((BlockReader *)state)->state);
    framing_close(state);
}

/* ---- Writing ---- */

static bool compress_standard(Buffer *out, const char *bytes, size_t length)
{
    LZ4F_preferences_t preferences = { .frameInfo.contentChecksumFlag =
                                           LZ4F_contentChecksumEnabled };
    size_t bound = lz4.frame_bound(length, &preferences);
    char *room = buffer_reserve(out, bound);
    if (!room)
        return false;
    size_t made = lz4.compress_frame(room, bound, bytes, length, &preferences);
    out->length += lz4.is_error(made) ? 0 : made;
    return !lz4.is_error(made);
}

static bool pack(Buffer *out, const char *bytes, size_t length)
{
    int bound = lz4.bound((int)length);
    char *room = buffer_reserve(out, (size_t)bound);
    int made = room ? lz4.compress(bytes, room, (int)length, bound) : 0;
    out->length += (size_t)made;
    return made > 0;
}

static bool compress_hadoop(Buffer *out, const char *bytes, size_t length)
{
    return framing_write_hadoop(out, bytes, length, pack);
}

const Codec lz4_codec = {
    .name = "LZ4",
    .extension = ".lz4",
    .longest_stream = 16 * MIB,
    .compress = compress_standard,
    .open = open_reader,
    .read = framing_read,
    .close = close_reader,
    .library = &library,
};

const Codec hadoop_lz4_codec = {
    .name = "Hadoop LZ4",
    .extension = ".lz4",
    .class_name = "Lz4Codec",
    .longest_stream = FRAMING_BLOCK,
    .compress = compress_hadoop,
    .open = open_reader,
    .read = framing_read,
    .close = close_reader,
    .library = &library,
};
