/* decode.h - bytes to rows: runs a loader over chunks, wherever they come from.
 * A Decoder belongs to one thread. */
#ifndef TROTTER_FORMAT_DECODE_H
#define TROTTER_FORMAT_DECODE_H

#include "format/chunk.h"
#include "format/spec.h"
#include "format/text/lines.h"
#include "value/batch.h"

typedef struct Decoder {
    TrInput input; /* First, so that a builtin's TrInput is its Decoder. */
    const LoadSpec *spec;
    Call *call;
    Context *context;
    const Chunk *chunk; /* In hand. */
    uint64_t lines;     /* Counts those of each chunk once it is done. */
    size_t needed;      /* A row with fewer fields than this lacks one that is wanted. */
    size_t widest;      /* One with more than this loses fields; SIZE_MAX if that is no matter. */
    size_t unread;      /* What the loader has put back of the record in hand. */
    BatchSink sink;
    ArenaMark mark; /* Each batch is rewound to here. */
    bool stopped;   /* By the sink, or by a failure. */
    size_t rows;
    size_t capacity;
    size_t column_count;
    Value **columns; /* NULL where not wanted. With no schema there is one, of tuples. */
    Value *cells;    /* Behind the columns. */
    LineIndex index;
} Decoder;

/* Borrows its arguments; `call` is an open instance of the loader. `schema` and `live` are as for
 * scan_open. NULL after failing the context. */
Decoder *decoder_new(const LoadSpec *spec, const Field *schema, const bool *live, Call *call,
                     Context *context);
void decoder_free(Decoder *decoder); /* Accepts NULL. */

/* Pushes the chunk's rows, rewinding the arena after each batch. False if it failed or if the sink
 * stopped it. */
bool decoder_run(Decoder *decoder, const Chunk *chunk, BatchSink sink);

/* Counts a record of `fields` fields that lacks a wanted one. */
void decoder_warn_short(Decoder *decoder, Value record, size_t fields);

static inline const Decoder *input_decoder(const TrInput *input)
{
    return (const Decoder *)input;
}

#endif
