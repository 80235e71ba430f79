/* chunk.h - cutting a flow of bytes into chunks of whole records.
 * Where the cuts fall depends on the bytes alone. A Chunker belongs to one thread at a time, and
 * the chunks that it has filled owe it nothing. */
#pragma once

#include "format/codec/input_stream.h"
#include "fs/paths.h"
#include "function/call.h"

#include <iconv.h>
#include <trotter/io.h>

/* Zeroed, it is ready for use, and it keeps its memory from one filling to the next. */
typedef struct Chunk {
    InputFile *file;
    bool starts_file;
    bool ends_file;
    Buffer bytes;      /* Lines, each with its end, or the records that `lengths` lists. */
    Buffer lengths;    /* A uint32_t for each record, unless they are lines. */
    size_t end_length; /* Of the record delimiter, which `lengths` include; or 0. */
} Chunk;

/* Fill in the first members and zero the rest. */
typedef struct Chunker {
    InputStream in;
    InputFile *file;
    const TrSource *source;
    Call *call;    /* Runs the source's `measure`, if it has one. */
    bool at_start; /* The next byte is the first of the file. */
    bool ended;
    const char *record_end; /* What load_record_end gave, or NULL for lines. */
    Buffer carried;         /* The start of the next record. */
    iconv_t converter;      /* From the source's encoding, once it is open. */
    Buffer encoded;         /* What has been read but not converted. */
} Chunker;

/* False at the end and on failure. */
bool chunker_next(Chunker *chunker, Chunk *chunk, Context *context);
void chunker_close(Chunker *chunker); /* Accepts a zeroed Chunker. Closes the stream too. */

static inline size_t chunk_record_length(const Chunk *chunk, size_t record)
{
    return load32(chunk->lengths.bytes + record * sizeof(uint32_t));
}

void chunk_free(Chunk *chunk);
