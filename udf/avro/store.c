/* store.c - the sink. Each of Trotter's blocks becomes several of Avro's. */
#include "encode.h"
#include "plugin.h"
#include "types.h"

enum {
    GATHERED_SIZE = 2 << 20,
    AVRO_BLOCK_SIZE = 128 << 10, /* Before compression. */
    AVRO_BLOCK_ROWS = 16 << 10,
};

typedef struct Storer {
    Arguments arguments;
    AvroHeader header; /* These two are from tr_alloc, and are made anew for each block. */
    AvroType *type;
    Encoded rows;
    uint64_t count;
    CodecBuffer packed;
} Storer;

void avro_open_sink(TrCall *call)
{
    Storer *storer = call->state = alloc_zeroed(call, 1, sizeof *storer);
    if (storer)
        arguments_read(call, true, &storer->arguments);
}

void avro_close_sink(TrCall *call)
{
    Storer *storer = call->state;
    free(storer->rows.bytes);
    free(storer->packed.bytes);
}

static AvroType *make_header(TrCall *call, const TrField *schema)
{
    Storer *storer = call->state;
    TrValue text = avro_derive(call, &storer->arguments, schema);
    if (text.type == TR_NULL)
        return NULL;
    avro_header_make(&storer->header, text, storer->arguments.codec);
    return arguments_parse_schema(call, text);
}

void avro_prepare(TrCall *call, const TrField *schema, TrFolder *folder)
{
    const char *dot = strrchr(folder->location, '.');
    folder->one_file = ((Storer *)call->state)->arguments.dialect == DIALECT_TRUE_TYPES && dot &&
                       strcmp(dot, ".avro") == 0;
    folder->extension = ".avro";
    folder->header_without_rows = true;
    folder->block_size = GATHERED_SIZE;
    AvroType *type = make_header(call, schema);
    if (!type || !schema->fields || (schema->count == 1 && schema->fields[0].type == TR_TUPLE))
        return;
    type = avro_without_null(type);
    size_t count = type->kind == AVRO_RECORD ? type->count : 1;
    if (type->kind != AVRO_UNION && count != schema->count)
        tr_fail(call, "the Avro schema has %zu fields, but the relation has %zu", count,
                schema->count);
}

void avro_header(TrCall *call, TrOutput *output)
{
    if (make_header(call, output->schema))
        avro_write_header(output, &((Storer *)call->state)->header);
}

static void flush(TrCall *call, TrOutput *output)
{
    Storer *storer = call->state;
    if (storer->rows.length > TR_LONGEST_RECORD)
        tr_fail(call, "a row is past the limit of 512 MiB");
    else if (storer->count > 0 && !avro_write_block(output, &storer->header, storer->count,
                                                    &storer->rows, &storer->packed))
        tr_fail(call, "out of memory");
    storer->rows.length = storer->count = 0;
}

void avro_write(TrCall *call, const TrBatch *batch, TrOutput *output)
{
    Storer *storer = call->state;
    if (!storer->type)
        storer->type = make_header(call, output->schema);
    TrValue *cells = alloc_zeroed(call, batch->width, sizeof *cells);
    for (size_t r = 0; storer->type && cells && r < batch->rows; r++) {
        if (!avro_encode_row(call, &storer->rows, storer->type,
                             tr_batch_row(batch, r, output->schema, cells)))
            return;
        if (++storer->count == AVRO_BLOCK_ROWS || storer->rows.length >= AVRO_BLOCK_SIZE)
            flush(call, output);
    }
}

TrValue avro_end_block(TrCall *call, TrOutput *output)
{
    flush(call, output);
    ((Storer *)call->state)->type = NULL;
    return tr_null();
}
