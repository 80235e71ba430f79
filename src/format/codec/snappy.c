/* snappy.c - Snappy. Its standard framing is a run of chunks, each after a byte for its kind and
 * three for its length. */
#include "common/snappy_block.h"
#include "format/codec/framing.h"

#include <pthread.h>
#include <snappy-c.h>

#define STREAM_START "\xFF\x06\0\0sNaPpY"

enum {
    CHUNK_COMPRESSED = 0,
    CHUNK_PLAIN = 1,
    CHUNK_FIRST_SKIPPABLE = 0x80,
    CHUNK_STREAM_START = 0xFF,
};

static struct {
    __typeof__(snappy_compress) *compress;
    __typeof__(snappy_max_compressed_length) *bound;
} snappy;

static const Symbol symbols[] = {
    { "snappy_compress", &snappy.compress },
    { "snappy_max_compressed_length", &snappy.bound },
    { 0 },
};

static LazyLibrary library = { "libsnappy.so.1", "libsnappy1v5", symbols, false };

/* ---- The checksum: CRC-32C, rotated and offset ---- */

static uint32_t crc_tables[8][256]; /* Table n is for a byte that n others follow. */

static void fill_crc_tables(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (size_t table = 0; table < 8; table++) {
            for (size_t bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0x82F63B78 : 0);
            crc_tables[table][byte] = crc;
        }
    }
}

static uint32_t checksum(const char *bytes, size_t length)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_crc_tables);
    uint32_t crc = UINT32_MAX;
    size_t at = 0;
    for (; at + 8 <= length; at += 8) {
        uint64_t word = load64(bytes + at) ^ crc;
        crc = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++)
            crc ^= crc_tables[7 - i][(uint8_t)(word >> 8 * i)];
    }
    for (; at < length; at++)
        crc = crc >> 8 ^ crc_tables[0][(uint8_t)(crc ^ (uint8_t)bytes[at])];
    crc = ~crc;
    return (crc >> 15 | crc << 17) + 0xA282EAD8;
}

/* ---- Reading ---- */

static bool expand(BlockReader *reader, size_t most, Error *err)
{
    const Buffer *packed = &reader->packed;
    size_t length;
    if (!snappy_block_size(packed->bytes, packed->length, &length) || length > most)
        return framing_corrupt(reader, "a block is damaged", err);
    char *room = framing_room(reader, length, err);
    if (!room)
        return false;
    if (!snappy_block_decode(packed->bytes, packed->length, room, length))
        return framing_corrupt(reader, "a block is damaged", err);
    reader->plain.length = length;
    return true;
}

static bool read_data(BlockReader *reader, bool compressed, size_t length, Error *err)
{
    if (length < 4)
        return framing_corrupt(reader, "a chunk has no checksum", err);
    if (!framing_take(reader, 4, err))
        return false;
    uint32_t expected = load32(reader->packed.bytes);
    if (!framing_take(reader, length - 4, err) ||
        (compressed && !expand(reader, FRAMING_BLOCK, err)))
        return false;
    Buffer *plain = &reader->plain;
    if (!compressed)
        buffer_add(plain, reader->packed.bytes, reader->packed.length);
    if (plain->failed)
        return error_no_memory(err);
    return checksum(plain->bytes, plain->length) == expected ||
           framing_corrupt(reader, "its checksum is wrong", err);
}

static bool read_chunk(BlockReader *reader, Error *err)
{
    if (!framing_take_header(reader, 4, err))
        return false;
    if (reader->ended)
        return true;
    uint8_t kind = (uint8_t)reader->packed.bytes[0];
    size_t length = load32(reader->packed.bytes) >> 8;
    if (kind == CHUNK_COMPRESSED || kind == CHUNK_PLAIN)
        return read_data(reader, kind == CHUNK_COMPRESSED, length, err);
    if (kind < CHUNK_FIRST_SKIPPABLE)
        return framing_corrupt(reader, "a chunk is of an unknown kind", err);
    if (!framing_take(reader, length, err))
        return false;
    return kind != CHUNK_STREAM_START ||
           bytes_compare(reader->packed.bytes, length, "sNaPpY", 6) == 0 ||
           framing_corrupt(reader, "its header is wrong", err);
}

static bool is_standard(uint32_t first_word)
{
    return first_word == load32(STREAM_START);
}

static void *open_reader(const Settings *settings)
{
    static const BlockFormat format = { is_standard, read_chunk, expand };
    return framing_open(&format, settings);
}

/* ---- Writing ---- */

static bool pack(Buffer *out, const char *bytes, size_t length)
{
    size_t made = snappy.bound(length);
    char *room = buffer_reserve(out, made);
    if (!room || snappy.compress(bytes, length, room, &made) != SNAPPY_OK)
        return false;
    out->length += made;
    return true;
}

static bool compress_standard(Buffer *out, const char *bytes, size_t length)
{
    buffer_add(out, STREAM_START, sizeof STREAM_START - 1);
    if (length == 0)
        return !out->failed;
    uint32_t header[] = { 0, checksum(bytes, length) };
    size_t start = out->length;
    buffer_add(out, header, sizeof header);
    if (out->failed || !pack(out, bytes, length))
        return false;
    store32(out->bytes + start, (uint32_t)(out->length - start - 4) << 8 | CHUNK_COMPRESSED);
    return true;
}

static bool compress_hadoop(Buffer *out, const char *bytes, size_t length)
{
    return framing_write_hadoop(out, bytes, length, pack);
}

const Codec snappy_codec = {
    .name = "Snappy",
    .extension = ".snappy",
    .longest_stream = FRAMING_BLOCK,
    .compress = compress_standard,
    .open = open_reader,
    .read = framing_read,
    .close = framing_close,
    .library = &library,
};

const Codec hadoop_snappy_codec = {
    .name = "Hadoop Snappy",
    .extension = ".snappy",
    .class_name = "SnappyCodec",
    .longest_stream = FRAMING_BLOCK,
    .compress = compress_hadoop,
    .open = open_reader,
    .read = framing_read,
    .close = framing_close,
    .library = &library,
};
