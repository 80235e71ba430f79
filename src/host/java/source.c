/* A LoadFunc as a source. The instance that runs begin_file holds the scan in the JVM, which
 * is its state and the file's. */
#include "host/java/java.h"

#include "function/call.h"
#include "value/schema.h"

#include <trotter/io.h>

static bool begin_load(JavaExchange *exchange, const char *verb, TrCall *call,
                       const TrInputFile *file, const char *stored_schema)
{
    if (!storage_begin(exchange, verb, call, file->name, file->path))
        return false;
    exchange_text(exchange, stored_schema);
    return true;
}

/* As AS would list it, for subclasses of PigStorage. */
static const char *stored_schema(TrCall *call, TrListing *listing)
{
    const Field *schema = tr_stored_schema(listing);
    if (!schema || !schema->count)
        return NULL;
    Buffer text = { 0 };
    field_print_type(&text, schema);
    const char *copy = NULL;
    if (text.failed)
        error_no_memory(&call_context(call)->error);
    else
        copy = text_from_reply(call, value_text(text.bytes + 1, text.length - 2));
    buffer_free(&text);
    return copy;
}

static const char *const *own_caster(TrCall *call)
{
    const char **words = tr_alloc(call, (call->option_count + 3) * sizeof *words);
    if (!words)
        return NULL;
    words[0] = JAVA_CASTER;
    words[1] = ((const JavaClass *)call->data)->name;
    for (size_t i = 0; i < call->option_count; i++)
        words[2 + i] = call->options[i];
    words[2 + call->option_count] = NULL;
    return words;
}

static const Field *describe(TrCall *call, TrListing *listing)
{
    listing->note = stored_schema(call, listing);
    const TrInputFile *file = tr_file_at(listing, 0);
    Field *schema = tr_alloc(call, sizeof *schema);
    JavaExchange exchange;
    if (!file || !schema || !begin_load(&exchange, "source", call, file, listing->note))
        return NULL;
    request_end(exchange.process);
    Value field = exchange_answer(&exchange, NULL);
    bool casts = exchange_answer(&exchange, NULL).as.integer;
    if (!exchange_end(&exchange))
        return NULL;
    listing->caster = casts ? own_caster(call) : NULL;
    *schema = field_from_reply(call, field);
    return schema;
}

/* Lists the columns only where some are not wanted. */
static void send_columns(JavaExchange *exchange, const TrScan *scan)
{
    bool prunes = false;
    for (size_t c = 0; scan->wanted && c < scan->width; c++)
        prunes |= !scan->wanted[c];
    for (size_t c = 0; prunes && c < scan->width; c++) {
        if (scan->wanted[c])
            exchange_value(exchange, tr_int((int32_t)c));
    }
    exchange_value(exchange, tr_null());
}

static void list_splits(TrCall *call, TrScan *scan)
{
    JavaExchange exchange;
    do {
        if (!begin_load(&exchange, "scan", call, scan->file, scan->note))
            return;
        send_columns(&exchange, scan);
    } while (instance_must_move(&exchange, call));
    scan->file->state = call->state;
    TrSplit split = { 0 };
    for (Value length; (length = exchange_answer(&exchange, NULL)).type != TR_NULL;
         split.number++) {
        split.offset += split.length;
        split.length = (uint64_t)length.as.integer;
        tr_add_split(scan, split);
    }
    exchange_end(&exchange);
}

/* The connection is given back before the rows go on, as they may stop early or call Java. Returns
 * whether the split has more. */
static bool read_batch(TrCall *call, TrScan *scan, const TrSplit *split, Value *rows)
{
    JavaExchange exchange;
    if (!exchange_begin_call(&exchange, "read", call, scan->file->state))
        return false;
    exchange_value(&exchange, tr_int((int32_t)split->number));
    exchange_value(&exchange, tr_long((int64_t)scan->capacity));
    request_end(exchange.process);
    size_t count = 0;
    for (Value row; (row = exchange_answer(&exchange, NULL)).type != TR_NULL;) {
        if (count < scan->capacity)
            rows[count++] = row;
    }
    bool more = exchange_answer(&exchange, NULL).as.integer;
    bool going = exchange_end(&exchange);
    for (size_t r = 0; going && r < count; r++)
        going = tr_add_row(scan, rows[r], tr_null());
    return going && tr_emit(scan) && more;
}

static void read_split(TrCall *call, TrScan *scan, const TrSplit *split)
{
    Value *rows = tr_alloc(call, scan->capacity * sizeof *rows);
    tr_keep(scan);
    while (rows && read_batch(call, scan, split, rows))
        continue;
}

TrSource java_source(void)
{
    return (TrSource){ .flags = TR_PARALLEL | TR_BINARY | TR_OWN_FILES,
                       .read_split = read_split,
                       .schema = describe,
                       .begin_file = list_splits,
                       .open = instance_open,
                       .close = storage_close };
}
