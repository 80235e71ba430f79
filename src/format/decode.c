#include "format/decode.h"

#include "format/formats.h"
#include "function/services.h"
#include "value/reader.h"

#include <stdlib.h>

static bool allocate_columns(Decoder *decoder)
{
    const bool *wanted = decoder->input.wanted;
    size_t live = 0;
    for (size_t c = 0; c < decoder->column_count; c++) {
        if (!wanted || wanted[c])
            live++;
    }
    decoder->capacity = batch_capacity(decoder->context->workspace->settings, live);
    decoder->columns = calloc(decoder->column_count + 1, sizeof(Value *));
    decoder->cells = malloc((live * decoder->capacity + 1) * sizeof(Value));
    if (!decoder->columns || !decoder->cells)
        return false;
    for (size_t c = 0, placed = 0; c < decoder->column_count; c++) {
        if (wanted && !wanted[c])
            continue;
        decoder->columns[c] = decoder->cells + decoder->capacity * placed++;
        decoder->needed = wanted ? c + 1 : 0;
    }
    return true;
}

static void put_back(const TrInput *input, size_t length)
{
    ((Decoder *)input)->unread = length;
}

Decoder *decoder_new(const LoadSpec *spec, const Field *schema, const bool *live, Call *call,
                     Context *context)
{
    Decoder *decoder = calloc(1, sizeof *decoder);
    if (decoder) {
        bool known = schema_is_known(schema);
        decoder->input = (TrInput){
            .schema = &spec->schema,
            .width = known ? schema->count : 0,
            .wanted = known ? live : NULL,
            .put_back = put_back,
        };
        decoder->spec = spec;
        decoder->call = call;
        decoder->context = context;
        decoder->widest = known && !(spec->loader->flags & TR_BINARY) ? schema->count : SIZE_MAX;
        decoder->column_count = schema_width(schema);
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
    free(decoder->columns);
    free(decoder->cells);
    free(decoder);
}

/* A line that was not split at all is its own sample, from which the summary guesses at the right
 * delimiter. A blank line is a row of nulls, and nothing is amiss with it. */
void decoder_warn_short(Decoder *decoder, Value record, size_t fields)
{
    Reader visible = reader_trimmed(record.as.text, record.length);
    if (reader_done(&visible) || (decoder->spec->loader->flags & TR_BINARY))
        return;
    if (fields > 1)
        record.length = 0;
    while (record.length > 0 && strchr("\r\n", record.as.text[record.length - 1]))
        record.length--;
    static const Cause cause = { .text = "a line with too few fields was padded with null",
                                 .code = HINT_SHORT_LINE };
    context_count(decoder->context, decoder->spec->where, &cause, record);
}

static bool awaits_first_line(const Decoder *decoder)
{
    return decoder->chunk->starts_file && decoder->chunk->file->first_width == 0;
}

/* A schema may name just the first fields of every line, so a line is counted only if it is wider
 * than its file's first line too. Blank lines before that one are passed over. */
static void check_width(Decoder *decoder, Value record, size_t fields)
{
    InputFile *file = decoder->chunk->file;
    if (awaits_first_line(decoder)) {
        Reader visible = reader_trimmed(record.as.text, record.length);
        file->first_width = reader_done(&visible) ? 0 : fields;
    }
    if (fields <= decoder->widest)
        return;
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

static void check_line_widths(Decoder *decoder, const char *text, size_t tags)
{
    const LineIndex *index = &decoder->index;
    size_t r = 0;
    for (; r < index->lines && awaits_first_line(decoder); r++)
        check_width(decoder, value_text(text + index->starts[r], lines_length(index, r)),
                    tags + lines_field_count(index, r));
    size_t usual = size_max(decoder->widest, decoder->chunk->file->first_width) - tags;
    if (decoder->widest == SIZE_MAX || (index->width > 0 && index->width <= usual))
        return;
    for (; r < index->lines; r++) {
        if (lines_field_count(index, r) > usual)
            check_width(decoder, value_text(text + index->starts[r], lines_length(index, r)),
                        tags + lines_field_count(index, r));
    }
}

/* A plugin's row may hold any values, as long as they are values. */
static bool is_sound(Decoder *decoder, Value row)
{
    static const Field untyped = { .type = TR_BYTEARRAY };
    for (size_t c = 0; c < row.length; c++) {
        Value cell = row.as.fields[c];
        if ((unsigned)cell.type >= TR_MAP && !call_check_value(decoder->call, cell, &untyped))
            return false;
    }
    return true;
}

static void read_row(Decoder *decoder, const char *bytes, size_t length)
{
    Value record = value_bytes(TR_BYTEARRAY, bytes, length);
    Value row = decoder->spec->loader->read(&decoder->call->public, record, &decoder->input);
    decoder->input.first = false;
    if (row.type != TR_TUPLE) {
        if (row.type != TR_NULL)
            tr_fail(&decoder->call->public, "a loader must give a tuple or null, not %s",
                    type_name(row.type));
        return;
    }
    if (!is_sound(decoder, row))
        return;
    size_t r = decoder->rows++;
    if (!decoder->input.wanted) {
        decoder->columns[0][r] = row;
        return;
    }
    for (size_t c = 0; c < decoder->needed; c++) {
        if (decoder->columns[c])
            decoder->columns[c][r] = c < row.length ? row.as.fields[c] : tr_null();
    }
    check_width(decoder, record, row.length);
    if (row.length < decoder->needed)
        decoder_warn_short(decoder, record, row.length);
}

static void push_batch(Decoder *decoder)
{
    Context *context = decoder->context;
    if (context_failed(context))
        error_locate(&context->error, decoder->spec->where);
    Batch batch = { decoder->rows, decoder->column_count, (const Value *const *)decoder->columns };
    decoder->stopped = decoder->stopped || context_failed(context) ||
                       (batch.rows > 0 && !decoder->sink.push(decoder->sink.self, &batch));
    decoder->rows = 0;
    arena_rewind(&context->arena, decoder->mark);
}

/* Records that hold several rows can fill the batch early. */
static void read_record(Decoder *decoder, const char *bytes, size_t length)
{
    for (;;) {
        if (decoder->rows == decoder->capacity) {
            call_leave(NULL);
            push_batch(decoder);
            call_enter(decoder->call);
        }
        if (decoder->stopped)
            return;
        decoder->unread = 0;
        read_row(decoder, bytes, length);
        if (decoder->unread == 0 || context_failed(decoder->context))
            return;
        if (decoder->unread >= length) {
            tr_fail(&decoder->call->public, "it put back a whole record");
            return;
        }
        bytes += length - decoder->unread;
        length = decoder->unread;
    }
}

/* Each of these two reads records from `*at` until the batch is full, or a little sooner. */

static void read_lines(Decoder *decoder, size_t *at)
{
    const char *text = decoder->chunk->bytes.bytes + *at;
    LineIndex *index = &decoder->index;
    const Delimited *delimited =
        loader_is_delimited(decoder->spec->loader) ? decoder->call->public.state : NULL;
    if (!lines_index(index, text, decoder->chunk->bytes.length - *at,
                     delimited ? delimited->delimiter : '\n', decoder->capacity, simd_best())) {
        error_no_memory(&decoder->context->error);
        return;
    }
    if (delimited) {
        check_line_widths(decoder, text, delimited->tag != TAG_NONE);
        delimited_read(delimited, decoder, text);
    }
    for (size_t r = 0; !delimited && r < index->lines && !context_failed(decoder->context); r++)
        read_record(decoder, text + index->starts[r], lines_length(index, r));
    decoder->lines += index->lines;
    *at += index->starts[index->lines];
}

static void read_measured(Decoder *decoder, size_t *at, size_t *record)
{
    const Chunk *chunk = decoder->chunk;
    size_t start = *at;
    while (*at < chunk->bytes.length && decoder->rows < decoder->capacity &&
           !context_failed(decoder->context)) {
        size_t length = load32(chunk->lengths.bytes + sizeof(uint32_t) * (*record)++);
        read_record(decoder, chunk->bytes.bytes + *at, length - chunk->end_length);
        *at += length;
    }
    decoder->lines += lines_count_ends(chunk->bytes.bytes + start, *at - start);
}

bool decoder_run(Decoder *decoder, const Chunk *chunk, BatchSink sink)
{
    Context *context = decoder->context;
    decoder->call->context = context;
    decoder->chunk = chunk;
    decoder->input.path = chunk->file->path;
    decoder->input.first = chunk->starts_file;
    decoder->input.name = chunk->file->name;
    decoder->sink = sink;
    decoder->mark = arena_mark(&context->arena);
    decoder->stopped = false;
    for (size_t at = 0, record = 0; !decoder->stopped && at < chunk->bytes.length;) {
        const Call *outer = call_enter(decoder->call);
        if (chunk->lengths.length > 0)
            read_measured(decoder, &at, &record);
        else
            read_lines(decoder, &at);
        call_leave(outer);
        push_batch(decoder);
    }
    return !decoder->stopped;
}
