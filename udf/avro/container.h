/* container.h - Avro's object container files: a header, then blocks that each end in a marker. */
#pragma once

#include "binary.h"
#include "common/markers.h"

typedef struct AvroCodec {
    const char *name;
    const Codec *codec; /* NULL for none. */
} AvroCodec;

#define AVRO_CODECS "null, deflate, snappy, zstandard, bzip2 and xz"

const AvroCodec *avro_codec(const char *name); /* NULL if it is unknown. */

typedef struct AvroHeader {
    TrValue schema; /* From tr_alloc. */
    const AvroCodec *codec;
    char marker[MARKER_SIZE];
    uint64_t marker_at;
} AvroHeader;

/* These two are false after a fault in the window. */
bool avro_read_header(FileWindow *window, AvroHeader *header);

/* Reads the block after the marker at `*at`, and moves that to the next marker. The rows lie in
 * the window or in `plain`. */
bool avro_read_block(FileWindow *window, const AvroHeader *header, uint64_t *at, CodecBuffer *plain,
                     uint64_t *count, Cursor *rows);

/* The marker is a digest of the schema, so that all threads and tasks agree on it. */
void avro_header_make(AvroHeader *header, TrValue schema, const AvroCodec *codec);
void avro_write_header(TrOutput *output, const AvroHeader *header);
/* False if memory ran out. */
bool avro_write_block(TrOutput *output, const AvroHeader *header, uint64_t count,
                      const Encoded *rows, CodecBuffer *packed);
