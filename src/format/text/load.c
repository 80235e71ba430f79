#include "format/formats.h"

bool loader_is_delimited(const TrLoader *loader)
{
    return loader->open == pig_storage_open || loader->open == text_loader_open;
}

const Field *pig_storage_schema(TrCall *call, const char *path)
{
    const Delimited *format = call->state;
    if (format->no_schema || !path)
        return NULL;
    const Field *stored = pig_schema_read(call, path);
    if (!stored && format->schema)
        tr_fail(call, "-schema is given, but \"%s\" has no .pig_schema", path);
    if (!stored || format->tag == TAG_NONE)
        return stored;
    Field *tagged = tr_alloc(call, (stored->count + 2) * sizeof(Field));
    if (!tagged)
        return NULL;
    tagged[0] = (Field){ .type = TR_TUPLE, .fields = tagged + 1, .count = stored->count + 1 };
    tagged[1] = (Field){ .name = format->tag == TAG_FILE ? "INPUT_FILE_NAME" : "INPUT_FILE_PATH",
                         .type = TR_CHARARRAY };
    memcpy(tagged + 2, stored->fields, stored->count * sizeof(Field));
    return tagged;
}

/* ---- Reading ---- */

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

static void cut_columns(const Delimited *format, Decoder *decoder, const char *text, Value tag)
{
    const LineIndex *index = &decoder->index;
    size_t tags = format->tag != TAG_NONE;
    for (size_t r = 0; tags && decoder->columns[0] && r < index->lines; r++)
        decoder->columns[0][r] = tag;
    for (size_t c = tags; c < decoder->needed; c++) {
        if (decoder->columns[c])
            cut_column(index, text, c - tags, format->empty, decoder->columns[c]);
    }
    for (size_t r = 0; decoder->needed > tags + size_max(index->width, 1) && r < index->lines;
         r++) {
        size_t fields = lines_field_count(index, r);
        if (tags + fields < decoder->needed)
            decoder_warn_short(decoder, value_text(text + index->starts[r], lines_length(index, r)),
                               fields);
    }
}

static void cut_tuples(const Delimited *format, Decoder *decoder, const char *text, Value tag)
{
    const LineIndex *index = &decoder->index;
    size_t tags = format->tag != TAG_NONE;
    for (size_t r = 0; r < index->lines; r++) {
        size_t count = lines_field_count(index, r);
        Value *cells = context_cells(decoder->context, tags + count);
        if (!cells)
            return;
        decoder->columns[0][r] = value_tuple(cells, tags + count);
        if (tags)
            *cells++ = tag;
        const uint32_t *ends = index->ends + index->firsts[r];
        uint32_t start = index->starts[r];
        for (size_t f = 0; f < count; f++) {
            cells[f] = cut_field(text, start, ends[f], format->empty);
            start = ends[f] + 1;
        }
    }
}

static Value make_tag(const Delimited *format, Context *context, const char *path)
{
    if (format->tag == TAG_NONE)
        return tr_null();
    Buffer *scratch = &context->scratch;
    scratch->length = 0;
    buffer_add_text(scratch, format->tag == TAG_PATH ? "file:" : "");
    buffer_add_text(scratch, format->tag == TAG_PATH ? path : path_base_name(path));
    return context_take_scratch(context, TR_BYTEARRAY);
}

void delimited_read(const Delimited *format, Decoder *decoder, const char *text)
{
    if (decoder->input.first)
        tr_check_delimiter(&decoder->call->public, format->delimiter,
                           value_text(text, lines_length(&decoder->index, 0)), &decoder->input);
    decoder->input.first = false;
    Value tag = make_tag(format, decoder->context, decoder->input.path);
    if (decoder->input.wanted)
        cut_columns(format, decoder, text, tag);
    else
        cut_tuples(format, decoder, text, tag);
    decoder->rows = decoder->index.lines;
}

/* ---- Records that are not lines ---- */

Value delimited_read_record(TrCall *call, Value record, const TrInput *input)
{
    const Delimited *format = call->state;
    const char *text = record.as.text;
    uint32_t length = record.length;
    if (input->first)
        tr_check_delimiter(call, format->delimiter, record, input);
    size_t tags = format->tag != TAG_NONE;
    size_t count = tags + 1;
    for (uint32_t i = 0; format->splits && i < length; i++)
        count += text[i] == format->delimiter;
    Value *cells = context_cells(call_context(call), count);
    if (!cells)
        return tr_null();
    cells[0] = make_tag(format, call_context(call), input->path);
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
