/* The source. Each stripe is a split. A file of no bytes has no rows, as Hive leaves such files. */
#include "column.h"
#include "common/merge.h"
#include "plugin.h"
#include "settings.h"
#include "skip.h"

void orc_open_source(TrCall *call)
{
    if (is_orc_storage(call))
        settings_read(call, &(Settings){ 0 });
    else if (call->option_count)
        tr_fail(call, "it takes no options in a LOAD");
}

static const TrField *file_schema(TrCall *call, const TrInputFile *file, void *self)
{
    (void)self;
    Input input = { .call = call, .file = file };
    const Footer *footer = file->size ? footer_read(&input, false) : NULL;
    input_close(&input);
    return footer ? &footer->root->field : NULL;
}

const TrField *orc_schema(TrCall *call, TrListing *listing)
{
    return merge_listing(call, listing, file_schema, NULL);
}

static bool has_schema(const TrScan *scan)
{
    return scan->schema && scan->schema->fields;
}

static void add_stripes(Input *input, TrScan *scan, const Footer *footer)
{
    Message metadata = { 0 };
    if (scan->predicates)
        metadata = input_message(input, footer->metadata_offset, footer->metadata_length);
    if (message_count(metadata, METADATA_STRIPE) != footer->stripe_count)
        metadata = (Message){ 0 };
    for (size_t i = 0; i < footer->stripe_count && !input->failed; i++) {
        const Stripe *stripe = &footer->stripes[i];
        Entry entry = { 0 };
        while (message_next(&metadata, &entry) && entry.field != METADATA_STRIPE)
            continue;
        if (stripe->rows && stripe_may_pass(input->call, scan, footer, entry.body))
            tr_add_split(scan, (TrSplit){ stripe->offset, stripe->end - stripe->offset, i });
    }
}

void orc_begin_file(TrCall *call, TrScan *scan)
{
    Input input = { .call = call, .file = scan->file };
    Footer *footer = scan->file->size ? footer_read(&input, true) : NULL;
    scan->file->state = footer;
    if (footer && (!has_schema(scan) || merge_check(call, scan, &footer->root->field)))
        add_stripes(&input, scan, footer);
    input_close(&input);
}

/* `cells` has room for the row, and for the scan's width. */
static void read_row(StripeReader *reader, TrScan *scan, TrValue *cells)
{
    Column *root = reader->root;
    column_read_fields(reader, root, cells);
    if (!scan->wanted && scan->columns[0])
        scan->columns[0][scan->rows] = tr_tuple(reader->input.call, cells, root->count);
    for (size_t c = 0; scan->wanted && c < scan->width; c++) {
        if (scan->columns[c])
            scan->columns[c][scan->rows] = cells[c];
    }
    scan->rows++;
}

/* Every row is passed on before the return, as values point into the dictionaries. */
static void read_rows(StripeReader *reader, TrScan *scan, uint64_t rows)
{
    Input *input = &reader->input;
    TrValue *cells = input_array(input, reader->root->count + scan->width, sizeof *cells);
    bool only_counts = scan->wanted != NULL;
    for (size_t c = 0; only_counts && c < scan->width; c++)
        only_counts = !scan->columns[c];
    tr_keep(scan);
    for (bool going = cells; going && rows; going = !input->failed && tr_emit(scan)) {
        size_t most = rows < scan->capacity ? rows : scan->capacity;
        reader->made = 0;
        scan->rows = only_counts ? most : 0;
        while (scan->rows < most && reader->made <= scan->memory / 4 && !input->failed)
            read_row(reader, scan, cells);
        rows -= scan->rows;
    }
    scan->rows = 0;
}

void orc_read_stripe(TrCall *call, TrScan *scan, const TrSplit *split)
{
    const Footer *footer = scan->file->state;
    const Stripe *stripe = &footer->stripes[split->number];
    StripeReader reader = { .input = { call, scan->file, footer->codec, footer->chunk_size } };
    const TrField *row = has_schema(scan) ? scan->schema : &footer->root->field;
    if (stripe_open(&reader, footer, stripe, row, scan))
        read_rows(&reader, scan, stripe->rows);
    stripe_close(&reader);
}
