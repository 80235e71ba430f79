#include "value/print.h"

#include "value/bag.h"
#include "value/number/number.h"
#include "value/time/datetime.h"

static void print_tuple(Buffer *out, Value tuple)
{
    buffer_add_byte(out, '(');
    for (size_t i = 0; i < tuple.length; i++) {
        if (i > 0)
            buffer_add_byte(out, ',');
        value_print(out, tuple.as.fields[i]);
    }
    buffer_add_byte(out, ')');
}

static void print_map(Buffer *out, Value map)
{
    buffer_add_byte(out, '[');
    for (size_t i = 0; i < value_cell_count(map); i++) {
        if (i > 0)
            buffer_add_byte(out, i % 2 ? '#' : ',');
        value_print(out, map.as.fields[i]);
    }
    buffer_add_byte(out, ']');
}

static void print_bag(Buffer *out, Value bag)
{
    BagReader reader = bag_read(bag);
    const Value *tuple = tr_bag_next(&reader);
    buffer_add_byte(out, '{');
    while (tuple && !out->failed) {
        value_print(out, *tuple);
        tuple = tr_bag_next(&reader);
        if (tuple)
            buffer_add_byte(out, ',');
    }
    buffer_add_byte(out, '}');
}

static void print_nothing(Buffer *out, Value value)
{
    (void)out;
    (void)value;
}

static void print_boolean(Buffer *out, Value value)
{
    buffer_add_text(out, value.as.integer ? "true" : "false");
}

static void print_whole(Buffer *out, Value value)
{
    char *room = buffer_reserve(out, NUMBER_ROOM);
    if (room)
        out->length += number_print_long(room, value.as.integer);
}

static void print_real(Buffer *out, Value value)
{
    char *room = buffer_reserve(out, NUMBER_ROOM);
    if (room)
        out->length += value.type == TR_DOUBLE ? number_print_double(room, value.as.real)
                                               : number_print_float(room, (float)value.as.real);
}

static void print_bytes(Buffer *out, Value value)
{
    buffer_add(out, value.as.text, value.length);
}

void value_print(Buffer *out, Value value)
{
    static void (*const printers[TYPE_COUNT])(Buffer *, Value) = {
        [TR_NULL] = print_nothing,      [TR_BOOLEAN] = print_boolean,  [TR_INT] = print_whole,
        [TR_LONG] = print_whole,        [TR_FLOAT] = print_real,       [TR_DOUBLE] = print_real,
        [TR_DATETIME] = datetime_print, [TR_BYTEARRAY] = print_bytes,  [TR_CHARARRAY] = print_bytes,
        [TR_BIGINTEGER] = print_bytes,  [TR_BIGDECIMAL] = print_bytes, [TR_MAP] = print_map,
        [TR_TUPLE] = print_tuple,       [TR_BAG] = print_bag,
    };
    printers[value.type](out, value);
}
