#include "thrift.h"

enum {
    DEEPEST_SKIPPED = 32,
    LONG_LIST = 15, /* In the place of a list's length, which then follows. */
};

static bool fail(Thrift *in)
{
    in->failed = true;
    in->rest.at = in->rest.end;
    return false;
}

static uint8_t read_byte(Thrift *in)
{
    return in->rest.at < in->rest.end ? *in->rest.at++ : fail(in);
}

static uint64_t read_varint(Thrift *in)
{
    uint64_t number;
    return span_varint(&in->rest, &number) ? number : fail(in);
}

static Span read_bytes(Thrift *in, uint64_t length)
{
    Span bytes = { in->rest.at, in->rest.at };
    if (!span_take(&in->rest, length, &bytes))
        fail(in);
    return bytes;
}

bool thrift_field(Thrift *in, int *id)
{
    uint8_t head = read_byte(in);
    in->type = head & 15;
    if (in->type == THRIFT_STOP)
        return false;
    *id = (int16_t)(head >> 4 ? (uint64_t)*id + (head >> 4) : from_zigzag(read_varint(in)));
    return !in->failed;
}

int64_t thrift_integer(Thrift *in)
{
    if (in->type == THRIFT_TRUE || in->type == THRIFT_FALSE)
        return in->type == THRIFT_TRUE;
    if (in->type == THRIFT_I8)
        return (int8_t)read_byte(in);
    return in->type <= THRIFT_I64 ? (int64_t)from_zigzag(read_varint(in)) : fail(in);
}

int32_t thrift_int32(Thrift *in)
{
    int64_t number = thrift_integer(in);
    return number == (int32_t)number ? (int32_t)number : fail(in);
}

Span thrift_binary(Thrift *in)
{
    return read_bytes(in, in->type == THRIFT_BINARY ? read_varint(in) : UINT64_MAX);
}

/* Every item takes a byte at least, which bounds the length. */
static size_t read_list(Thrift *in)
{
    uint8_t head = read_byte(in);
    uint64_t count = head >> 4 == LONG_LIST ? read_varint(in) : head >> 4;
    in->type = head & 15;
    return count <= span_length(in->rest) ? count : fail(in);
}

size_t thrift_structs(Thrift *in)
{
    size_t count = in->type == THRIFT_LIST ? read_list(in) : fail(in);
    return count == 0 || in->type == THRIFT_STRUCT ? count : fail(in);
}

static void skip(Thrift *in, ThriftType type, unsigned depth);

/* Unlike a boolean field, a boolean item has a byte of its own. */
static void skip_items(Thrift *in, uint64_t count, ThriftType even, ThriftType odd, unsigned depth)
{
    for (uint64_t i = 0; i < count && !in->failed; i++) {
        ThriftType type = i % 2 ? odd : even;
        skip(in, type == THRIFT_TRUE || type == THRIFT_FALSE ? THRIFT_I8 : type, depth);
    }
}

static void skip(Thrift *in, ThriftType type, unsigned depth)
{
    in->type = type;
    if (type == THRIFT_STOP || type > THRIFT_UUID || depth > DEEPEST_SKIPPED) {
        fail(in);
    } else if (type <= THRIFT_I64) {
        thrift_integer(in);
    } else if (type == THRIFT_DOUBLE || type == THRIFT_UUID) {
        read_bytes(in, type == THRIFT_DOUBLE ? 8 : 16);
    } else if (type == THRIFT_BINARY) {
        thrift_binary(in);
    } else if (type == THRIFT_STRUCT) {
        for (int id = 0; thrift_field(in, &id);)
            skip(in, in->type, depth + 1);
    } else if (type == THRIFT_MAP) {
        uint64_t pairs = smaller(read_varint(in), UINT32_MAX);
        uint8_t types = pairs ? read_byte(in) : 0;
        skip_items(in, 2 * pairs, types >> 4, types & 15, depth + 1);
    } else {
        size_t count = read_list(in);
        skip_items(in, count, in->type, in->type, depth + 1);
    }
}

void thrift_skip(Thrift *in)
{
    skip(in, in->type, 0);
}

/* No struct that we write leaves out 15 ids in a row, so the short form always serves. */
static void put_head(ThriftStruct *into, int id, ThriftType type)
{
    if (id == 0)
        return;
    bytes_add_byte(into->out, (uint8_t)((id - into->last_id) << 4 | type));
    into->last_id = id;
}

void thrift_put_integer(ThriftStruct *into, int id, ThriftType type, int64_t number)
{
    put_head(into, id, type);
    bytes_add_varint(into->out, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0));
}

void thrift_put_boolean(ThriftStruct *into, int id, bool truth)
{
    put_head(into, id, truth ? THRIFT_TRUE : THRIFT_FALSE);
}

void thrift_put_binary(ThriftStruct *into, int id, const void *bytes, size_t length)
{
    put_head(into, id, THRIFT_BINARY);
    bytes_add_varint(into->out, length);
    bytes_add(into->out, bytes, length);
}

ThriftStruct thrift_put_struct(ThriftStruct *into, int id)
{
    put_head(into, id, THRIFT_STRUCT);
    return (ThriftStruct){ .out = into->out };
}

void thrift_put_list(ThriftStruct *into, int id, ThriftType type, size_t count)
{
    put_head(into, id, THRIFT_LIST);
    bytes_add_byte(into->out, (uint8_t)(smaller(count, LONG_LIST) << 4 | type));
    if (count >= LONG_LIST)
        bytes_add_varint(into->out, count);
}

void thrift_end(ThriftStruct *into)
{
    bytes_add_byte(into->out, THRIFT_STOP);
}
