/* store.c - the sink. Each block is a row group: its batches are shredded as they come, and its
 * columns are encoded at its end. */
#include "common/decimals.h"
#include "common/options.h"
#include "footer_writer.h"
#include "plugin.h"

#include <strings.h>

#define EXTENSION ".parquet"

enum {
    ROW_GROUP_SIZE = 32 << 20, /* Bytes of values in memory. */
    USUAL_SCALE = 18,
};

typedef struct Sink {
    int32_t scale;
    const Layout *layout; /* Of the block in hand, or NULL. */
    Shreds *columns;
    size_t column_count;
    ChunkWriter writer;
} Sink;

void parquet_open_sink(TrCall *call)
{
    static const Compression compressions[] = { SNAPPY, UNCOMPRESSED, GZIP, ZSTD, LZ4_RAW, BROTLI };
    size_t choice = 0;
    int64_t scale = USUAL_SCALE;
    if (!options_check(call,
                       has_pig_name(call) ? "compression scale" : "compression scale partition") ||
        !option_choice(call, "compression", "snappy none gzip zstd lz4 brotli", &choice) ||
        !option_number(call, "scale", 0, MOST_UNSCALED_DIGITS, &scale))
        return;
    static const char *const hadoop_names[] = { "snappy", "uncompressed", "gzip",
                                                "zstd",   "lz4_raw",      "brotli" };
    const char *set =
        option_text(call, "compression") ? NULL : tr_property(call, "parquet.compression");
    for (size_t i = 0; set && i < sizeof hadoop_names / sizeof *hadoop_names; i++) {
        if (strcasecmp(set, hadoop_names[i]) == 0)
            choice = i;
    }
    Sink *sink = call->state = tr_alloc(call, sizeof *sink);
    if (sink)
        *sink = (Sink){ .scale = (int32_t)scale, .writer.compression = compressions[choice] };
}

void parquet_close_sink(TrCall *call)
{
    Sink *sink = call->state;
    if (!sink)
        return;
    for (size_t c = 0; c < sink->column_count; c++) {
        bytes_free(&sink->columns[c].repetitions);
        bytes_free(&sink->columns[c].definitions);
        bytes_free(&sink->columns[c].values);
    }
    free(sink->columns);
    chunk_writer_free(&sink->writer);
}

static const Layout *sink_layout(TrCall *call, const TrField *schema)
{
    return layout_of(call, schema, has_pig_name(call), ((const Sink *)call->state)->scale);
}

void parquet_prepare(TrCall *call, const TrField *schema, TrFolder *folder)
{
    sink_layout(call, schema);
    const char *dot = strrchr(folder->location, '.');
    folder->one_file = !has_pig_name(call) && !option_text(call, "partition") && dot &&
                       strcmp(dot, EXTENSION) == 0;
    folder->extension = EXTENSION;
    folder->block_size = ROW_GROUP_SIZE;
}

void parquet_header(TrCall *call, TrOutput *output)
{
    (void)call;
    tr_write(output, MAGIC, 4);
}

void parquet_write(TrCall *call, const TrBatch *batch, TrOutput *output)
{
    Sink *sink = call->state;
    if (!sink->layout && !(sink->layout = sink_layout(call, output->schema)))
        return;
    if (!sink->columns) {
        sink->columns = calloc(sink->layout->column_count, sizeof(Shreds));
        if (!sink->columns) {
            out_of_memory(call);
            return;
        }
        sink->column_count = sink->layout->column_count;
    }
    Shredder shredder = { call, sink->columns, has_pig_name(call) };
    const Element *root = &sink->layout->root;
    for (size_t f = 0; f < root->count; f++)
        shred_field(&shredder, &root->children[f], batch->columns[f], batch->rows);
}

TrValue parquet_end_block(TrCall *call, TrOutput *output)
{
    Sink *sink = call->state;
    ChunkNote *notes = new_array(call, sink->column_count, sizeof *notes);
    bool is_sound = notes;
    for (size_t c = 0; c < sink->column_count; c++) {
        Shreds *column = &sink->columns[c];
        is_sound = is_sound && chunk_write(call, &sink->writer, column, output, &notes[c]);
        column->repetitions.length = column->definitions.length = column->values.length = 0;
    }
    sink->layout = NULL;
    return is_sound ? tr_bytes(call, notes, sink->column_count * sizeof *notes) : tr_null();
}

void parquet_footer(TrCall *call, const TrStoredBlock *const *blocks, size_t count,
                    TrOutput *output)
{
    const Layout *layout = sink_layout(call, output->schema);
    if (layout)
        footer_write(call, layout, ((const Sink *)call->state)->writer.compression, blocks, count,
                     output);
}
