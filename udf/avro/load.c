/* load.c - the source: a schema from the files' headers, and rows from their blocks. */
#include "common/merge.h"
#include "plugin.h"
#include "steps.h"
#include "types.h"

typedef struct Loader {
    Arguments arguments;
    CodecBuffer plain;
} Loader;

/* What the threads that read one file share. */
typedef struct AvroFile {
    AvroHeader header;
    AvroType *type;
    const Step *row;
    size_t width;
} AvroFile;

void avro_open_source(TrCall *call)
{
    Loader *loader = call->state = alloc_zeroed(call, 1, sizeof *loader);
    if (loader && arguments_read(call, false, &loader->arguments) &&
        loader->arguments.reader_schema.type != TR_NULL)
        arguments_parse_schema(call, loader->arguments.reader_schema);
}

void avro_close_source(TrCall *call)
{
    free(((Loader *)call->state)->plain.bytes);
}

/* Frees the window, and reports its fault unless that is left for the reading of the rows. */
static bool finish(FileWindow *window, bool is_reading)
{
    static const TrCause skipped = { .text = "a damaged Avro file was left out, in whole or part" };
    TrCall *call = window->call;
    free(window->bytes);
    if (window->fault && !((Loader *)call->state)->arguments.ignore_bad_files)
        tr_fail(call, "\"%s\" %s", window->file->name, window->fault);
    else if (window->fault && is_reading)
        tr_count(call, &skipped, tr_string(call, window->file->name));
    return !window->fault;
}

static AvroType *parse_schema(FileWindow *window, const AvroHeader *header)
{
    const char *fault;
    TrCall *call = window->call;
    AvroType *type = avro_parse(call, header->schema, false, &fault);
    if (!type)
        window_fail(window, tr_c_string(call, tr_printf(call, "has a damaged schema: %s", fault)));
    return type;
}

/* A file with the same schema as the one before adds nothing, so it is left out. */
static const TrField *file_schema(TrCall *call, const TrInputFile *file, void *self)
{
    TrValue *last = self;
    FileWindow window = { .call = call, .file = file };
    AvroHeader header;
    AvroType *type = NULL;
    if (avro_read_header(&window, &header) && tr_compare(call, header.schema, *last) != 0) {
        type = parse_schema(&window, &header);
        *last = header.schema;
    }
    finish(&window, false);
    return type ? avro_describe(call, &((Loader *)call->state)->arguments, type, file->name) : NULL;
}

const TrField *avro_schema(TrCall *call, TrListing *listing)
{
    const Arguments *arguments = &((Loader *)call->state)->arguments;
    TrValue last = tr_null();
    if (arguments->reader_schema.type == TR_NULL)
        return merge_listing(call, listing, file_schema, &last);
    AvroType *reader = arguments_parse_schema(call, arguments->reader_schema);
    return reader ? avro_describe(call, arguments, reader, NULL) : NULL;
}

/* The columns that the script reads, and the parts of them. */
static const TrWanted *find_wanted(TrCall *call, const TrScan *scan, size_t width)
{
    TrWanted *row = scan->wanted ? alloc_zeroed(call, width + 1, sizeof *row) : NULL;
    if (!row)
        return NULL;
    *row = (TrWanted){ true, row + 1 };
    for (size_t c = 0; c < width && c < scan->width; c++) {
        const TrWanted *parts = scan->schema ? tr_wanted_field(scan->nested, c) : NULL;
        row[1 + c] = (TrWanted){ scan->wanted[c], parts ? parts->fields : NULL };
    }
    return row;
}

static bool plan_file(TrCall *call, const TrScan *scan, AvroFile *file)
{
    const Arguments *arguments = &((Loader *)call->state)->arguments;
    const char *name = scan->file->name;
    AvroType *reader = NULL;
    if (arguments->reader_schema.type != TR_NULL &&
        !(reader = arguments_parse_schema(call, arguments->reader_schema)))
        return false;
    const TrField *schema =
        avro_describe(call, arguments, reader ? reader : file->type, reader ? NULL : name);
    if (!schema)
        return false;
    if (!reader && scan->schema && scan->schema->fields) {
        if (!merge_check(call, scan, schema))
            return false;
        schema = scan->schema;
    }
    file->width = schema->count;
    file->row = avro_plan(call, arguments->dialect, name, file->type, reader, schema,
                          find_wanted(call, scan, file->width));
    return file->row != NULL;
}

void avro_begin_file(TrCall *call, TrScan *scan)
{
    AvroFile *file = scan->file->state = alloc_zeroed(call, 1, sizeof *file);
    FileWindow window = { .call = call, .file = scan->file };
    if (!file)
        return;
    if (avro_read_header(&window, &file->header))
        file->type = parse_schema(&window, &file->header);
    if (finish(&window, true) && file->type && plan_file(call, scan, file))
        markers_add_splits(scan, file->header.marker_at);
}

/* `cells` holds a row of the file, and is at least as wide as the scan. */
static bool add_row(TrCall *call, TrScan *scan, const TrValue *cells, size_t width)
{
    if (!scan->wanted)
        scan->columns[0][scan->rows] = tr_tuple(call, cells, width);
    for (size_t c = 0; scan->wanted && c < scan->width; c++) {
        if (scan->columns[c])
            scan->columns[c][scan->rows] = cells[c];
    }
    return ++scan->rows < scan->capacity || tr_emit(scan);
}

/* The rows point into the block, so all of them go out before the next one is read. */
static bool read_rows(FileWindow *window, TrScan *scan, Cursor rows, uint64_t count, TrValue *cells)
{
    const AvroFile *file = scan->file->state;
    Decoder decoder = { .in = rows, .call = window->call };
    avro_check_count(&decoder, file->type, count);
    for (; count > 0 && !decoder.in.fault; count--) {
        avro_decode_row(&decoder, file->row, cells);
        if (!decoder.in.fault && !add_row(window->call, scan, cells, file->width))
            return false;
    }
    if (decoder.in.fault || decoder.in.at != decoder.in.end) {
        scan->rows = 0;
        return window_fail(window, decoder.in.fault ? decoder.in.fault : AVRO_DAMAGED);
    }
    return scan->rows == 0 || tr_emit(scan);
}

void avro_read_split(TrCall *call, TrScan *scan, const TrSplit *split)
{
    const AvroFile *file = scan->file->state;
    const AvroHeader *header = &file->header;
    Loader *loader = call->state;
    TrValue *cells =
        alloc_zeroed(call, file->width > scan->width ? file->width : scan->width, sizeof *cells);
    tr_keep(scan);
    FileWindow window = { .call = call, .file = scan->file };
    uint64_t at = 0, count;
    bool going = cells && markers_begin(&window, header->marker, split, &at);
    while (going && at < split->offset + split->length && at + MARKER_SIZE < scan->file->size) {
        Cursor rows;
        going = avro_read_block(&window, header, &at, &loader->plain, &count, &rows) &&
                read_rows(&window, scan, rows, count, cells);
    }
    if (going)
        markers_end(&window, header->marker, split, at);
    finish(&window, true);
}
