/* encode.h - rows to bytes: runs one instance of a sink, wherever the bytes go.
 * An Encoder belongs to one thread, and must not move once open. Failures land in its context. */
#pragma once

#include "format/output_buffer.h"
#include "function/call.h"
#include "value/batch.h"

/* A sink as it is, or the adapter that makes one of a storer. */
TrSink sink_of(StoreFunction function);

typedef struct Encoder {
    BufferedOutput output; /* First, so that a callback's TrOutput is its Encoder. */
    TrSink sink;
    const TrStorer *storer; /* Behind the adapter, or NULL. */
    Context *context;
    Call *call;
    Call own;
    bool verbatim; /* No row is checked for how it loads back. The owner may set it. */
} Encoder;

/* What all the encoders of one output have in common. */
typedef struct EncoderSetup {
    StoreFunction function;
    Callee callee;
    const Field *schema;
    Call *shared; /* The instance for headers and footers, and for all rows unless TR_PARALLEL. */
    const char *extension; /* The folder's, or NULL. */
} EncoderSetup;

/* Both borrow their arguments, and the sink adds to `bytes`, which may have a drain. The first
 * opens an instance if the sink is parallel. The second uses the shared one, and needs no close. */
bool encoder_open(Encoder *encoder, const EncoderSetup *setup, Buffer *bytes, Context *context);
void encoder_borrow(Encoder *encoder, const EncoderSetup *setup, Buffer *bytes, Context *context);
void encoder_close(Encoder *encoder); /* Accepts a zeroed Encoder. */

/* Whether its calls must wait their turn, as other threads use the same instance. */
static inline bool encoder_is_shared(const Encoder *encoder)
{
    return encoder->call != &encoder->own;
}

/* The sink's callbacks, if it has them. What they allocate stays in the context's arena. */
bool encoder_prepare(Encoder *encoder, TrFolder *folder);
bool encoder_header(Encoder *encoder);
bool encoder_write(Encoder *encoder, const Batch *batch); /* Every column is live. */
bool encoder_end_block(Encoder *encoder, Value *note);
bool encoder_footer(Encoder *encoder, const TrStoredBlock *const *blocks, size_t count);
bool encoder_route(Encoder *encoder, Value row, Value *keys);

static inline TrBatch public_batch(const Batch *batch)
{
    return (TrBatch){ batch->rows, batch->width, batch->columns };
}
