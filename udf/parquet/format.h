/* format.h - the numbers that the Parquet specification assigns, and a file's schema. */
#pragma once

#include "common/codecs.h"

#include <trotter/io.h>

#define MAGIC "PAR1"

enum {
    DEEPEST_SCHEMA = 200, /* Levels of groups, so that a definition level fits a byte. */
};

typedef enum Physical {
    PHYSICAL_GROUP = -1,
    PHYSICAL_BOOLEAN,
    PHYSICAL_INT32,
    PHYSICAL_INT64,
    PHYSICAL_INT96,
    PHYSICAL_FLOAT,
    PHYSICAL_DOUBLE,
    PHYSICAL_BYTES,
    PHYSICAL_FIXED,
} Physical;

typedef enum Repetition {
    REQUIRED,
    OPTIONAL,
    REPEATED,
} Repetition;

/* The members of the LogicalType union that change what we load. */
typedef enum Logical {
    LOGICAL_NONE,
    LOGICAL_STRING,
    LOGICAL_MAP,
    LOGICAL_LIST,
    LOGICAL_ENUM,
    LOGICAL_DECIMAL,
    LOGICAL_DATE,
    LOGICAL_TIME,
    LOGICAL_TIMESTAMP,
    LOGICAL_UNSIGNED = 10, /* A signed integer needs no annotation. */
    LOGICAL_NULL,
    LOGICAL_JSON,
    LOGICAL_UUID = 14,
    LOGICAL_FLOAT16,
} Logical;

/* The older annotations. */
typedef enum Converted {
    CONVERTED_UTF8,
    CONVERTED_MAP,
    CONVERTED_MAP_KEY_VALUE,
    CONVERTED_LIST,
    CONVERTED_ENUM,
    CONVERTED_DECIMAL,
    CONVERTED_DATE,
    CONVERTED_TIME_MILLIS,
    CONVERTED_TIME_MICROS,
    CONVERTED_TIMESTAMP_MILLIS,
    CONVERTED_TIMESTAMP_MICROS,
    CONVERTED_UINT_8,
    CONVERTED_UINT_16,
    CONVERTED_UINT_32,
    CONVERTED_UINT_64,
    CONVERTED_JSON = 19,
} Converted;

typedef enum Encoding {
    PLAIN,
    PLAIN_DICTIONARY = 2,
    RLE,
    BIT_PACKED,
    DELTA_BINARY_PACKED,
    DELTA_LENGTH_BYTE_ARRAY,
    DELTA_BYTE_ARRAY,
    RLE_DICTIONARY,
    BYTE_STREAM_SPLIT,
} Encoding;

typedef enum Compression {
    UNCOMPRESSED,
    SNAPPY,
    GZIP,
    LZO,
    BROTLI,
    LZ4_HADOOP,
    ZSTD,
    LZ4_RAW,
} Compression;

typedef enum PageType {
    DATA_PAGE,
    INDEX_PAGE,
    DICTIONARY_PAGE,
    DATA_PAGE_V2,
} PageType;

/* A group or a column of the schema. */
typedef struct Element {
    const char *name;
    Physical physical;
    Repetition repetition;
    Logical logical;
    int32_t length;    /* Of PHYSICAL_FIXED. */
    int32_t precision; /* Digits of a decimal, or bits of an unsigned number. */
    int32_t scale;
    int32_t per_millisecond; /* The units of a time or a timestamp. */
    struct Element *children;
    size_t count;

    unsigned definition; /* The levels of a value that is present. */
    unsigned repeats;
    size_t column; /* Among the file's columns; for a group, its first. */
} Element;

/* The bytes of one plain value, or 0 where that is not fixed. */
static inline size_t element_width(const Element *element)
{
    static const uint8_t widths[] = { 0, 4, 8, 12, 4, 8, 0 };
    return element->physical == PHYSICAL_FIXED ? (size_t)element->length
                                               : widths[element->physical];
}

/* NULL for none, and for one that we lack. */
static inline const Codec *compression_codec(int64_t compression)
{
    static const Codec *const codecs[] = {
        [SNAPPY] = &codec_snappy,         [GZIP] = &codec_gzip, [BROTLI] = &codec_brotli,
        [LZ4_HADOOP] = &codec_lz4_hadoop, [ZSTD] = &codec_zstd, [LZ4_RAW] = &codec_lz4,
    };
    return compression >= 0 && compression <= LZ4_RAW ? codecs[compression] : NULL;
}

/* Fails the call, and returns false. */
static inline bool file_is_damaged(TrCall *call, const TrInputFile *file, const char *reason)
{
    tr_fail(call, "\"%s\" is cut off or corrupt: %s", file->name, reason);
    return false;
}
