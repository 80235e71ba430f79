#include "common/writer.h"
#include "layout.h"
#include "plugin.h"

static void put_number(Writer *out, uint64_t number, size_t size)
{
    char *room = writer_reserve(out, sizeof number);
    if (!room || size == 0)
        return;
    uint64_t word = __builtin_bswap64(number << (64 - 8 * size));
    memcpy(room, &word, sizeof word);
    out->used += size;
}

static uint64_t leading_number(TrCall *call, TrValue value)
{
    if (value.type == TR_FLOAT) {
        union {
            float single;
            uint32_t bits;
        } number = { (float)value.as.real };
        return number.bits;
    }
    if (value.type == TR_BAG)
        return tr_bag_size(call, value);
    return value.type >= TR_BYTEARRAY ? value.length : (uint64_t)value.as.integer;
}

static void put_value(TrCall *call, Writer *out, TrValue value)
{
    bool is_long = value.type == TR_CHARARRAY && value.length > LONGEST_SHORT_CHARARRAY;
    put_number(out, is_long ? LONG_CHARARRAY : type_codes[value.type], 1);
    if (value.type == TR_BIGINTEGER)
        value = tr_biginteger_bytes(call, value);
    put_number(out, leading_number(call, value), is_long ? 4 : number_sizes[value.type]);
    if (value.type == TR_DATETIME) {
        put_number(out, (uint64_t)(value.zone.offset / 60), 2);
    } else if (has_bytes(value.type)) {
        writer_add(out, value.as.text, value.length);
    } else if (value.type == TR_BAG) {
        TrBagReader reader = tr_bag_read(call, value);
        for (const TrValue *tuple; !out->failed && (tuple = tr_bag_next(&reader));)
            put_value(call, out, *tuple);
    } else if (value.type >= TR_MAP) {
        size_t cells = (size_t)value.length * (value.type == TR_MAP ? 2 : 1);
        for (size_t i = 0; i < cells; i++)
            put_value(call, out, value.as.fields[i]);
    }
}

static void write_row(TrCall *call, TrValue row, TrOutput *output)
{
    Writer out = { .output = output };
    writer_add(&out, ROW_MARK, MARK_SIZE);
    put_value(call, &out, row);
    writer_flush(&out);
}

void bin_storage_prepare(TrCall *call, const TrField *schema, TrFolder *folder)
{
    (void)call, (void)schema;
    folder->ignores_schema = true;
}

void bin_storage_write(TrCall *call, const TrBatch *batch, TrOutput *output)
{
    tr_write_rows(call, batch, output, write_row);
}
