#include "value/encode/row.h"

#include "value/bag.h"

enum {
    CODE_BAG_ADDRESS = TYPE_COUNT
};

static void add_number(Buffer *out, unsigned code, uint64_t number)
{
    char *room = buffer_reserve(out, ROW_NUMBER_ROOM);
    if (room)
        out->length += row_put_number(room, code, number);
}

static void add_rare(Buffer *out, Value value, bool keeps_zones);

static inline void add_value(Buffer *out, Value value, bool keeps_zones)
{
    if (keeps_zones && (value.type == TR_DATETIME || type_is_complex(value.type)))
        add_rare(out, value, true);
    else
        row_encode(out, value);
}

static void add_cells(Buffer *out, Type type, const Value *cells, size_t count, bool keeps_zones)
{
    add_number(out, type, count);
    for (size_t i = 0; i < count; i++)
        add_value(out, cells[i], keeps_zones);
}

static void add_rare(Buffer *out, Value value, bool keeps_zones)
{
    if (value.type == TR_DATETIME) {
        value.zone.id = keeps_zones ? value.zone.id : 0;
        add_number(out, TR_DATETIME, row_zigzag(value.as.integer));
        add_number(out, TR_LONG, value.length); /* Which is the zone, as one word. */
    } else if (value.type != TR_BAG) {
        add_cells(out, value.type, value.as.fields, value_cell_count(value), keeps_zones);
    } else if (bag_is_large(value)) {
        bag_pin(value.as.bag);
        add_number(out, CODE_BAG_ADDRESS, (uint64_t)value.as.integer);
    } else {
        const BagBlock *block = &value.as.bag->first;
        add_cells(out, TR_BAG, block->tuples, block->count, keeps_zones);
    }
}

void row_encode_cell(Buffer *out, const Value *cell)
{
    row_encode(out, *cell);
}

void row_encode_rare(Buffer *out, Value value)
{
    add_rare(out, value, false);
}

void row_encode_with_zones(Buffer *out, Value value)
{
    add_value(out, value, true);
}

/* Advances past the cells even when there is no memory to hold them. */
static const Value *read_cells(Context *context, const char **at, size_t count)
{
    Value *cells = context_cells(context, count);
    for (size_t i = 0; i < count; i++) {
        Value cell = row_decode(context, at);
        if (cells)
            cells[i] = cell;
    }
    return cells;
}

Value row_decode_rare(Context *context, const char **at, unsigned code, uint64_t number)
{
    if (code == CODE_BAG_ADDRESS)
        return tr_number(TR_BAG, (int64_t)number);
    if (code == TR_DATETIME) {
        Value datetime = tr_number(TR_DATETIME, row_unzigzag(number));
        datetime.length = (uint32_t)row_take_number(at);
        return datetime;
    }
    const Value *cells = read_cells(context, at, number);
    if (!cells)
        return tr_null();
    if (code == TR_BAG)
        return bag_wrap(context, cells, number);
    return code == TR_MAP ? value_map(cells, number / 2) : value_tuple(cells, number);
}

void row_encode_whole(Buffer *out, Value value)
{
    if (value.type == TR_BAG) {
        add_number(out, TR_BAG, bag_size(value));
        BagReader reader = bag_read(value);
        for (const Value *tuple; !out->failed && (tuple = tr_bag_next(&reader));)
            row_encode_whole(out, *tuple);
    } else if (type_is_complex(value.type)) {
        add_number(out, value.type, value_cell_count(value));
        for (size_t i = 0; i < value_cell_count(value); i++)
            row_encode_whole(out, value.as.fields[i]);
    } else {
        row_encode(out, value);
    }
}

/* Members simply follow their tuple's or bag's count, so nesting needs no attention. */
void row_export(Buffer *out, const char *values, size_t length)
{
    for (const char *at = values; at < values + length;) {
        const char *start = at;
        unsigned code = (unsigned char)*at >> 4;
        uint64_t number = row_take_number(&at);
        at += type_has_bytes((Type)code) ? number : 0;
        if (code == CODE_BAG_ADDRESS)
            row_encode_whole(out, tr_number(TR_BAG, (int64_t)number));
        else
            buffer_add(out, start, (size_t)(at - start));
    }
}
