/* loader_source.c - a TrLoader as a source: each record of a block becomes one row. */
#include "format/decode.h"

static void read_records(TrCall *call, TrScan *scan, TrBlock *block)
{
    const TrLoader *loader = ((Decoder *)scan)->spec->function.loader;
    TrInput input = { scan->file->path, block->first, scan->schema, scan->width, scan->wanted };
    for (Value record; tr_next_record(scan, &record); input.first = false) {
        Value row = loader->read(call, record, &input);
        if (row.type == TR_TUPLE)
            tr_add_row(scan, row, record);
        else if (row.type != TR_NULL)
            tr_fail(call, "a loader must give a tuple or null, not %s", type_name(row.type));
    }
}

static const Field *ask_schema(TrCall *call, TrListing *listing)
{
    return ((SourceListing *)listing)->spec->function.loader->schema(call, listing->first);
}

TrSource source_of(LoadFunction function)
{
    const TrLoader *loader = function.loader;
    if (!loader)
        return *function.source;
    return (TrSource){ .name = loader->name,
                       .flags = loader->flags,
                       .read_block = read_records,
                       .schema = loader->schema ? ask_schema : NULL,
                       .measure = loader->measure,
                       .has_lines = loader->has_lines,
                       .open = loader->open,
                       .close = loader->close,
                       .data = loader->data };
}
