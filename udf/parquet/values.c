#include "values.h"

enum {
    PREFETCH_DISTANCE = 1024 /* Bytes. */
};

bool values_can_decode(const Element *element, int32_t encoding)
{
    Physical physical = element->physical;
    switch (encoding) {
    case PLAIN:
    case PLAIN_DICTIONARY:
    case RLE_DICTIONARY:
        return true;
    case RLE:
        return physical == PHYSICAL_BOOLEAN;
    case DELTA_BINARY_PACKED:
        return physical == PHYSICAL_INT32 || physical == PHYSICAL_INT64;
    case DELTA_LENGTH_BYTE_ARRAY:
    case DELTA_BYTE_ARRAY:
        return physical == PHYSICAL_BYTES || physical == PHYSICAL_FIXED;
    case BYTE_STREAM_SPLIT:
        return element_width(element) > 0;
    default:
        return false;
    }
}

bool values_start(Values *values, const ColumnType *type, Encoding encoding, Span bytes)
{
    values->type = type;
    values->encoding = encoding == PLAIN_DICTIONARY ? RLE_DICTIONARY : encoding;
    values->rest = bytes;
    values->done = values->previous.length = 0;
    values->indexes = (Hybrid){ .rest = bytes, .width = 1 };
    values->numbers.left = values->prefixes.left = 0;
    if (span_length(bytes) == 0) /* A page of nulls may have nothing at all. */
        return true;
    Span length;
    switch (values->encoding) {
    case RLE:
        return span_take(&values->indexes.rest, 4, &length);
    case RLE_DICTIONARY:
        values->indexes.width = *values->indexes.rest.at++;
        return values->indexes.width <= 32;
    case DELTA_BYTE_ARRAY:
        return delta_start(&values->prefixes, &values->rest) &&
               delta_start(&values->numbers, &values->rest);
    case DELTA_BINARY_PACKED:
    case DELTA_LENGTH_BYTE_ARRAY:
        return delta_start(&values->numbers, &values->rest);
    default:
        return true;
    }
}

void values_free(Values *values)
{
    bytes_free(&values->built);
    bytes_free(&values->previous);
}

TrValue value_of_bytes(const ColumnType *type, const void *bytes, size_t length)
{
    bool is_text = type->type == TR_CHARARRAY && type->conversion == CONVERT_NOTHING;
    return (
        TrValue){ is_text ? TR_CHARARRAY : TR_BYTEARRAY, { (uint32_t)length }, { .text = bytes } };
}

static bool read_plain_texts(const ColumnType *type, Span *bytes, size_t count, TrValue *out)
{
    TrValue value = value_of_bytes(type, NULL, 0);
    const uint8_t *at = bytes->at, *end = bytes->end;
    for (size_t i = 0; i < count; i++) {
        /* Each length's place depends on the one before, so a miss in the cache stops the loop. */
        __builtin_prefetch(at + PREFETCH_DISTANCE);
        value.length = load32(at);
        at += 4;
        if (value.length > end - at)
            return false;
        value.as.text = (const char *)at;
        at += value.length;
        out[i] = value;
    }
    bytes->at = at;
    return true;
}

bool values_read_plain(const ColumnType *type, Span *bytes, size_t count, TrValue *out)
{
    Physical physical = type->element->physical;
    size_t width = element_width(type->element);
    Span taken;
    if (physical == PHYSICAL_BYTES)
        return read_plain_texts(type, bytes, count, out);
    if (!span_take(bytes, count * width, &taken))
        return false;
    const uint8_t *at = taken.at;
    if (physical == PHYSICAL_INT32) {
        for (size_t i = 0; i < count; i++)
            out[i] = tr_int((int32_t)load32(at + 4 * i));
    } else if (physical == PHYSICAL_INT64 || physical == PHYSICAL_DOUBLE) {
        TrType kind = physical == PHYSICAL_INT64 ? TR_LONG : TR_DOUBLE;
        for (size_t i = 0; i < count; i++)
            out[i] = tr_number(kind, (int64_t)load64(at + 8 * i));
    } else if (physical == PHYSICAL_FLOAT) {
        for (size_t i = 0; i < count; i++) {
            float real;
            memcpy(&real, at + 4 * i, sizeof real);
            out[i] = tr_float(real);
        }
    } else {
        for (size_t i = 0; i < count; i++)
            out[i] = value_of_bytes(type, at + width * i, width);
    }
    return true;
}

static bool read_plain_booleans(Values *values, size_t count, TrValue *out)
{
    if (values->done + count > 8 * span_length(values->rest))
        return false;
    for (size_t i = 0; i < count; i++, values->done++)
        out[i] = tr_boolean(values->rest.at[values->done / 8] >> values->done % 8 & 1);
    return true;
}

static bool read_boolean_runs(Values *values, size_t count, TrValue *out)
{
    uint8_t bits[STEP];
    if (!hybrid_read(&values->indexes, count, 1, bits))
        return false;
    for (size_t i = 0; i < count; i++)
        out[i] = tr_boolean(bits[i]);
    return true;
}

static bool read_deltas(Values *values, size_t count, TrValue *out)
{
    uint64_t numbers[STEP];
    if (!delta_read(&values->numbers, count, numbers))
        return false;
    bool is_long = values->type->element->physical == PHYSICAL_INT64;
    for (size_t i = 0; i < count; i++)
        out[i] = is_long ? tr_long((int64_t)numbers[i]) : tr_int((int32_t)numbers[i]);
    return true;
}

static bool read_delta_lengths(Values *values, size_t count, TrValue *out)
{
    uint64_t lengths[STEP];
    if (!delta_read(&values->numbers, count, lengths))
        return false;
    for (size_t i = 0; i < count; i++) {
        Span text;
        if (!span_take(&values->rest, (uint32_t)lengths[i], &text))
            return false;
        out[i] = value_of_bytes(values->type, text.at, span_length(text));
    }
    return true;
}

/* Puts before each suffix in `out` the start of the value before it. A value that only shortens or
 * repeats that one shares its bytes. */
static bool add_prefixes(Values *values, size_t count, TrValue *out)
{
    uint64_t prefixes[STEP];
    if (!delta_read(&values->prefixes, count, prefixes))
        return false;
    size_t length = values->previous.length, total = length;
    for (size_t i = 0; i < count; i++) {
        if ((prefixes[i] = (uint32_t)prefixes[i]) > length)
            return false;
        length = prefixes[i] + out[i].length;
        total += out[i].length ? length : 0;
    }
    char *at = bytes_renew(&values->built, total);
    if (!at)
        return false;
    bytes_add(&values->built, values->previous.data, values->previous.length);
    const char *previous = at;
    at += values->previous.length;
    for (size_t i = 0; i < count; i++) {
        if (out[i].length) {
            memcpy(at, previous, prefixes[i]);
            memcpy(at + prefixes[i], out[i].as.text, out[i].length);
            previous = at;
            at += prefixes[i] + out[i].length;
        }
        out[i].as.text = previous;
        out[i].length += prefixes[i];
    }
    values->previous.length = 0;
    bytes_add(&values->previous, previous, length);
    return !values->previous.failed;
}

static bool read_delta_texts(Values *values, size_t count, TrValue *out)
{
    if (!read_delta_lengths(values, count, out) ||
        (values->encoding == DELTA_BYTE_ARRAY && !add_prefixes(values, count, out)))
        return false;
    size_t width = element_width(values->type->element);
    for (size_t i = 0; width && i < count; i++) {
        if (out[i].length != width)
            return false;
    }
    return true;
}

static bool read_split_streams(Values *values, size_t count, TrValue *out)
{
    size_t width = element_width(values->type->element);
    size_t total = span_length(values->rest) / width;
    if (total * width != span_length(values->rest) || values->done + count > total)
        return false;
    uint8_t *plain = bytes_renew(&values->built, count * width);
    for (size_t byte = 0; plain && byte < width; byte++) {
        const uint8_t *stream = values->rest.at + byte * total + values->done;
        for (size_t i = 0; i < count; i++)
            plain[i * width + byte] = stream[i];
    }
    values->done += count;
    return plain &&
           values_read_plain(values->type, &(Span){ plain, plain + count * width }, count, out);
}

bool values_read_indexes(Values *values, size_t count, uint32_t *out)
{
    return hybrid_read_indexes(&values->indexes, count, values->dictionary_size, out);
}

static bool look_up(Values *values, size_t count, TrValue *out)
{
    uint32_t indexes[STEP];
    if (!values_read_indexes(values, count, indexes))
        return false;
    const TrValue *dictionary = values->dictionary;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        out[i] = dictionary[indexes[i]];
    return true;
}

bool values_read(Values *values, size_t count, TrValue *out)
{
    switch (values->encoding) {
    case RLE_DICTIONARY:
        return look_up(values, count, out);
    case RLE:
        return read_boolean_runs(values, count, out);
    case DELTA_BINARY_PACKED:
        return read_deltas(values, count, out);
    case DELTA_LENGTH_BYTE_ARRAY:
    case DELTA_BYTE_ARRAY:
        return read_delta_texts(values, count, out);
    case BYTE_STREAM_SPLIT:
        return read_split_streams(values, count, out);
    default:
        return values->type->element->physical == PHYSICAL_BOOLEAN
                   ? read_plain_booleans(values, count, out)
                   : values_read_plain(values->type, &values->rest, count, out);
    }
}
