#include "column.h"

enum {
    USUAL_HEADER = 256,
    LONGEST_HEADER = 64 << 20, /* Statistics can make one long. */
    SMALLEST_SHARED = 64 << 10,
    SKIP_STEP = STEP / 8,
    REPETITION = 0,
    DEFINITION = 1,
};

bool column_is_damaged(const Column *column, const char *reason)
{
    tr_fail(column->input->call, "\"%s\" is cut off or corrupt: in column \"%s\", %s",
            column->input->file->name, column->type->element->name, reason);
    return false;
}

static void drop_page(Column *column)
{
    shared_page_drop(column->shared);
    column->shared = NULL;
    column->is_open = false;
}

void column_start(Column *column, const ColumnInput *input, const ColumnType *type, Chunk chunk)
{
    drop_page(column);
    column->input = input;
    column->type = type;
    column->chunk = chunk;
    column->next_page = chunk.offset;
    column->left = column->values.dictionary_size = 0;
    column->values.dictionary = NULL;
    column_lend(column, (Span){ 0 }, UINT64_MAX);
}

void column_lend(Column *column, Span bytes, uint64_t offset)
{
    column->window = bytes;
    column->window_offset = offset;
}

void column_free(Column *column)
{
    drop_page(column);
    values_free(&column->values);
    bytes_free(&column->stored);
    bytes_free(&column->plain);
    bytes_free(&column->dictionary_bytes);
    bytes_free(&column->dictionary);
    bytes_free(&column->verdicts);
}

/* ---- Finding pages ---- */

/* At least `length` bytes, which must lie in the file. Old writers understate a chunk's length, so
 * that only limits reading ahead. */
static bool fetch(Column *column, uint64_t offset, size_t length, Span *bytes)
{
    const ColumnInput *input = column->input;
    uint64_t start = offset - column->window_offset, held = span_length(column->window);
    size_t kept = offset >= column->window_offset && start < held ? held - start : 0;
    if (kept > 0 && kept >= length) {
        *bytes = (Span){ column->window.at + start, column->window.end };
        return true;
    }
    uint64_t end = larger(column->chunk.offset + column->chunk.length, offset);
    size_t ahead = larger(input->read_size, length + USUAL_HEADER);
    size_t size = larger(length, smaller(ahead, end - offset));
    Bytes *stored = &column->stored;
    stored->length = 0;
    if (kept > 0 && column->window.at == stored->data) {
        memmove(stored->data, stored->data + start, kept);
        stored->length = kept;
    }
    size_t more = size - stored->length;
    void *room = bytes_room(stored, more);
    if (!room)
        return out_of_memory(input->call);
    *bytes = (Span){ stored->data, stored->data + size };
    column_lend(column, *bytes, offset);
    return tr_read_at(input->call, input->file, room, more, offset + stored->length);
}

/* The three kinds of page number their fields differently. */
static void parse_details(Thrift *in, int kind, Page *page)
{
    int32_t fields[8] = { [7] = true };
    for (int id = 0; thrift_field(in, &id);) {
        if (id > 0 && id < 8 && in->type <= THRIFT_I64)
            fields[id] = thrift_int32(in);
        else
            thrift_skip(in);
    }
    page->count = fields[1];
    page->encoding = fields[kind == DATA_PAGE_V2 ? 4 : 2];
    if (kind == DATA_PAGE) {
        page->level_encodings[DEFINITION] = fields[3];
        page->level_encodings[REPETITION] = fields[4];
    } else if (kind == DATA_PAGE_V2) {
        page->level_sizes[DEFINITION] = fields[5];
        page->level_sizes[REPETITION] = fields[6];
        page->is_compressed = fields[7];
    }
}

static void parse_header(Thrift *in, Page *page)
{
    *page = (Page){ .type = -1, .size = -1, .is_compressed = true };
    for (int id = 0; thrift_field(in, &id);) {
        if (id == 1) {
            page->type = thrift_int32(in);
        } else if (id == 2) {
            page->size = thrift_int32(in);
        } else if (id == 3) {
            page->stored_size = thrift_int32(in);
        } else if (id == 4) {
            page->checksum = (uint32_t)thrift_integer(in);
            page->has_checksum = true;
        } else if (id >= 5 && id <= 8) {
            parse_details(in, id - 5, page);
        } else {
            thrift_skip(in);
        }
    }
}

static bool read_header(Column *column, Page *page)
{
    uint64_t offset = column->next_page, rest = column->input->file->size - offset;
    for (size_t length = 1; length <= smaller(rest, LONGEST_HEADER);) {
        Span bytes;
        if (!fetch(column, offset, length, &bytes))
            return false;
        Thrift in = { .rest = bytes };
        parse_header(&in, page);
        if (in.failed && span_length(bytes) < rest) {
            length = smaller(2 * span_length(bytes) + USUAL_HEADER, rest);
            continue;
        }
        length = (size_t)(in.rest.at - bytes.at);
        if (in.failed || page->type < 0 || page->size < 0 || page->count < 0 ||
            page->stored_size < 0 || (size_t)page->stored_size > rest - length)
            break;
        page->offset = offset + length;
        column->next_page = page->offset + (size_t)page->stored_size;
        return true;
    }
    return column_is_damaged(column, "a page's header is malformed");
}

/* ---- Opening pages ---- */

static bool decompress(Column *column, Span stored, size_t size, Bytes *out)
{
    const ColumnInput *input = column->input;
    const Codec *codec = compression_codec(column->chunk.compression);
    if (!codec) {
        tr_fail(input->call, "\"%s\" is compressed with %s, which cannot be read",
                input->file->name, column->chunk.compression == LZO ? "LZO" : "an unknown codec");
        return false;
    }
    size_t length = span_length(stored);
    if (!codec_could_hold(codec, length, size))
        return column_is_damaged(column, "a page cannot have the size that it states");
    if (!bytes_renew(out, size))
        return out_of_memory(input->call);
    CodecResult result =
        size ? codec_decompress_exactly(codec, stored.at, length, out->data, size) : CODEC_OK;
    /* Writers disagreed on whether this codec has frames. */
    if (result == CODEC_DAMAGED && codec == &codec_lz4_hadoop)
        result = codec_decompress_exactly(&codec_lz4, stored.at, length, out->data, size);
    if (result == CODEC_NO_MEMORY)
        return out_of_memory(input->call);
    return result == CODEC_OK || column_is_damaged(column, "a page does not decompress");
}

static bool load_page(Column *column, const Page *page, Bytes *buffer, PageParts *parts)
{
    Span *levels = parts->levels, *body = &parts->body;
    size_t length = (size_t)page->stored_size;
    if (!fetch(column, page->offset, length, body))
        return false;
    body->end = body->at + length;
    if (page->has_checksum && codec_crc32(body->at, length) != page->checksum)
        return column_is_damaged(column, "a page does not match its checksum");
    for (size_t i = 0; i < 2; i++) {
        if (!span_take(body, (uint32_t)page->level_sizes[i], &levels[i]))
            return column_is_damaged(column, "a page's levels are longer than the page");
    }
    if (column->chunk.compression == UNCOMPRESSED || !page->is_compressed)
        return true;
    size_t size = (size_t)page->size - (length - span_length(*body));
    if (!decompress(column, *body, size, buffer))
        return false;
    *body = (Span){ buffer->data, buffer->data + size };
    return true;
}

static bool is_shared(const Column *column)
{
    const Page *page = &column->page;
    return (uint64_t)page->count > column->input->split_rows && page->size >= SMALLEST_SHARED;
}

/* The page takes over the column's buffer if some part lies there. */
static bool fill_shared_page(Column *column, SharedPage *shared)
{
    PageParts *parts = &shared->parts;
    column_lend(column, (Span){ 0 }, UINT64_MAX);
    if (!load_page(column, &column->page, &shared->plain, parts))
        return false;
    if (parts->body.at != shared->plain.data || parts->levels[0].at != parts->levels[1].end)
        shared->stored = column->stored;
    else
        free(column->stored.data);
    column->stored = (Bytes){ 0 };
    column_lend(column, (Span){ 0 }, UINT64_MAX);
    return shared->is_loaded = true;
}

/* After a failure the next thread tries in turn, and so gets the message too. */
static bool load_shared_page(Column *column, bool waits)
{
    if (!column->shared)
        column->shared = shared_page_take(column->input->group_id, column->page.offset);
    SharedPage *shared = column->shared;
    if (!shared)
        return out_of_memory(column->input->call);
    if (waits)
        pthread_mutex_lock(&shared->lock);
    else if (pthread_mutex_trylock(&shared->lock))
        return true;
    bool is_loaded = shared->is_loaded || fill_shared_page(column, shared);
    pthread_mutex_unlock(&shared->lock);
    return is_loaded;
}

bool column_preload(Column *column)
{
    return column_available(column) && (!is_shared(column) || load_shared_page(column, false));
}

static bool load_dictionary(Column *column, const Page *page)
{
    PageParts parts;
    Bytes *bytes = &column->dictionary_bytes;
    if (!load_page(column, page, bytes, &parts))
        return false;
    Span body = parts.body;
    size_t length = span_length(body), count = (size_t)page->count;
    const Element *element = column->type->element;
    size_t bits = element->physical == PHYSICAL_BYTES ? 32 : larger(8 * element_width(element), 1);
    if (count > 8 * length / bits ||
        (page->encoding != PLAIN && page->encoding != PLAIN_DICTIONARY))
        return column_is_damaged(column, "the dictionary is malformed");
    if (body.at != bytes->data && bytes_renew(bytes, length))
        bytes_add(bytes, body.at, length);
    TrValue *entries = bytes_renew(&column->dictionary, (count + 1) * sizeof(TrValue));
    if (!entries || bytes->failed)
        return out_of_memory(column->input->call);
    entries[count] = tr_null();
    column->verdicts.length = 0;
    Values *values = &column->values;
    values->dictionary = entries;
    values->dictionary_size = count;
    values_start(values, column->type, PLAIN, (Span){ bytes->data, bytes->data + length });
    return values_read(values, count, entries) ||
           column_is_damaged(column, "the dictionary is malformed");
}

/* In a version 1 page, the levels open the body. */
static bool take_levels(Hybrid *levels, int32_t encoding, size_t count, Span *body)
{
    Span length;
    if (encoding == RLE)
        return span_take(body, 4, &length) && span_take(body, load32(length.at), &levels->rest);
    levels->packed = body->at;
    levels->left = count;
    levels->highest_first = true;
    return encoding == BIT_PACKED && span_take(body, (count * levels->width + 7) / 8, &length);
}

static bool open_page(Column *column)
{
    const Page *page = &column->page;
    const Element *element = column->type->element;
    if (!values_can_decode(element, page->encoding)) {
        tr_fail(column->input->call,
                "column \"%s\" of \"%s\" has encoding %d, which cannot be read", element->name,
                column->input->file->name, page->encoding);
        return false;
    }
    PageParts parts;
    if (is_shared(column) ? !load_shared_page(column, true)
                          : !load_page(column, page, &column->plain, &parts))
        return false;
    if (column->shared)
        parts = column->shared->parts;
    Span body = parts.body;
    unsigned greatest[2] = { element->repeats, element->definition };
    for (size_t i = 0; i < 2; i++) {
        column->levels[i] = (Hybrid){ .rest = parts.levels[i], .width = bit_width(greatest[i]) };
        if (greatest[i] && page->type == DATA_PAGE &&
            !take_levels(&column->levels[i], page->level_encodings[i], (size_t)page->count, &body))
            return column_is_damaged(column, "a page's levels are malformed");
    }
    column->is_open = true;
    return values_start(&column->values, column->type, page->encoding, body) ||
           column_is_damaged(column, "a page's values are malformed");
}

size_t column_available(Column *column)
{
    Page *page = &column->page;
    while (column->left == 0) {
        if (column->chunk.values == 0)
            return column_is_damaged(column, "there are fewer values than rows");
        if (!read_header(column, page))
            return 0;
        if (page->type == DICTIONARY_PAGE && !load_dictionary(column, page))
            return 0;
        if (page->type != DATA_PAGE && page->type != DATA_PAGE_V2)
            continue;
        if ((size_t)page->count > column->chunk.values)
            return column_is_damaged(column, "a page has more values than the footer says");
        column->left = (size_t)page->count;
        column->chunk.values -= column->left;
        column->skipped = 0;
        drop_page(column);
    }
    return column->left;
}

bool column_skip(Column *column, uint64_t count)
{
    while (count > 0) {
        size_t step = smaller(count, column_available(column));
        if (step == 0)
            return false;
        column->left -= step;
        column->skipped += step;
        count -= step;
    }
    return true;
}

/* ---- Decoding ---- */

/* Moves the `present` values at the start of `out` to their places among the nulls. */
static void spread(TrValue *out, size_t count, size_t present, const uint8_t *levels, uint8_t full)
{
    static const TrValue null;
    while (present < count) {
        size_t has_value = levels[--count] == full;
        present -= has_value;
        const TrValue *choices[2] = { &null, &out[present] };
        out[count] = *choices[has_value];
    }
}

static void spread_indexes(uint32_t *out, size_t count, size_t present, const uint8_t *levels,
                           uint8_t full, uint32_t null)
{
    while (present < count) {
        size_t has_value = levels[--count] == full;
        present -= has_value;
        const uint32_t *choices[2] = { &null, &out[present] };
        out[count] = *choices[has_value];
    }
}

/* Also counts the entries that have a value. */
static bool decode_levels(Column *column, size_t count, uint8_t (*levels)[STEP], size_t *present)
{
    const Element *element = column->type->element;
    uint8_t full = (uint8_t)element->definition, *definitions = levels[DEFINITION];
    *present = count;
    if (!element->repeats)
        memset(levels[REPETITION], 0, count);
    else if (!hybrid_read(&column->levels[REPETITION], count, element->repeats, levels[REPETITION]))
        return column_is_damaged(column, "a page's levels are malformed");
    if (!full || hybrid_skip_run(&column->levels[DEFINITION], count, full)) {
        memset(definitions, full, count);
        return true;
    }
    if (!hybrid_read(&column->levels[DEFINITION], count, full, definitions))
        return column_is_damaged(column, "a page's levels are malformed");
    size_t nulls = 0;
    for (size_t i = 0; i < count; i++)
        nulls += definitions[i] != full;
    *present -= nulls;
    return true;
}

static bool decode(Column *column, size_t count, TrValue *out, uint8_t (*levels)[STEP])
{
    size_t present;
    if (!decode_levels(column, count, levels, &present))
        return false;
    Values *values = &column->values;
    if (present && !values_read(values, present, out))
        return values->built.failed || values->previous.failed
                   ? out_of_memory(column->input->call)
                   : column_is_damaged(column, "a page's values are malformed");
    spread(out, count, present, levels[DEFINITION], (uint8_t)column->type->element->definition);
    return true;
}

static bool decode_indexes(Column *column, size_t count, uint32_t *out)
{
    uint8_t levels[2][STEP];
    size_t present;
    if (!decode_levels(column, count, levels, &present))
        return false;
    if (!values_read_indexes(&column->values, present, out))
        return column_is_damaged(column, "a page's values are malformed");
    spread_indexes(out, count, present, levels[DEFINITION],
                   (uint8_t)column->type->element->definition,
                   (uint32_t)column->values.dictionary_size);
    return true;
}

/* Opens the page, and brings its decoders up to the `count` entries that are about to be read. */
static bool reach(Column *column, size_t count)
{
    if (!column->is_open && !open_page(column))
        return false;
    for (size_t step; column->skipped > 0; column->skipped -= step) {
        TrValue values[SKIP_STEP];
        uint32_t indexes[SKIP_STEP];
        uint8_t levels[2][STEP];
        step = smaller(column->skipped, SKIP_STEP);
        if (column_has_indexes(column) ? !decode_indexes(column, step, indexes)
                                       : !decode(column, step, values, levels))
            return false;
    }
    column->left -= count;
    return true;
}

bool column_read(Column *column, size_t count, TrValue *out, uint8_t (*levels)[STEP])
{
    uint8_t own[2][STEP];
    return reach(column, count) && decode(column, count, out, levels ? levels : own);
}

bool column_read_indexes(Column *column, size_t count, uint32_t *out)
{
    return reach(column, count) && decode_indexes(column, count, out);
}
