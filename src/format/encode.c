#include "format/encode.h"

#include "format/joined.h"
#include "value/print.h"

/* ---- A storer as a sink ---- */

static void write_stored_row(TrCall *call, Value row, TrOutput *output)
{
    const Encoder *encoder = (Encoder *)output;
    if (!context_failed(encoder->context))
        encoder->storer->write(call, row, output);
}

static void write_stored_rows(TrCall *call, const TrBatch *batch, TrOutput *output)
{
    tr_write_rows(call, batch, output, write_stored_row);
}

TrSink sink_of(StoreFunction function)
{
    const TrStorer *storer = function.storer;
    if (!storer)
        return *function.sink;
    return (TrSink){ .name = storer->name,
                     .flags = storer->flags,
                     .write = write_stored_rows,
                     .prepare = storer->prepare,
                     .header = storer->header,
                     .route = storer->route,
                     .open = storer->open,
                     .close = storer->close,
                     .data = storer->data };
}

/* ---- Encoders ---- */

static void write_bytes(TrOutput *output, const void *bytes, size_t length)
{
    buffer_add(output_buffer(output), bytes, length);
}

static void write_value(TrOutput *output, Value value)
{
    value_print(output_buffer(output), value);
}

static char *reserve_bytes(TrOutput *output, size_t length)
{
    Buffer *bytes = output_buffer(output);
    return bytes->failed ? NULL : buffer_reserve(bytes, length);
}

static void commit_bytes(TrOutput *output, size_t length)
{
    output_buffer(output)->length += length;
}

void encoder_borrow(Encoder *encoder, const EncoderSetup *setup, Buffer *bytes, Context *context)
{
    *encoder = (Encoder){
        .output = { { setup->schema, write_bytes, write_value, joined_write, reserve_bytes,
                      commit_bytes, setup->extension },
                    bytes },
        .sink = sink_of(setup->function),
        .storer = setup->function.storer,
        .context = context,
        .call = setup->shared,
        .verbatim = property_is(context->workspace->settings, TR_VERBATIM, "true"),
    };
}

bool encoder_open(Encoder *encoder, const EncoderSetup *setup, Buffer *bytes, Context *context)
{
    encoder_borrow(encoder, setup, bytes, context);
    if (!(encoder->sink.flags & TR_PARALLEL))
        return true;
    encoder->call = &encoder->own;
    return call_start(encoder->call, setup->callee, encoder->sink.data, encoder->sink.open,
                      context);
}

void encoder_close(Encoder *encoder)
{
    call_finish(&encoder->own, encoder->sink.close);
}

static const Call *enter(Encoder *encoder)
{
    encoder->call->context = encoder->context;
    return call_enter(encoder->call);
}

static bool leave(const Encoder *encoder, const Call *outer)
{
    call_leave(outer);
    if (encoder->output.bytes->failed)
        error_no_memory(&encoder->context->error);
    return !context_failed(encoder->context);
}

bool encoder_prepare(Encoder *encoder, TrFolder *folder)
{
    const Call *outer = enter(encoder);
    if (encoder->sink.prepare)
        encoder->sink.prepare(&encoder->call->public, encoder->output.public.schema, folder);
    return leave(encoder, outer);
}

bool encoder_header(Encoder *encoder)
{
    const Call *outer = enter(encoder);
    if (encoder->sink.header)
        encoder->sink.header(&encoder->call->public, &encoder->output.public);
    return leave(encoder, outer);
}

bool encoder_write(Encoder *encoder, const Batch *batch)
{
    TrBatch rows = public_batch(batch);
    const Call *outer = enter(encoder);
    encoder->sink.write(&encoder->call->public, &rows, &encoder->output.public);
    return leave(encoder, outer);
}

bool encoder_end_block(Encoder *encoder, Value *note)
{
    const Call *outer = enter(encoder);
    *note = encoder->sink.end_block
                ? encoder->sink.end_block(&encoder->call->public, &encoder->output.public)
                : tr_null();
    if (note->type != TR_NULL && note->type != TR_BYTEARRAY)
        tr_fail(&encoder->call->public, "end_block must return a bytearray or null");
    return leave(encoder, outer);
}

bool encoder_footer(Encoder *encoder, const TrStoredBlock *const *blocks, size_t count)
{
    const Call *outer = enter(encoder);
    if (encoder->sink.footer)
        encoder->sink.footer(&encoder->call->public, blocks, count, &encoder->output.public);
    return leave(encoder, outer);
}

bool encoder_route(Encoder *encoder, Value row, Value *keys)
{
    const Call *outer = enter(encoder);
    *keys = encoder->sink.route(&encoder->call->public, row);
    return leave(encoder, outer);
}
