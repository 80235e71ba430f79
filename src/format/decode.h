/* decode.h - runs a source over one block or split at a time, and passes on its batches.
 * It is the host's side of a TrScan. A Decoder belongs to one thread. */
#pragma once

#include "format/scan.h"
#include "format/source_file.h"
#include "format/text/lines.h"

typedef struct Decoder {
    TrScan public; /* First, so that a source's TrScan is its Decoder. */
    const LoadSpec *spec;
    const Field *schema; /* Of the batches. */
    Call *call;
    Context *context;
    size_t needed;    /* A row with fewer fields lacks one that is wanted. */
    size_t widest;    /* A row with more fields loses some; SIZE_MAX if that is no matter. */
    Value *cells;     /* Behind the columns. */
    Value *partition; /* The file's value for each key. It lies in `cells`. */
    Buffer *splits;   /* Where tr_add_split puts them, during begin_file. */
    uint64_t lines;   /* Counts those of each block once it is done. */

    BatchSink sink;
    ArenaMark mark; /* Each batch is rewound to here. */
    bool reading;   /* A read callback is running, and neither the sink nor a failure stopped it. */

    /* The block in hand, and the place of tr_next_record in it. */
    const Chunk *chunk;
    size_t at;
    size_t record;
    LineIndex index; /* Of the lines from `at` on. */
    size_t indexed_lines;
} Decoder;

/* Borrows its arguments; `call` is an open instance of the source. NULL after failing the context.
 */
Decoder *decoder_new(const LoadSpec *spec, ScanRequest request, Call *call, Context *context);
void decoder_free(Decoder *decoder); /* Accepts NULL. */

/* These push the rows, rewinding the arena after each batch. False if it failed or if the sink
 * stopped it. */
bool decoder_read_block(Decoder *decoder, SourceFile *file, const Chunk *chunk, BatchSink sink);
bool decoder_read_split(Decoder *decoder, SourceFile *file, const TrSplit *split, BatchSink sink);

/* Runs on the file's `measurer`, which allocates from `lasting` and appends to `splits`. */
bool decoder_begin_file(Decoder *decoder, SourceFile *file, Arena *lasting, Buffer *splits);
bool decoder_end_file(Decoder *decoder, SourceFile *file);
