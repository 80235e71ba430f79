/* store.c - PigStorage and PigDump, as sinks. */
#include "format/output_buffer.h"
#include "format/sinks.h"
#include "format/text/options.h"
#include "value/print.h"

void pig_storage_prepare(TrCall *call, const TrField *schema, TrFolder *folder)
{
    (void)schema;
    const Delimited *format = call->state;
    folder->overwrite = format->overwrite;
    folder->ignores_schema = !call->data && call->option_count < 2;
    if (format->schema)
        folder->schema_delimiter = format->delimiter;
}

static void write_line(TrCall *call, Value row, TrOutput *output)
{
    tr_write_line(output, row, ((const Delimited *)call->state)->delimiter);
}

void pig_storage_write(TrCall *call, const TrBatch *batch, TrOutput *output)
{
    tr_write_rows(call, batch, output, write_line);
}

static void dump_row(TrCall *call, Value row, TrOutput *output)
{
    (void)call;
    value_print(output_buffer(output), row);
    buffer_add_byte(output_buffer(output), '\n');
}

void dump_write(TrCall *call, const TrBatch *batch, TrOutput *output)
{
    tr_write_rows(call, batch, output, dump_row);
}
