#include "format/encode.h"
#include "format/formats.h"
#include "format/text/joined.h"
#include "value/print.h"

void pig_storage_prepare(TrCall *call, const Field *schema, TrFolder *folder)
{
    (void)schema;
    const Delimited *format = call->state;
    folder->overwrite = format->overwrite;
    if (format->schema)
        folder->schema_delimiter = format->delimiter;
}

void pig_storage_write(TrCall *call, Value row, TrOutput *output)
{
    joined_write(output, row, ((const Delimited *)call->state)->delimiter);
}

void dump_write(TrCall *call, Value row, TrOutput *output)
{
    (void)call;
    value_print(output_buffer(output), row);
    buffer_add_byte(output_buffer(output), '\n');
}

const TrStorer dump_storer = { .name = "DUMP", .flags = TR_PARALLEL, .write = dump_write };
