/* encode.h - rows to bytes: runs a storer over batches, wherever the bytes go.
 * An Encoder belongs to one thread, and must not move once open. */
#ifndef TROTTER_FORMAT_ENCODE_H
#define TROTTER_FORMAT_ENCODE_H

#include "function/call.h"
#include "value/batch.h"

typedef struct Encoder {
    TrOutput output; /* First, so that a builtin's TrOutput is its Encoder. */
    Buffer bytes;    /* The owner takes them away, and may give it a drain. */
    const TrStorer *storer;
    Call *call;
    Context *context;
    Value *row;    /* The cells of one row, side by side. */
    bool verbatim; /* No row is checked for how it loads back. The owner may set it. */
} Encoder;

/* Borrows its arguments; `call` is an open instance of the storer. Each fails the context. */
bool encoder_open(Encoder *encoder, const TrStorer *storer, const Field *schema, Call *call,
                  Context *context);
void encoder_close(Encoder *encoder); /* Accepts a zeroed Encoder. */

bool encoder_header(Encoder *encoder); /* The storer's, if it has one. */
/* The rows from `from` up to `to`. Every column is live. */
bool encoder_write(Encoder *encoder, const Batch *batch, size_t from, size_t to);
/* What the storer's `route` gives for one row. */
Value encoder_route(Encoder *encoder, const Batch *batch, size_t row);

static inline Buffer *output_buffer(TrOutput *output)
{
    return &((Encoder *)output)->bytes;
}

#endif
