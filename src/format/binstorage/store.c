#include "format/binstorage/layout.h"
#include "format/output_buffer.h"
#include "format/sinks.h"
#include "format/type_codes.h"
#include "value/bag.h"
#include "value/number/limbs.h"

static void put_number(Buffer *out, uint64_t number, size_t size)
{
    char *room = buffer_reserve(out, sizeof number);
    if (!room || size == 0)
        return;
    store64(room, __builtin_bswap64(number << (64 - 8 * size)));
    out->length += size;
}

static void put_biginteger(TrCall *call, Buffer *out, Value value)
{
    bool negative = value.as.text[0] == '-';
    size_t count = value.length - negative;
    mp_limb_t *limbs = tr_alloc(call, count / 2 + 4 * sizeof(mp_limb_t));
    if (!limbs)
        return;
    mp_size_t size = limbs_from_digits(limbs, value.as.text + negative, count);
    limbs[size++] = 0;
    if (negative)
        mpn_neg(limbs, limbs, size);
    const signed char *bytes = (const signed char *)limbs;
    size_t length = (size_t)size * sizeof(mp_limb_t);
    while (length > 1 && bytes[length - 1] == (bytes[length - 2] < 0 ? -1 : 0))
        length--;
    put_number(out, length, number_sizes[TR_BIGINTEGER]);
    while (length-- > 0)
        buffer_add_byte(out, bytes[length]);
}

static uint64_t leading_number(Value value)
{
    float single = (float)value.as.real;
    if (value.type == TR_FLOAT)
        return load32(&single);
    if (value.type == TR_BAG)
        return bag_size(value);
    return type_has_pointer(value.type) ? value.length : load64(&value.as);
}

static void put_value(TrCall *call, Buffer *out, Value value)
{
    bool is_long = value.type == TR_CHARARRAY && value.length > LONGEST_SHORT_CHARARRAY;
    put_number(out, is_long ? LONG_CHARARRAY : pig_type_code(value.type), 1);
    if (value.type == TR_BIGINTEGER) {
        put_biginteger(call, out, value);
        return;
    }
    put_number(out, leading_number(value), is_long ? 4 : number_sizes[value.type]);
    if (value.type == TR_DATETIME) {
        put_number(out, (uint64_t)(value.zone.offset / 60), 2);
    } else if (type_has_bytes(value.type)) {
        buffer_add(out, value.as.text, value.length);
    } else if (value.type == TR_BAG) {
        BagReader reader = bag_read(value);
        for (const Value *tuple; !out->failed && (tuple = tr_bag_next(&reader));)
            put_value(call, out, *tuple);
    } else if (type_is_complex(value.type)) {
        for (size_t i = 0; i < value_cell_count(value); i++)
            put_value(call, out, value.as.fields[i]);
    }
}

static void write_row(TrCall *call, Value row, TrOutput *output)
{
    buffer_add(output_buffer(output), ROW_MARK, MARK_SIZE);
    put_value(call, output_buffer(output), row);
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
