/* json_store.c - JSON() as a sink. */
#include "common/json_print.h"
#include "common/options.h"
#include "plugin.h"
#include "table.h"

void json_store_open(TrCall *call)
{
    if (options_check(call, "partition"))
        call->state = json_printer_new(call, true);
}

void json_store_prepare(TrCall *call, const TrField *schema, TrFolder *folder)
{
    table_prepare_folder(folder, ".jsonl");
    json_require_keys(call, schema);
}

void json_store_write(TrCall *call, const TrBatch *batch, TrOutput *output)
{
    TrField named = table_stored_names(call, output->schema);
    json_print_rows(call, call->state, batch, &named, output);
}
