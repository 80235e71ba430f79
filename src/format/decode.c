#include "format/decode.h"

#include "format/partitions.h"
#include "function/services.h"
#include "value/reader.h"

#include <stdlib.h>

/* ---- Batches ---- */

static bool check_cells(Call *call, const Value *cells, size_t count, const Field *type)
{
    Type declared = type->type;
    unsigned others = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        others |= cells[i].type == TR_NULL ? 0 : (unsigned)cells[i].type ^ (unsigned)declared;
    if (!others && declared < TR_MAP)
        return true;
    for (const Value *cell = cells; cell < cells + count; cell++) {
        bool is_fitting_scalar =
            (unsigned)cell->type < TR_MAP && (declared == TR_BYTEARRAY || declared == cell->type);
        if (!is_fitting_scalar && !call_check_value(call, *cell, type))
            return false;
    }
    return true;
}

static bool check_is_row(Decoder *decoder, Value row)
{
    if (row.type != TR_TUPLE)
        tr_fail(&decoder->call->public, "a row must be a tuple");
    return row.type == TR_TUPLE;
}

static bool is_trusted(const Decoder *decoder, size_t column)
{
    const Field *given = &decoder->spec->schema;
    Type type = decoder->schema->fields[column].type;
    return (decoder->spec->source.flags & TR_TRUSTED) && column < given->count &&
           given->fields[column].type == type && type != TR_BYTEARRAY && !type_is_complex(type);
}

/* Operators trust a value's declared type, so a plugin's wrong one could crash them. */
static void check_batch(Decoder *decoder)
{
    static const Field untyped = { .type = TR_BYTEARRAY };
    const TrScan *scan = &decoder->public;
    bool sound = true;
    for (size_t c = 0; sound && scan->wanted && c < scan->width; c++)
        sound =
            !scan->columns[c] || is_trusted(decoder, c) ||
            check_cells(decoder->call, scan->columns[c], scan->rows, &decoder->schema->fields[c]);
    for (size_t r = 0; sound && !scan->wanted && r < scan->rows; r++) {
        Value row = scan->columns[0][r];
        sound = check_is_row(decoder, row) &&
                check_cells(decoder->call, row.as.fields, row.length, &untyped);
    }
}

/* Rows without a schema have the partition columns at their end. */
static void extend_rows(Decoder *decoder)
{
    size_t count = decoder->spec->partitions.count;
    for (size_t r = 0; count > 0 && r < decoder->public.rows; r++) {
        Value *row = &decoder->public.columns[0][r];
        Value *fields = context_cells(decoder->context, row->length + count);
        if (!fields)
            return;
        for (size_t i = 0; i < row->length + count; i++)
            fields[i] = i < row->length ? row->as.fields[i] : decoder->partition[i - row->length];
        *row = value_tuple(fields, row->length + count);
    }
}

static bool emit(TrScan *scan)
{
    Decoder *decoder = (Decoder *)scan;
    Context *context = decoder->context;
    if (scan->rows > scan->capacity)
        tr_fail(&decoder->call->public, "it gave %zu rows in a batch that holds %zu", scan->rows,
                scan->capacity);
    else if (decoder->reading && !context_failed(context) && !decoder->spec->function.builtin)
        check_batch(decoder);
    if (decoder->reading && !scan->wanted && !context_failed(context))
        extend_rows(decoder);
    Batch batch = { scan->rows, schema_width(decoder->schema),
                    (const Value *const *)scan->columns };
    scan->rows = 0;
    if (!decoder->reading || context_failed(context))
        return decoder->reading = false;
    const Call *inner = call_enter(NULL);
    decoder->reading = batch.rows == 0 || decoder->sink.push(decoder->sink.self, &batch);
    call_leave(inner);
    arena_rewind(&context->arena, decoder->mark);
    return decoder->reading;
}

static void keep(TrScan *scan)
{
    Decoder *decoder = (Decoder *)scan;
    decoder->mark = arena_mark(&decoder->context->arena);
}

static bool add_row(TrScan *scan, Value row, Value record)
{
    Decoder *decoder = (Decoder *)scan;
    if (!decoder->reading || context_failed(decoder->context) || !check_is_row(decoder, row))
        return false;
    size_t r = scan->rows++;
    if (!scan->wanted)
        scan->columns[0][r] = row;
    for (size_t c = 0, needed = decoder->needed; c < needed; c++) {
        if (scan->columns[c])
            scan->columns[c][r] = c < row.length ? row.as.fields[c] : tr_null();
    }
    if (record.type != TR_NULL)
        tr_check_width(scan, record, row.length, 0);
    return scan->rows < scan->capacity || emit(scan);
}

/* ---- Records of the wrong width ---- */

static bool awaits_first_line(const Decoder *decoder)
{
    return decoder->chunk->starts_file && decoder->chunk->file->first_width == 0;
}

static void set_usual_widths(Decoder *decoder)
{
    bool checks = decoder->chunk && decoder->widest != SIZE_MAX;
    decoder->public.fewest_fields = checks ? decoder->needed : 0;
    decoder->public.most_fields =
        !checks                      ? SIZE_MAX
        : awaits_first_line(decoder) ? 0
                                     : size_max(decoder->widest, decoder->chunk->file->first_width);
}

/* A line that was not split at all is its own sample, from which the summary guesses at the right
 * delimiter. */
static void count_short(Decoder *decoder, Value record, bool was_split)
{
    if (was_split)
        record.length = 0;
    while (record.length > 0 && strchr("\r\n", record.as.text[record.length - 1]))
        record.length--;
    static const Cause cause = { .text = "a line with too few fields was padded with null",
                                 .code = HINT_SHORT_LINE };
    context_count(decoder->context, decoder->spec->where, &cause, record);
}

/* A schema may name just the first fields of every line, so a line is counted only if it is wider
 * than its file's first line too. */
static void count_if_wide(Decoder *decoder, Value record, size_t fields)
{
    const InputFile *file = decoder->chunk->file;
    if (file->first_width == 0 && !decoder->chunk->starts_file)
        context_await_turn(decoder->context);
    if (file->first_width == 0 || fields <= file->first_width)
        return;
    static const Cause cause = {
        .text = "a line with more fields than the schema and its file's first line was cut",
        .code = HINT_WIDE_LINE
    };
    if (decoder->context->locator.locate)
        record.length = 0; /* The summary shows the line itself. */
    context_count(decoder->context, decoder->spec->where, &cause, record);
}

/* A blank line is a row of nulls. It is not too short, and does not count as the first line. */
static void check_width(TrScan *scan, Value record, size_t fields, size_t added)
{
    Decoder *decoder = (Decoder *)scan;
    Reader visible = reader_trimmed(record.as.text, record.length);
    if (awaits_first_line(decoder) && !reader_done(&visible))
        decoder->chunk->file->first_width = fields;
    if (fields > decoder->widest)
        count_if_wide(decoder, record, fields);
    if (fields < decoder->needed && !reader_done(&visible))
        count_short(decoder, record, fields > added + 1);
    set_usual_widths(decoder);
}

/* ---- The records of a block ---- */

/* Also ends the batch, so that what was made of records that gave no row does not pile up. */
static bool index_more_lines(Decoder *decoder)
{
    const Buffer *bytes = &decoder->chunk->bytes;
    LineIndex *index = &decoder->index;
    decoder->at += index->lines ? index->starts[index->lines] : 0;
    decoder->indexed_lines += index->lines;
    decoder->record = index->lines = 0;
    if (!emit(&decoder->public) || decoder->at == bytes->length)
        return false;
    return lines_index(index, bytes->bytes + decoder->at, bytes->length - decoder->at, '\n',
                       decoder->public.capacity, simd_best()) ||
           error_no_memory(&decoder->context->error);
}

static bool next_record(TrScan *scan, Value *record)
{
    Decoder *decoder = (Decoder *)scan;
    const Chunk *chunk = decoder->chunk;
    if (!chunk || !decoder->reading || context_failed(decoder->context))
        return false;
    if (chunk->lengths.length > 0) {
        if (decoder->at == chunk->bytes.length)
            return false;
        size_t length = chunk_record_length(chunk, decoder->record++);
        *record =
            value_bytes(TR_BYTEARRAY, chunk->bytes.bytes + decoder->at, length - chunk->end_length);
        decoder->at += length;
        return true;
    }
    const LineIndex *index = &decoder->index;
    if (decoder->record == index->lines && !index_more_lines(decoder))
        return false;
    size_t line = decoder->record++;
    *record = value_bytes(TR_BYTEARRAY, chunk->bytes.bytes + decoder->at + index->starts[line],
                          lines_length(index, line));
    return true;
}

static uint64_t line_at(TrScan *scan, const char *address)
{
    WarningLocator locator = ((Decoder *)scan)->context->locator;
    Origin origin;
    return locator.locate && locator.locate(locator.self, address, &origin) ? origin.line : 0;
}

/* ---- Running the callbacks ---- */

static void add_split(TrScan *scan, const TrSplit *split)
{
    Decoder *decoder = (Decoder *)scan;
    Buffer *splits = decoder->splits;
    TrCall *call = &decoder->call->public;
    if (!splits) {
        tr_fail(call, "it called tr_add_split outside begin_file");
        return;
    }
    const TrSplit *last =
        splits->length ? (TrSplit *)(void *)(splits->bytes + splits->length) - 1 : split;
    if (last->offset > split->offset)
        tr_fail(call, "the splits of \"%s\" are not in the order of their offsets",
                scan->file->name);
    buffer_add(splits, split, sizeof *split);
    if (splits->failed)
        error_no_memory(&decoder->context->error);
}

typedef struct Callback {
    const Call *outer;
    ArenaMark mark;
} Callback;

/* The source does not see these columns, so they stay as they are from batch to batch. */
static void fill_partition_columns(Decoder *decoder)
{
    const Partitions *partitions = &decoder->spec->partitions;
    const TrScan *scan = &decoder->public;
    for (size_t k = 0; k < partitions->count; k++) {
        partition_value(scan->file->name, &partitions->keys[k], decoder->context,
                        &decoder->partition[k]);
        Value *column = scan->wanted ? scan->columns[scan->width + k] : NULL;
        for (size_t r = 0; column && r < scan->capacity; r++)
            column[r] = decoder->partition[k];
    }
}

static Callback begin_callback(Decoder *decoder, SourceFile *file, const Chunk *chunk,
                               BatchSink sink)
{
    decoder->call->context = decoder->context;
    decoder->public.file = &file->public;
    decoder->chunk = chunk;
    decoder->sink = sink;
    decoder->reading = sink.push != NULL;
    set_usual_widths(decoder);
    ArenaMark mark = arena_mark(&decoder->context->arena);
    if (decoder->reading)
        fill_partition_columns(decoder);
    keep(&decoder->public);
    return (Callback){ call_enter(decoder->call), mark };
}

static bool end_callback(Decoder *decoder, Callback callback)
{
    bool stopped = !emit(&decoder->public) && decoder->sink.push;
    decoder->reading = false;
    call_leave(callback.outer);
    arena_rewind(&decoder->context->arena, callback.mark);
    return !stopped && !context_failed(decoder->context);
}

bool decoder_read_block(Decoder *decoder, SourceFile *file, const Chunk *chunk, BatchSink sink)
{
    const TrSource *source = &decoder->spec->source;
    TrBlock block = { chunk->bytes.bytes, chunk->bytes.length, chunk->starts_file,
                      .has_lines = chunk->lengths.length == 0, .last = chunk->ends_file };
    decoder->at = decoder->record = decoder->index.lines = decoder->indexed_lines = 0;
    Callback callback = begin_callback(decoder, file, chunk, sink);
    source->read_block(&decoder->call->public, &decoder->public, &block);
    if (block.has_lines && decoder->at == block.length)
        block.lines = decoder->indexed_lines;
    if (block.lines == 0 && !(source->flags & TR_BINARY))
        block.lines = lines_count_ends(block.bytes, block.length);
    decoder->lines += block.lines;
    return end_callback(decoder, callback);
}

bool decoder_read_split(Decoder *decoder, SourceFile *file, const TrSplit *split, BatchSink sink)
{
    Callback callback = begin_callback(decoder, file, NULL, sink);
    decoder->spec->source.read_split(&decoder->call->public, &decoder->public, split);
    return end_callback(decoder, callback);
}

bool decoder_begin_file(Decoder *decoder, SourceFile *file, Arena *lasting, Buffer *splits)
{
    Call *own = decoder->call;
    decoder->call = file->measurer;
    decoder->call->lasting = lasting;
    decoder->splits = splits;
    Callback callback = begin_callback(decoder, file, NULL, (BatchSink){ 0 });
    decoder->spec->source.begin_file(&decoder->call->public, &decoder->public);
    bool begun = end_callback(decoder, callback);
    decoder->splits = NULL;
    decoder->call->lasting = NULL;
    decoder->call = own;
    return begun;
}

bool decoder_end_file(Decoder *decoder, SourceFile *file)
{
    Callback callback = begin_callback(decoder, file, NULL, (BatchSink){ 0 });
    decoder->spec->source.end_file(&decoder->call->public, &decoder->public);
    return end_callback(decoder, callback);
}

/* ---- The decoder ---- */

static bool allocate_columns(Decoder *decoder)
{
    TrScan *scan = &decoder->public;
    size_t width = schema_width(decoder->schema);
    size_t live = 0;
    for (size_t c = 0; c < width; c++)
        live += !scan->wanted || scan->wanted[c];
    scan->capacity = batch_capacity(decoder->context->workspace->settings, live);
    Value **columns = calloc(width + 1, sizeof(Value *));
    scan->columns = columns;
    decoder->cells =
        calloc(live * scan->capacity + decoder->spec->partitions.count + 1, sizeof(Value));
    if (!columns || !decoder->cells)
        return false;
    decoder->partition = decoder->cells + live * scan->capacity;
    for (size_t c = 0, placed = 0; c < width; c++) {
        if (scan->wanted && !scan->wanted[c])
            continue;
        columns[c] = decoder->cells + scan->capacity * placed++;
        decoder->needed = c < scan->width ? c + 1 : decoder->needed;
    }
    return true;
}

Decoder *decoder_new(const LoadSpec *spec, ScanRequest request, Call *call, Context *context)
{
    Decoder *decoder = calloc(1, sizeof *decoder);
    if (decoder) {
        bool known = schema_is_known(request.schema);
        decoder->public = (TrScan){
            .schema = &spec->schema,
            .width = known ? request.schema->count - spec->partitions.count : 0,
            .wanted = known ? request.live : NULL,
            .predicates = request.predicates,
            .memory = context->workspace->thread_memory,
            .emit = emit,
            .keep = keep,
            .add_split = add_split,
            .next_record = next_record,
            .add_row = add_row,
            .check_width = check_width,
            .nested = request.nested,
            .whole_rows = request.whole_rows,
            .schema_files = spec->schema_files,
            .note = spec->note,
            .line_at = line_at,
        };
        decoder->spec = spec;
        decoder->schema = request.schema;
        decoder->call = call;
        decoder->context = context;
        decoder->widest =
            known && !(spec->source.flags & TR_BINARY) ? decoder->public.width : SIZE_MAX;
        if (allocate_columns(decoder))
            return decoder;
    }
    decoder_free(decoder);
    error_no_memory(&context->error);
    return NULL;
}

void decoder_free(Decoder *decoder)
{
    if (!decoder)
        return;
    lines_free(&decoder->index);
    free((void *)decoder->public.columns);
    free(decoder->cells);
    free(decoder);
}
