#include "chunk_writer.h"

#include "hybrid.h"
#include "thrift.h"

#include <math.h>

enum {
    PAGE_ENTRIES = 32 << 10,
    PAGE_TEXT = 256 << 10, /* Bytes. A page passes either limit only to finish its row. */
};

void chunk_writer_free(ChunkWriter *writer)
{
    dictionary_free(&writer->dictionary);
    bytes_free(&writer->levels);
    bytes_free(&writer->page);
    bytes_free(&writer->header);
    free(writer->compressed.bytes);
}

/* ---- Statistics ---- */

static void set_bound(ChunkNote *note, size_t which, const void *bytes, size_t length)
{
    note->has_bounds = length <= LONGEST_BOUND && (which == 0 || note->has_bounds);
    note->bound_lengths[which] = (uint8_t)length;
    if (note->has_bounds && length)
        memcpy(note->bounds[which], bytes, length);
}

static void bound_integers(const Element *element, const TrValue *values, size_t count,
                           ChunkNote *note)
{
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        least = values[i].as.integer < least ? values[i].as.integer : least;
        greatest = values[i].as.integer > greatest ? values[i].as.integer : greatest;
    }
    set_bound(note, 0, &least, larger(element_width(element), 1));
    set_bound(note, 1, &greatest, larger(element_width(element), 1));
}

/* Readers that ignore the count of NaNs would skip them by the bounds, so then there are none. */
static void bound_reals(const Element *element, const TrValue *values, size_t count,
                        ChunkNote *note)
{
    double least = INFINITY, greatest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = values[i].as.real < least ? values[i].as.real : least;
        greatest = values[i].as.real > greatest ? values[i].as.real : greatest;
        note->nans += isnan(values[i].as.real) != 0;
    }
    double bounds[] = { least == 0 ? -0.0 : least, greatest == 0 ? 0.0 : greatest };
    for (size_t i = 0; !note->nans && i < 2; i++) {
        if (element->physical == PHYSICAL_FLOAT)
            set_bound(note, i, &(float){ (float)bounds[i] }, sizeof(float));
        else
            set_bound(note, i, &bounds[i], sizeof(double));
    }
}

/* A decimal's first byte is signed. */
static inline bool is_before(TrValue a, TrValue b, uint8_t sign_bit)
{
    if (a.length && b.length && a.as.text[0] != b.as.text[0])
        return (uint8_t)(a.as.text[0] ^ sign_bit) < (uint8_t)(b.as.text[0] ^ sign_bit);
    return compare_bytes(a, b) < 0;
}

static void bound_bytes(const Element *element, const TrValue *values, size_t count,
                        ChunkNote *note)
{
    uint8_t sign_bit = element->logical == LOGICAL_DECIMAL ? 0x80 : 0;
    TrValue least = values[0], greatest = values[0];
    for (size_t i = 1; i < count; i++) {
        if (is_before(values[i], least, sign_bit))
            least = values[i];
        else if (is_before(greatest, values[i], sign_bit))
            greatest = values[i];
    }
    set_bound(note, 0, least.as.text, least.length);
    set_bound(note, 1, greatest.as.text, greatest.length);
}

/* ---- Pages ---- */

static void add_plain(Bytes *page, const Element *element, const TrValue *values, size_t count)
{
    Physical physical = element->physical;
    size_t width = element_width(element), size = count * width;
    for (size_t i = 0; physical == PHYSICAL_BYTES && i < count; i++)
        size += 4 + (size_t)values[i].length;
    size = physical == PHYSICAL_BOOLEAN ? (count + 7) / 8 : size;
    uint8_t *at = bytes_room(page, size);
    if (!at)
        return;
    page->length += size;
    if (physical == PHYSICAL_BOOLEAN) {
        memset(at, 0, size);
        for (size_t i = 0; i < count; i++)
            at[i / 8] |= (uint8_t)(values[i].as.integer << i % 8);
    } else if (physical == PHYSICAL_FLOAT) {
        for (size_t i = 0; i < count; i++)
            memcpy(at + 4 * i, &(float){ (float)values[i].as.real }, 4);
    } else if (!is_stored_as_bytes(element)) {
        /* The upper half of an int is overwritten by the next, or falls in the padding. */
        for (size_t i = 0; i < count; i++)
            memcpy(at + width * i, &values[i].as, 8);
    } else {
        size_t prefix = physical == PHYSICAL_BYTES ? 4 : 0;
        for (size_t i = 0; i < count; at += prefix + values[i++].length) {
            memcpy(at, &values[i].length, 4);
            if (values[i].length)
                memcpy(at + prefix, values[i].as.text, values[i].length);
        }
    }
}

static void add_levels(ChunkWriter *writer, const uint8_t *levels, size_t count, unsigned greatest)
{
    uint32_t *numbers = bytes_renew(&writer->levels, count * sizeof *numbers);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = levels[i];
    Bytes *page = &writer->page;
    size_t start = page->length;
    bytes_add(page, "size", 4);
    if (numbers)
        hybrid_write(page, numbers, count, bit_width(greatest));
    if (!page->failed)
        memcpy(page->data + start, &(uint32_t){ (uint32_t)(page->length - start - 4) }, 4);
}

static void put_header(Bytes *out, PageType type, Encoding encoding, size_t count, size_t size,
                       Span body)
{
    out->length = 0;
    ThriftStruct header = { .out = out };
    thrift_put_integer(&header, 1, THRIFT_I32, type);
    thrift_put_integer(&header, 2, THRIFT_I32, (int64_t)size);
    thrift_put_integer(&header, 3, THRIFT_I32, (int64_t)span_length(body));
    thrift_put_integer(&header, 4, THRIFT_I32, (int32_t)codec_crc32(body.at, span_length(body)));
    ThriftStruct details = thrift_put_struct(&header, 5 + (int)type);
    thrift_put_integer(&details, 1, THRIFT_I32, (int64_t)count);
    thrift_put_integer(&details, 2, THRIFT_I32, encoding);
    for (int id = 3; type == DATA_PAGE && id <= 4; id++)
        thrift_put_integer(&details, id, THRIFT_I32, RLE);
    thrift_end(&details);
    thrift_end(&header);
}

/* Writes and empties writer->page. */
static bool write_page(TrCall *call, ChunkWriter *writer, PageType type, Encoding encoding,
                       size_t count, TrOutput *output, ChunkNote *note)
{
    Bytes *page = &writer->page, *header = &writer->header;
    if (page->failed || writer->levels.failed)
        return out_of_memory(call);
    if (page->length > CODEC_LONGEST_BLOCK / 2 || count > INT32_MAX) {
        tr_fail(call, "one field of a row is larger than the limit of %zu MiB",
                CODEC_LONGEST_BLOCK / 2 >> 20);
        return false;
    }
    Span body = { page->data, page->data + page->length };
    const Codec *codec = compression_codec(writer->compression);
    if (codec) {
        if (codec_compress_block(codec, page->data, page->length, &writer->compressed) != CODEC_OK)
            return out_of_memory(call);
        body.at = (const uint8_t *)writer->compressed.bytes;
        body.end = body.at + writer->compressed.length;
    }
    put_header(header, type, encoding, count, page->length, body);
    if (header->failed)
        return out_of_memory(call);
    tr_write(output, header->data, header->length);
    tr_write(output, body.at, span_length(body));
    note->size += header->length + page->length;
    note->stored_size += header->length + span_length(body);
    page->length = 0;
    return true;
}

/* The entries of the page that starts at `first`. `present` gets the number of its values. */
static size_t measure_page(const Shreds *column, size_t first, const TrValue *texts,
                           size_t *present)
{
    const uint8_t *definitions = column->definitions.data;
    unsigned full = column->element->definition;
    size_t end = first, size = 0, values = 0;
    for (; end < column->definitions.length; end++) {
        if ((end - first >= PAGE_ENTRIES || size >= PAGE_TEXT) &&
            (!column->element->repeats || column->repetitions.data[end] == 0))
            break;
        if (texts && definitions[end] == full)
            size += texts[values].length;
        values += definitions[end] == full;
    }
    *present = values;
    return end - first;
}

/* `entries` is the dictionary's size, or 0. */
static bool write_data_pages(TrCall *call, ChunkWriter *writer, const Shreds *column,
                             size_t entries, TrOutput *output, ChunkNote *note)
{
    const Element *element = column->element;
    const TrValue *values = (const TrValue *)column->values.data;
    bool has_texts = !entries && values && is_stored_as_bytes(element);
    for (size_t first = 0, done = 0, present; first < note->values; done += present) {
        size_t count = measure_page(column, first, has_texts ? values + done : NULL, &present);
        if (element->repeats)
            add_levels(writer, column->repetitions.data + first, count, element->repeats);
        add_levels(writer, column->definitions.data + first, count, element->definition);
        if (entries) {
            unsigned width = larger(bit_width(entries - 1), 1);
            bytes_add_byte(&writer->page, (uint8_t)width);
            hybrid_write(&writer->page, (const uint32_t *)writer->dictionary.indexes.data + done,
                         present, width);
        } else if (present) {
            add_plain(&writer->page, element, values + done, present);
        }
        if (!write_page(call, writer, DATA_PAGE, entries ? RLE_DICTIONARY : PLAIN, count, output,
                        note))
            return false;
        first += count;
    }
    return true;
}

bool chunk_write(TrCall *call, ChunkWriter *writer, const Shreds *column, TrOutput *output,
                 ChunkNote *note)
{
    if (column->repetitions.failed || column->definitions.failed || column->values.failed)
        return out_of_memory(call);
    const Element *element = column->element;
    const TrValue *values = (const TrValue *)column->values.data;
    size_t count = column->values.length / sizeof *values, entries = 0;
    note->values = column->definitions.length;
    note->nulls = note->values - count;
    bool is_real = element->physical == PHYSICAL_FLOAT || element->physical == PHYSICAL_DOUBLE;
    if (count && is_real)
        bound_reals(element, values, count, note);
    if (dictionary_build(&writer->dictionary, element, values, count)) {
        values = (const TrValue *)writer->dictionary.entries.data;
        count = entries = writer->dictionary.entries.length / sizeof *values;
        add_plain(&writer->page, element, values, count);
        if (!write_page(call, writer, DICTIONARY_PAGE, PLAIN, count, output, note))
            return false;
        note->dictionary_size = note->stored_size;
    }
    if (dictionary_has_failed(&writer->dictionary))
        return out_of_memory(call);
    if (count && !is_real)
        (is_stored_as_bytes(element) ? bound_bytes : bound_integers)(element, values, count, note);
    return write_data_pages(call, writer, column, entries, output, note);
}
