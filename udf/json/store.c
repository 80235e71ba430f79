/* store.c - JsonStorage. */
#include "common/json_print.h"
#include "plugin.h"

void json_storage_open(TrCall *call)
{
    call->state = json_printer_new(call, false);
}

void json_storage_prepare(TrCall *call, const TrField *schema, TrFolder *folder)
{
    folder->schema_delimiter = '\t';
    json_require_keys(call, schema);
}

void json_storage_write(TrCall *call, const TrBatch *batch, TrOutput *output)
{
    json_print_rows(call, call->state, batch, output->schema, output);
}
