/* A StoreFunc as a sink. Its one instance begins Hadoop's job in the header and commits it in the
 * footer. */
#include "host/java/java.h"

#include <trotter/io.h>

static void prepare(TrCall *call, const Field *schema, TrFolder *folder)
{
    JavaExchange exchange;
    if (!storage_begin(&exchange, "sink", call, folder->location, NULL))
        return;
    exchange_field(&exchange, schema);
    Value answer = exchange_conclude(&exchange, NULL);
    folder->no_files = !tr_field(answer, 0).as.integer;
    folder->overwrite = tr_field(answer, 1).as.integer;
    folder->schema_delimiter = (char)tr_field(answer, 2).as.integer;
}

static void begin_job(TrCall *call, TrOutput *output)
{
    JavaExchange exchange;
    do {
        if (!storage_begin(&exchange, "store", call, output->location, NULL))
            return;
        exchange_field(&exchange, output->schema);
        exchange_text(&exchange, output->folder);
    } while (instance_must_move(&exchange, call));
    exchange_end(&exchange);
}

/* The JVM holds a whole request, so each ends once it has filled a buffer. */
static void write_rows(TrCall *call, const TrBatch *batch, TrOutput *output)
{
    Value *cells = tr_alloc(call, (batch->width + 1) * sizeof *cells);
    JavaExchange exchange;
    for (size_t r = 0;
         cells && r < batch->rows && exchange_begin_call(&exchange, "write", call, call->state);) {
        const Buffer *request = &exchange.process->request;
        for (unsigned drains = request->drains; r < batch->rows && request->drains - drains < 2;)
            exchange_value(&exchange, tr_batch_row(batch, r++, output->schema, cells));
        exchange_value(&exchange, tr_null());
        exchange_conclude(&exchange, NULL);
    }
}

static void commit_job(TrCall *call, const TrStoredBlock *const *blocks, size_t count,
                       TrOutput *output)
{
    (void)blocks;
    (void)count;
    (void)output;
    JavaExchange exchange;
    if (exchange_begin_call(&exchange, "commit", call, call->state))
        exchange_conclude(&exchange, NULL);
}

TrSink java_sink(void)
{
    return (TrSink){ .flags = TR_OWN_FILES,
                     .write = write_rows,
                     .prepare = prepare,
                     .header = begin_job,
                     .footer = commit_job,
                     .open = instance_open,
                     .close = storage_close };
}
