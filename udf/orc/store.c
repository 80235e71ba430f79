/* The sink. Each block is a stripe, with no row index. Its note is the length of its footer, and
 * then the Statistics of each column. */
#include "pack.h"
#include "plugin.h"
#include "statistics.h"

#define EXTENSION ".orc"
#define PROLEPTIC_GREGORIAN 2

typedef struct Sink {
    Settings settings;
    Gathered *root; /* Of the stripe in hand, or NULL. */
} Sink;

void orc_open_sink(TrCall *call)
{
    Sink *sink = tr_alloc(call, sizeof *sink);
    call->state = sink;
    if (sink) {
        sink->root = NULL;
        settings_read(call, &sink->settings);
    }
}

void orc_close_sink(TrCall *call)
{
    Sink *sink = call->state;
    gather_free(sink->root);
}

void orc_prepare(TrCall *call, const TrField *schema, TrFolder *folder)
{
    Settings settings;
    if (!settings_read(call, &settings))
        return;
    gather_free(gather_plan(call, schema, &settings)); /* It refuses what cannot be stored. */
    folder->block_size = settings.stripe_size;
    if (!is_orc_storage(call)) {
        const char *dot = strrchr(folder->location, '.');
        folder->one_file = dot && strcmp(dot, EXTENSION) == 0;
        folder->extension = EXTENSION;
    }
}

void orc_write_header(TrCall *call, TrOutput *output)
{
    (void)call;
    tr_write(output, MAGIC, MAGIC_SIZE);
}

void orc_write(TrCall *call, const TrBatch *batch, TrOutput *output)
{
    Sink *sink = call->state;
    Gathered *root = sink->root ? sink->root : gather_plan(call, output->schema, &sink->settings);
    sink->root = root;
    bool going = root != NULL;
    for (size_t c = 0; going && c < root->count; c++) {
        for (size_t r = 0; going && r < batch->rows; r++)
            going = gather_value(call, &root->children[c], batch->columns[c][r]);
    }
    if (going) {
        root->rows += batch->rows;
    } else {
        gather_free(root);
        sink->root = NULL;
    }
}

TrValue orc_end_stripe(TrCall *call, TrOutput *output)
{
    Sink *sink = call->state;
    Packer packer = { .settings = &sink->settings, .output = output };
    Bytes note = { 0 };
    uint64_t footer_length = 0;
    bytes_add(&note, &footer_length, sizeof footer_length);
    pack_zone(&packer, sink->root);
    for (Gathered *column = sink->root; column; column = column->next) {
        packer.failed |= column->present.failed || column->values.failed;
        if (packer.failed)
            break;
        Statistics statistics;
        statistics_take(&statistics, column);
        bytes_add(&note, &statistics, sizeof statistics);
        pack_column(&packer, column);
        bytes_free(&column->values);
    }
    footer_length = pack_bytes(&packer, &packer.footer);
    packer.failed |= note.failed;
    TrValue result = tr_null();
    if (pack_end(call, &packer) && sink->root) {
        memcpy(note.data, &footer_length, sizeof footer_length);
        result = tr_bytes(call, note.data, note.length);
    }
    bytes_free(&note);
    gather_free(sink->root);
    sink->root = NULL;
    return result;
}

static Statistics noted(const TrStoredBlock *stripe, const Gathered *column)
{
    Statistics statistics;
    memcpy(&statistics, stripe->note.as.text + sizeof(uint64_t) + column->id * sizeof statistics,
           sizeof statistics);
    return statistics;
}

static void put_stripe(Bytes *footer, const TrStoredBlock *stripe)
{
    uint64_t footer_length = *(const uint64_t *)stripe->note.as.text;
    Bytes message = { 0 };
    put_number(&message, STRIPE_OFFSET, stripe->offset);
    put_number(&message, STRIPE_INDEX_LENGTH, 0);
    put_number(&message, STRIPE_DATA_LENGTH, stripe->length - footer_length);
    put_number(&message, STRIPE_FOOTER_LENGTH, footer_length);
    put_number(&message, STRIPE_ROWS, stripe->rows);
    put_message(footer, FOOTER_STRIPE, &message);
}

static void put_type(Bytes *footer, const Gathered *column)
{
    Bytes message = { 0 };
    put_number(&message, TYPE_KIND, column->kind);
    Bytes children = { 0 };
    for (size_t i = 0; i < column->count; i++)
        put_varint(&children, column->children[i].id);
    if (column->count)
        put_message(&message, TYPE_CHILDREN, &children);
    for (size_t i = 0; column->kind == KIND_STRUCT && i < column->count; i++)
        put_string(&message, TYPE_NAME, column->children[i].name, strlen(column->children[i].name));
    if (column->kind == KIND_DECIMAL) {
        put_number(&message, TYPE_PRECISION, DECIMAL_DIGITS);
        put_number(&message, TYPE_SCALE, column->type == TR_BIGDECIMAL ? STORED_SCALE : 0);
    }
    put_message(footer, FOOTER_TYPE, &message);
}

static void put_footer(TrCall *call, Bytes *footer, const Gathered *root,
                       const TrStoredBlock *const *stripes, size_t count)
{
    put_number(footer, FOOTER_HEADER_LENGTH, MAGIC_SIZE);
    put_number(footer, FOOTER_CONTENT_LENGTH,
               count ? stripes[count - 1]->offset + stripes[count - 1]->length : MAGIC_SIZE);
    uint64_t rows = 0;
    for (size_t i = 0; i < count; rows += stripes[i++]->rows)
        put_stripe(footer, stripes[i]);
    for (const Gathered *column = root; column; column = column->next)
        put_type(footer, column);
    put_number(footer, FOOTER_ROWS, rows);
    for (const Gathered *column = root; column; column = column->next) {
        Statistics whole = { 0 };
        for (size_t i = 0; i < count; i++) {
            Statistics part = noted(stripes[i], column);
            statistics_merge(&whole, &part, column);
        }
        statistics_put(call, footer, FOOTER_STATISTICS, &whole, column);
    }
    put_number(footer, FOOTER_INDEX_STRIDE, 0);
    put_number(footer, FOOTER_CALENDAR, PROLEPTIC_GREGORIAN);
}

void orc_write_footer(TrCall *call, const TrStoredBlock *const *stripes, size_t count,
                      TrOutput *output)
{
    const Settings *settings = &((Sink *)call->state)->settings;
    Gathered *root = gather_plan(call, output->schema, settings);
    if (!root)
        return;
    Packer packer = { .settings = settings, .output = output };
    Bytes *bytes = &packer.stream;
    for (size_t i = 0; i < count; i++) {
        Bytes columns = { 0 };
        for (const Gathered *column = root; column; column = column->next) {
            Statistics statistics = noted(stripes[i], column);
            statistics_put(call, &columns, METADATA_COLUMN, &statistics, column);
        }
        put_message(bytes, METADATA_STRIPE, &columns);
    }
    uint64_t metadata_length = pack_bytes(&packer, bytes);
    put_footer(call, bytes, root, stripes, count);
    uint64_t footer_length = pack_bytes(&packer, bytes);

    put_number(bytes, POSTSCRIPT_FOOTER_LENGTH, footer_length);
    put_number(bytes, POSTSCRIPT_COMPRESSION, settings->compression);
    put_number(bytes, POSTSCRIPT_CHUNK_SIZE, settings->chunk_size);
    put_string(bytes, POSTSCRIPT_VERSION, (unsigned char[]){ 0, settings->v2 ? 12 : 11 }, 2);
    put_number(bytes, POSTSCRIPT_METADATA_LENGTH, metadata_length);
    put_number(bytes, POSTSCRIPT_WRITER_VERSION, WRITER_UTC_STATISTICS);
    put_string(bytes, POSTSCRIPT_MAGIC, MAGIC, MAGIC_SIZE);
    bytes_add_byte(bytes, (unsigned)bytes->length);
    packer.failed |= bytes->failed;
    if (!packer.failed)
        tr_write(output, bytes->data, bytes->length);
    pack_end(call, &packer);
    gather_free(root);
}
