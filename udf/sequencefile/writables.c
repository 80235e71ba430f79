#include "writables.h"

#define HADOOP "org.apache.hadoop.io."

enum {
    MOST_SECONDS_EAST = 24 * 3600 - 1
};

struct Writable {
    const char *name;
    TrType type;
    size_t size; /* Of the number that it starts with, or 0 if that varies. */
};

static const Writable writables[] = {
    { HADOOP "Text", TR_CHARARRAY, 0 },
    { HADOOP "BytesWritable", TR_BYTEARRAY, 4 },
    { HADOOP "IntWritable", TR_INT, 4 },
    { HADOOP "LongWritable", TR_LONG, 8 },
    { HADOOP "FloatWritable", TR_FLOAT, 4 },
    { HADOOP "DoubleWritable", TR_DOUBLE, 8 },
    { HADOOP "BooleanWritable", TR_BOOLEAN, 1 },
    { HADOOP "ByteWritable", TR_INT, 1 },
    { HADOOP "ShortWritable", TR_INT, 2 },
    { HADOOP "VIntWritable", TR_INT, 0 },
    { HADOOP "VLongWritable", TR_LONG, 0 },
    { HADOOP "NullWritable", TR_NULL, 0 },
    { "org.apache.pig.backend.hadoop.DateTimeWritable", TR_DATETIME, 8 },
};

Bytes take_bytes(Bytes *from, uint64_t length)
{
    from->failed |= length > from->left;
    Bytes taken = { from->at, from->failed ? 0 : length, from->failed };
    from->at += taken.left;
    from->left -= taken.left;
    return taken;
}

static uint64_t append_bytes(uint64_t bits, Bytes bytes)
{
    for (size_t i = 0; i < bytes.left; i++)
        bits = bits << 8 | (uint8_t)bytes.at[i];
    return bits;
}

int64_t take_number(Bytes *from, size_t size)
{
    Bytes bytes = take_bytes(from, size);
    return (int64_t)append_bytes(bytes.left && *bytes.at & 0x80 ? UINT64_MAX : 0, bytes);
}

size_t varying_size(char first)
{
    uint8_t code = (uint8_t)first;
    return (code & 0xF0) == 0x80 ? 9U - (code & 7) : 1;
}

int64_t take_varying(Bytes *from)
{
    int64_t first = take_number(from, 1);
    size_t size = varying_size((char)first);
    if (size == 1)
        return first;
    uint64_t bits = append_bytes(0, take_bytes(from, size - 1));
    return (int64_t)(first < -120 ? ~bits : bits);
}

const Writable *writable_find(const char *class_name)
{
    for (size_t i = 0; i < sizeof writables / sizeof *writables; i++) {
        if (strcmp(writables[i].name, class_name) == 0)
            return &writables[i];
    }
    return NULL;
}

/* The zone is also given by its place in a list of the writer's, which is of no use here. */
static TrValue read_datetime(int64_t milliseconds, Bytes *from)
{
    TrValue value = tr_number(TR_DATETIME, milliseconds);
    int64_t offset = take_number(from, 4) / 1000;
    take_number(from, 4);
    from->failed |= llabs(offset) > MOST_SECONDS_EAST;
    value.zone.offset = from->failed ? 0 : (int)offset;
    return value;
}

TrValue writable_read(TrCall *call, const Writable *writable, Bytes *from)
{
    if (writable->type == TR_NULL)
        return tr_null();
    union {
        int64_t whole;
        int32_t half;
        double real;
        float single;
    } number = { writable->size ? take_number(from, writable->size) : take_varying(from) };
    Bytes bytes;
    switch (writable->type) {
    case TR_CHARARRAY:
    case TR_BYTEARRAY:
        bytes = take_bytes(from, (uint64_t)number.whole);
        return (writable->type == TR_CHARARRAY) ? tr_text(call, bytes.at, bytes.left)
                                                : tr_bytes(call, bytes.at, bytes.left);
    case TR_BOOLEAN:
        return tr_boolean(number.whole);
    case TR_INT:
        from->failed |= number.whole != (int32_t)number.whole;
        return tr_int((int32_t)number.whole);
    case TR_FLOAT:
        number.half = (int32_t)number.whole;
        return tr_float(number.single);
    case TR_DOUBLE:
        return tr_double(number.real);
    case TR_DATETIME:
        return read_datetime(number.whole, from);
    default:
        return tr_long(number.whole);
    }
}
