/* format.h - the numbers that the ORC specification assigns, and what both directions compute. */
#pragma once

#include "common/codecs.h"

#include <trotter/io.h>

#define MAGIC "ORC"
#define MAGIC_SIZE 3
#define TIMESTAMP_EPOCH 1420070400 /* 2015 began at this second in UTC. */
#define DAY_MILLIS INT64_C(86400000)

enum {
    CHUNK_HEADER = 3,
    LARGEST_CHUNK = (1 << 23) - 1,
    LONGEST_RUN = 512,
    DECIMAL_DIGITS = 38,
};

typedef enum Kind {
    KIND_BOOLEAN,
    KIND_BYTE,
    KIND_SHORT,
    KIND_INT,
    KIND_LONG,
    KIND_FLOAT,
    KIND_DOUBLE,
    KIND_STRING,
    KIND_BINARY,
    KIND_TIMESTAMP,
    KIND_LIST,
    KIND_MAP,
    KIND_STRUCT,
    KIND_UNION,
    KIND_DECIMAL,
    KIND_DATE,
    KIND_VARCHAR,
    KIND_CHAR,
    KIND_INSTANT,
    KIND_GEOMETRY,
    KIND_GEOGRAPHY,
    KIND_COUNT,
} Kind;

typedef enum Compression {
    COMPRESSION_NONE,
    COMPRESSION_ZLIB,
    COMPRESSION_SNAPPY,
    COMPRESSION_LZO,
    COMPRESSION_LZ4,
    COMPRESSION_ZSTD,
    COMPRESSION_BROTLI,
    COMPRESSION_COUNT,
} Compression;

typedef enum StreamKind {
    STREAM_PRESENT,
    STREAM_DATA,
    STREAM_LENGTH,
    STREAM_DICTIONARY,
    STREAM_SECONDARY = 5,
    STREAM_KINDS,
} StreamKind;

/* A column's encoding is a sum of these. */
enum {
    ENCODING_DICTIONARY = 1,
    ENCODING_V2 = 2,
};

/* The top two bits of a run of version 2. */
enum {
    RUN_SHORT_REPEAT,
    RUN_DIRECT,
    RUN_PATCHED,
    RUN_DELTA,
};

/* The field numbers of the messages. */
enum {
    POSTSCRIPT_FOOTER_LENGTH = 1,
    POSTSCRIPT_COMPRESSION,
    POSTSCRIPT_CHUNK_SIZE,
    POSTSCRIPT_VERSION,
    POSTSCRIPT_METADATA_LENGTH,
    POSTSCRIPT_WRITER_VERSION,
    POSTSCRIPT_MAGIC = 8000,
};
enum {
    FOOTER_HEADER_LENGTH = 1,
    FOOTER_CONTENT_LENGTH,
    FOOTER_STRIPE,
    FOOTER_TYPE,
    FOOTER_ROWS = 6,
    FOOTER_STATISTICS,
    FOOTER_INDEX_STRIDE,
    FOOTER_ENCRYPTION = 10,
    FOOTER_CALENDAR,
};
enum {
    STRIPE_OFFSET = 1,
    STRIPE_INDEX_LENGTH,
    STRIPE_DATA_LENGTH,
    STRIPE_FOOTER_LENGTH,
    STRIPE_ROWS,
};
enum {
    TYPE_KIND = 1,
    TYPE_CHILDREN,
    TYPE_NAME,
    TYPE_PRECISION = 5,
    TYPE_SCALE,
};
enum {
    STRIPE_FOOTER_STREAM = 1,
    STRIPE_FOOTER_ENCODING,
    STRIPE_FOOTER_ZONE,
};
enum {
    LISTED_KIND = 1,
    LISTED_COLUMN,
    LISTED_LENGTH,
};
enum {
    ENCODING_KIND = 1,
    ENCODING_DICTIONARY_SIZE,
};
enum {
    STATISTICS_VALUES = 1,
    STATISTICS_INTEGER,
    STATISTICS_DOUBLE,
    STATISTICS_STRING,
    STATISTICS_BUCKET,
    STATISTICS_DECIMAL,
    STATISTICS_DATE,
    STATISTICS_BINARY,
    STATISTICS_TIMESTAMP,
    STATISTICS_HAS_NULL,
};
enum {
    RANGE_LEAST = 1,
    RANGE_GREATEST,
    RANGE_SUM,
    RANGE_LEAST_UTC = 3,
    RANGE_GREATEST_UTC,
};
enum {
    METADATA_STRIPE = 1,
    METADATA_COLUMN = 1,
};

/* Writer versions, by the fault that each mends. */
enum {
    WRITER_SOUND_STRINGS = 1,
    WRITER_UTC_STATISTICS = 6,
};

/* NULL for none, and for those that we lack. */
static inline const Codec *codec_of(uint64_t compression)
{
    static const Codec *const codecs[COMPRESSION_COUNT] = {
        [COMPRESSION_ZLIB] = &codec_deflate,  [COMPRESSION_SNAPPY] = &codec_snappy,
        [COMPRESSION_LZ4] = &codec_lz4,       [COMPRESSION_ZSTD] = &codec_zstd,
        [COMPRESSION_BROTLI] = &codec_brotli,
    };
    return compression < COMPRESSION_COUNT ? codecs[compression] : NULL;
}

static inline size_t hash_text(const char *text, size_t length)
{
    uint64_t hash = length;
    for (uint64_t word; length >= sizeof word; text += sizeof word, length -= sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = (hash ^ word ^ hash >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    }
    while (length)
        hash = hash * 257 + (unsigned char)text[--length];
    return (hash ^ hash >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> 32;
}

static inline bool same_text(TrValue a, TrValue b)
{
    return a.length == b.length && (!a.length || memcmp(a.as.text, b.as.text, a.length) == 0);
}

static inline uint64_t zigzag(int64_t number)
{
    return (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
}

static inline int64_t unzigzag(uint64_t number)
{
    return (int64_t)(number >> 1 ^ -(number & 1));
}

/* The number of bits that a 5-bit code stands for. */
static inline unsigned width_of_code(unsigned code)
{
    static const unsigned char wide[] = { 26, 28, 30, 32, 40, 48, 56, 64 };
    return code < 24 ? code + 1 : wide[code - 24];
}

/* The code of the narrowest width that has `bits`, which are at most 64. */
static inline unsigned code_of_width(unsigned bits)
{
    unsigned code = 0;
    while (width_of_code(code) < bits)
        code++;
    return code;
}

static inline int64_t floor_divide(int64_t number, int64_t by)
{
    return number / by - (number % by < 0);
}
