#include "column.h"

#include "common/decimals.h"
#include "plugin.h"

#include <endian.h>

enum {
    MOST_HOLLOW_VALUES = 1 << 16, /* In one list or map, where no stream bears its length out. */
    WILDEST_SCALE = 1000,
};

static TrValue read_value(StripeReader *reader, Column *column);

static TrValue damaged(StripeReader *reader, const char *reason)
{
    input_damaged(&reader->input, reason);
    return tr_null();
}

static bool is_present(Column *column)
{
    return !column->has_nulls || decode_boolean(&column->present);
}

static TrValue read_text(StripeReader *reader, Column *column)
{
    TrCall *call = reader->input.call;
    TrType type = column->type->field.type;
    if (column->has_dictionary) {
        uint64_t index = decode_integer(&column->data);
        if (index >= column->dictionary.count)
            return damaged(reader, "a value is not in its dictionary");
        if (index < column->dictionary.held)
            return dictionary_word(&column->dictionary, index, type);
        TrValue word = dictionary_fetch(&column->dictionary, &reader->word_store, index, type);
        reader->made += word.length;
        return word;
    }
    Stream *stream = &column->data.stream;
    uint64_t length = decode_integer(&column->length);
    if (length > TR_LONGEST_RECORD)
        return damaged(reader, "a value is longer than 512 MiB");
    reader->made += length;
    if (length < stream->window.length - stream->at) {
        stream->at += length;
        return call->host->copy(call, type, stream->window.data + stream->at - length, length);
    }
    reader->long_text.length = 0;
    if (!stream_append(stream, &reader->long_text, length))
        return tr_null();
    return call->host->copy(call, type, reader->long_text.data, length);
}

static TrValue read_real(Column *column)
{
    if (column->type->kind == KIND_FLOAT) {
        union {
            uint32_t bits;
            float real;
        } number;
        stream_read(&column->data.stream, &number, sizeof number);
        number.bits = le32toh(number.bits);
        return tr_float(number.real);
    }
    union {
        uint64_t bits;
        double real;
    } number;
    stream_read(&column->data.stream, &number, sizeof number);
    number.bits = le64toh(number.bits);
    return tr_double(number.real);
}

/* Each value has a scale of its own. It gains or loses zeros to reach the column's. */
static TrValue read_decimal(StripeReader *reader, Column *column)
{
    unsigned __int128 stored = stream_varint(&column->data.stream);
    Unscaled number = (Unscaled)(stored >> 1 ^ -(stored & 1));
    int64_t scale = (int64_t)decode_integer(&column->secondary);
    if (scale > WILDEST_SCALE || scale < -WILDEST_SCALE)
        return damaged(reader, "a decimal's scale is out of range");
    int goal =
        is_orc_storage(reader->input.call) || column->type->scale < 0 ? 0 : column->type->scale;
    for (; scale > goal && number % 10 == 0; scale--)
        number /= 10;
    for (Unscaled more; scale < goal && !__builtin_mul_overflow(number, 10, &more); scale++)
        number = more;
    reader->made += DECIMAL_DIGITS;
    return decimal_from_unscaled(reader->input.call, number, (int32_t)scale);
}

void column_read_fields(StripeReader *reader, Column *column, TrValue *cells)
{
    bool present = is_present(column);
    for (size_t i = 0; i < column->count; i++)
        cells[i] =
            present && column->children[i] ? read_value(reader, column->children[i]) : tr_null();
}

/* A struct, or a union, which is null unless one of its fields is set. */
static TrValue read_tuple(StripeReader *reader, Column *column)
{
    const FileType *type = column->type;
    unsigned branch = type->kind == KIND_UNION ? decode_byte(&column->data) : 0;
    if (type->kind == KIND_UNION && branch >= type->count)
        return damaged(reader, "a union has no such branch");
    TrValue *cells = input_array(&reader->input, column->count, sizeof *cells);
    if (!cells)
        return tr_null();
    bool is_set = type->kind == KIND_STRUCT;
    for (size_t i = 0; i < column->count; i++) {
        Column *child = column->children[i];
        if (child && (type->kind == KIND_STRUCT || child->type == type->children[branch]))
            cells[i] = read_value(reader, child);
        is_set |= cells[i].type != TR_NULL;
    }
    if (!is_set)
        return tr_null();
    reader->made += column->count * sizeof *cells;
    return (TrValue){ .type = TR_TUPLE, .length = (uint32_t)column->count, .as.fields = cells };
}

static uint64_t read_size(StripeReader *reader, Column *column)
{
    uint64_t size = decode_integer(&column->length);
    if (size > (column->type->children[0]->is_hollow ? MOST_HOLLOW_VALUES : INT32_MAX))
        return input_damaged(&reader->input, "a list or a map is too long");
    return size;
}

static TrValue read_list(StripeReader *reader, Column *column)
{
    TrCall *call = reader->input.call;
    Column *element = column->children[0];
    uint64_t size = read_size(reader, column);
    TrBagBuilder *bag = tr_bag_begin(call);
    for (; size && !reader->input.failed; size--) {
        column_read_fields(reader, element, column->cells);
        tr_bag_add(call, bag, column->cells, element->count);
        tr_bag_tidy(call, bag, NULL, 0);
        reader->made += (element->count + 1) * sizeof(TrValue);
    }
    return tr_bag_end(call, bag);
}

/* Of a repeated key, keeps the last value. Gives the number of pairs left. */
static size_t drop_repeats(Input *input, TrValue *pairs, size_t count)
{
    size_t size = 2 * count;
    uint32_t *slots = count > 1 ? input_array(input, size, sizeof *slots) : NULL;
    if (!slots)
        return count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        TrValue key = pairs[2 * i];
        size_t at = hash_text(key.as.text, key.length) % size;
        while (slots[at] && !same_text(pairs[2 * (size_t)(slots[at] - 1)], key))
            at = (at + 1) % size;
        slots[at] = slots[at] ? slots[at] : (uint32_t)++kept;
        memmove(&pairs[2 * (size_t)(slots[at] - 1)], &pairs[2 * i], 2 * sizeof *pairs);
    }
    return kept;
}

static TrValue read_map(StripeReader *reader, Column *column)
{
    Input *input = &reader->input;
    Bytes pairs = { 0 };
    for (uint64_t size = read_size(reader, column); size && !input->failed; size--) {
        TrValue pair[2];
        pair[0] = read_value(reader, column->children[0]);
        pair[1] = read_value(reader, column->children[1]);
        if (pair[0].type == TR_BYTEARRAY)
            pair[0].type = TR_CHARARRAY;
        else if (pair[0].type != TR_CHARARRAY)
            pair[0] = tr_cast(input->call, pair[0], TR_CHARARRAY);
        if (pair[0].type != TR_NULL)
            bytes_add(&pairs, pair, sizeof pair);
        if (pairs.failed || pairs.length > TR_LONGEST_RECORD)
            input_out_of_memory(input);
    }
    TrValue *cells = (TrValue *)pairs.data;
    size_t count = drop_repeats(input, cells, pairs.length / (2 * sizeof *cells));
    TrValue map = input->failed ? tr_null() : tr_map(input->call, cells, count);
    reader->made += pairs.length;
    bytes_free(&pairs);
    return map;
}

static TrValue read_value(StripeReader *reader, Column *column)
{
    if (!is_present(column))
        return tr_null();
    Kind kind = column->type->kind;
    switch (kind) {
    case KIND_BOOLEAN:
        return tr_boolean(decode_boolean(&column->data));
    case KIND_BYTE:
        return tr_int((int32_t)(decode_byte(&column->data) ^ 128) - 128);
    case KIND_SHORT:
    case KIND_INT:
        return tr_int((int32_t)decode_integer(&column->data));
    case KIND_LONG:
        return tr_long((int64_t)decode_integer(&column->data));
    case KIND_FLOAT:
    case KIND_DOUBLE:
        return read_real(column);
    case KIND_DATE:
        return tr_number(TR_DATETIME, (int32_t)decode_integer(&column->data) * DAY_MILLIS);
    case KIND_TIMESTAMP:
    case KIND_INSTANT:
        return clock_reading(kind == KIND_TIMESTAMP ? &reader->clock : NULL, &reader->input,
                             (int64_t)decode_integer(&column->data),
                             (int64_t)decode_integer(&column->secondary));
    case KIND_DECIMAL:
        return read_decimal(reader, column);
    case KIND_STRUCT:
    case KIND_UNION:
        return read_tuple(reader, column);
    case KIND_LIST:
        return read_list(reader, column);
    case KIND_MAP:
        return read_map(reader, column);
    default:
        return read_text(reader, column);
    }
}
