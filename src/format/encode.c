#include "format/encode.h"

#include "format/text/joined.h"
#include "value/print.h"

#include <stdlib.h>

static void write_bytes(TrOutput *output, const void *bytes, size_t length)
{
    buffer_add(output_buffer(output), bytes, length);
}

static void write_value(TrOutput *output, Value value)
{
    value_print(output_buffer(output), value);
}

bool encoder_open(Encoder *encoder, const TrStorer *storer, const Field *schema, Call *call,
                  Context *context)
{
    *encoder = (Encoder){
        .output = { schema, write_bytes, write_value, joined_write },
        .storer = storer,
        .call = call,
        .context = context,
        .row = calloc(schema_width(schema) + 1, sizeof(Value)),
        .verbatim = property_is(context->workspace->settings, TR_VERBATIM, "true"),
    };
    return encoder->row || error_no_memory(&context->error);
}

void encoder_close(Encoder *encoder)
{
    buffer_free(&encoder->bytes);
    free(encoder->row);
    encoder->row = NULL;
}

static bool succeeded(const Encoder *encoder)
{
    if (encoder->bytes.failed)
        error_no_memory(&encoder->context->error);
    return !context_failed(encoder->context);
}

bool encoder_header(Encoder *encoder)
{
    encoder->call->context = encoder->context;
    const Call *outer = call_enter(encoder->call);
    if (encoder->storer->header)
        encoder->storer->header(&encoder->call->public, &encoder->output);
    call_leave(outer);
    return succeeded(encoder);
}

static inline Value gather_row(Encoder *encoder, const Batch *batch, size_t row)
{
    if (!schema_is_known(encoder->output.schema)) {
        Value tuple = batch->columns[0][row];
        return tuple.type == TR_TUPLE ? tuple : value_tuple(encoder->row, 0);
    }
    for (size_t c = 0; c < batch->width; c++)
        encoder->row[c] = batch->columns[c][row];
    return value_tuple(encoder->row, batch->width);
}

Value encoder_route(Encoder *encoder, const Batch *batch, size_t row)
{
    encoder->call->context = encoder->context;
    const Call *outer = call_enter(encoder->call);
    Value keys = encoder->storer->route(&encoder->call->public, gather_row(encoder, batch, row));
    call_leave(outer);
    return keys;
}

bool encoder_write(Encoder *encoder, const Batch *batch, size_t from, size_t to)
{
    Context *context = encoder->context;
    encoder->call->context = context;
    ArenaMark mark = arena_mark(&context->arena);
    const Call *outer = call_enter(encoder->call);
    for (size_t r = from; r < to && !context_failed(context); r++)
        encoder->storer->write(&encoder->call->public, gather_row(encoder, batch, r),
                               &encoder->output);
    call_leave(outer);
    arena_rewind(&context->arena, mark);
    return succeeded(encoder);
}
