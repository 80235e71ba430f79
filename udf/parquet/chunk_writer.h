/* chunk_writer.h - encodes and compresses one column of a row group, as version 1 pages. */
#pragma once

#include "dictionary.h"
#include "shred.h"

enum {
    LONGEST_BOUND = 128 /* Bytes. A column with a longer least or greatest value states neither. */
};

/* What the footer says of a chunk. It is plain data, as it travels in a block's note. */
typedef struct ChunkNote {
    uint64_t stored_size;
    uint64_t size;
    uint64_t dictionary_size; /* As stored, or 0. */
    uint64_t values;
    uint64_t nulls;
    uint64_t nans;
    bool has_bounds;
    uint8_t bound_lengths[2];
    uint8_t bounds[2][LONGEST_BOUND]; /* The least and the greatest. */
} ChunkNote;

/* Set `compression`, and zero the rest. It keeps its buffers from chunk to chunk. */
typedef struct ChunkWriter {
    Compression compression;
    Dictionary dictionary;
    Bytes levels;
    Bytes page;
    Bytes header;
    CodecBuffer compressed;
} ChunkWriter;

/* The note must be zeroed. False after failing the call. */
bool chunk_write(TrCall *call, ChunkWriter *writer, const Shreds *column, TrOutput *output,
                 ChunkNote *note);
void chunk_writer_free(ChunkWriter *writer);
