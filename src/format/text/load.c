/* load.c - PigStorage and TextLoader. A batch of lines is indexed in one pass, and then only the
 * wanted columns are cut out of it. Fields are slices of the block. */
#include "format/sources.h"
#include "format/text/lines.h"
#include "format/text/options.h"

typedef struct TextReader {
    Delimited format;
    LineIndex index;
} TextReader;

/* Takes over the options, which have just been parsed into call->state. */
static void open_reader(TrCall *call)
{
    TextReader *reader = call->state ? tr_alloc(call, sizeof *reader) : NULL;
    if (reader)
        *reader = (TextReader){ .format = *(Delimited *)call->state };
    call->state = reader;
}

void pig_loader_open(TrCall *call)
{
    pig_storage_open(call);
    open_reader(call);
}

void line_loader_open(TrCall *call)
{
    text_loader_open(call);
    open_reader(call);
}

void text_reader_close(TrCall *call)
{
    lines_free(&((TextReader *)call->state)->index);
}

const TrField *pig_loader_schema(TrCall *call, TrListing *listing)
{
    const Delimited *format = &((TextReader *)call->state)->format;
    listing->partitions = format->partitions;
    if (format->no_schema || !listing->first)
        return NULL;
    const TrField *stored = tr_stored_schema(listing);
    if (!stored && format->schema)
        tr_fail(call, "-schema is given, but \"%s\" has no .pig_schema", listing->first);
    if (!stored || format->tag == TAG_NONE)
        return stored;
    TrField *tagged = tr_alloc(call, (stored->count + 2) * sizeof(TrField));
    if (!tagged)
        return NULL;
    tagged[0] = (TrField){ .type = TR_TUPLE, .fields = tagged + 1, .count = stored->count + 1 };
    tagged[1] = (TrField){ .name = format->tag == TAG_FILE ? "INPUT_FILE_NAME" : "INPUT_FILE_PATH",
                           .type = TR_CHARARRAY };
    memcpy(tagged + 2, stored->fields, stored->count * sizeof(TrField));
    return tagged;
}

/* ---- Lines ---- */

static inline Value cut_field(const char *text, uint32_t start, uint32_t end, Type empty)
{
    return value_bytes(end > start ? TR_BYTEARRAY : empty, text + start, end - start);
}

static void cut_column(const LineIndex *index, const char *text, size_t field, Type empty,
                       Value *column)
{
    const uint32_t *ends = index->ends;
    const uint32_t *firsts = index->firsts;
    size_t lines = index->lines;
    if (field == 0) {
        for (size_t r = 0; r < lines; r++)
            column[r] = cut_field(text, index->starts[r], ends[firsts[r]], empty);
        return;
    }
    if (field < index->width) {
        size_t width = index->width;
        ends += field - 1;
#pragma GCC unroll 2
        for (size_t r = 0; r < lines; r++, ends += width)
            column[r] = cut_field(text, ends[0] + 1, ends[1], empty);
        return;
    }
    for (size_t r = 0; r < lines; r++) {
        size_t at = firsts[r] + field;
        column[r] =
            at < firsts[r + 1] ? cut_field(text, ends[at - 1] + 1, ends[at], empty) : tr_null();
    }
}

static void cut_columns(const TextReader *reader, TrScan *scan, const char *text, Value tag)
{
    const LineIndex *index = &reader->index;
    size_t tags = reader->format.tag != TAG_NONE;
    for (size_t r = 0; tags && scan->columns[0] && r < index->lines; r++)
        scan->columns[0][r] = tag;
    for (size_t c = tags; c < scan->width; c++) {
        if (scan->columns[c])
            cut_column(index, text, c - tags, reader->format.empty, scan->columns[c]);
    }
    if (index->width > 0 && tags + index->width >= scan->fewest_fields &&
        tags + index->width <= scan->most_fields)
        return;
    for (size_t r = 0; r < index->lines; r++)
        tr_check_width(scan, value_text(text + index->starts[r], lines_length(index, r)),
                       tags + lines_field_count(index, r), tags);
}

static void cut_tuples(TrCall *call, TrScan *scan, const char *text, Value tag)
{
    const TextReader *reader = call->state;
    const LineIndex *index = &reader->index;
    size_t tags = reader->format.tag != TAG_NONE;
    size_t fields = index->firsts[index->lines] - index->firsts[0];
    Value *cells = tr_alloc(call, (tags * index->lines + fields) * sizeof(Value));
    for (size_t r = 0; cells && r < index->lines; r++) {
        size_t count = lines_field_count(index, r);
        scan->columns[0][r] = value_tuple(cells, tags + count);
        if (tags)
            *cells++ = tag;
        const uint32_t *ends = index->ends + index->firsts[r];
        uint32_t start = index->starts[r];
        for (size_t f = 0; f < count; f++) {
            *cells++ = cut_field(text, start, ends[f], reader->format.empty);
            start = ends[f] + 1;
        }
    }
}

static Value make_tag(TrCall *call, const Delimited *format, const char *path)
{
    if (format->tag == TAG_NONE)
        return tr_null();
    const char *slash = strrchr(path, '/');
    Value tag = format->tag == TAG_FILE   ? tr_string(call, slash ? slash + 1 : path)
                : path[0] != '/' && slash ? tr_string(call, path)
                                          : tr_printf(call, "file:%s", path);
    return tag.type == TR_NULL ? tag : value_bytes(TR_BYTEARRAY, tag.as.text, tag.length);
}

static void check_delimiter(TrCall *call, const TrScan *scan, Value first_record)
{
    tr_check_delimiter(call, ((TextReader *)call->state)->format.delimiter, first_record,
                       &(TrInput){ .path = scan->file->path });
}

static void read_lines(TrCall *call, TrScan *scan, TrBlock *block, Value tag)
{
    TextReader *reader = call->state;
    LineIndex *index = &reader->index;
    for (size_t at = 0; at < block->length; at += index->starts[index->lines]) {
        const char *text = block->bytes + at;
        if (!lines_index(index, text, block->length - at, reader->format.delimiter, scan->capacity,
                         simd_best())) {
            tr_fail(call, "out of memory");
            return;
        }
        if (block->first && at == 0)
            check_delimiter(call, scan, value_text(text, lines_length(index, 0)));
        if (scan->wanted)
            cut_columns(reader, scan, text, tag);
        else
            cut_tuples(call, scan, text, tag);
        block->lines += scan->rows = index->lines;
        if (!tr_emit(scan))
            return;
    }
}

/* ---- Records that are not lines ---- */

static Value split_record(TrCall *call, const Delimited *format, Value record, Value tag)
{
    const char *text = record.as.text;
    uint32_t length = record.length;
    size_t tags = format->tag != TAG_NONE;
    size_t count = tags + 1;
    for (uint32_t i = 0; format->splits && i < length; i++)
        count += text[i] == format->delimiter;
    Value *cells = tr_alloc(call, count * sizeof(Value));
    if (!cells)
        return tr_null();
    cells[0] = tag;
    uint32_t start = 0;
    for (size_t c = tags; c < count; c++) {
        uint32_t end = c + 1 == count ? length : start;
        while (end < length && text[end] != format->delimiter)
            end++;
        cells[c] = cut_field(text, start, end, format->empty);
        start = end + 1;
    }
    return value_tuple(cells, count);
}

void text_read_block(TrCall *call, TrScan *scan, TrBlock *block)
{
    const Delimited *format = &((TextReader *)call->state)->format;
    Value tag = make_tag(call, format, scan->file->path);
    tr_keep(scan);
    if (block->has_lines) {
        read_lines(call, scan, block, tag);
        return;
    }
    bool first = block->first;
    for (Value record; tr_next_record(scan, &record); first = false) {
        if (first)
            check_delimiter(call, scan, record);
        tr_add_row(scan, split_record(call, format, record, tag), record);
    }
}
