#include "encode.h"

#include "common/decimals.h"

enum {
    DAY = 86400000
};

typedef struct Encoder {
    TrCall *call;
    Encoded *out;
    const char *field; /* The innermost, for messages. */
} Encoder;

static bool misfit(const Encoder *encoder, const AvroType *type, TrValue value)
{
    if (value.type == TR_NULL)
        tr_fail(encoder->call, "\"%s\" is null, which its Avro type, %s, does not allow",
                encoder->field, type->name);
    else
        tr_fail(encoder->call,
                "\"%s\" has the value \"%.80s\", which does not fit its Avro type, %s",
                encoder->field, tr_c_string(encoder->call, value), type->name);
    return false;
}

static bool is_text(TrValue value)
{
    return value.type == TR_CHARARRAY || value.type == TR_BYTEARRAY;
}

static size_t find_symbol(const AvroType *type, TrValue text)
{
    size_t i = 0;
    while (i < type->count && (strlen(type->members[i].name) != text.length ||
                               memcmp(type->members[i].name, text.as.text, text.length) != 0))
        i++;
    return i;
}

/* 2 if the type is the value's own, 1 if it can hold the value, and otherwise 0. */
static int fit(const AvroType *type, TrValue value)
{
    TrType own = value.type;
    bool is_whole = own == TR_INT || own == TR_LONG;
    if (type->logical == LOGICAL_DECIMAL && !is_text(value))
        return own == TR_BIGDECIMAL || own == TR_BIGINTEGER ? 2 : own >= TR_INT && own <= TR_DOUBLE;
    switch (type->kind) {
    case AVRO_NULL:
        return 2 * (own == TR_NULL);
    case AVRO_BOOLEAN:
        return 2 * (own == TR_BOOLEAN);
    case AVRO_INT:
        if (own == TR_DATETIME)
            return type->logical == LOGICAL_DATE;
        return (is_whole && value.as.integer == (int32_t)value.as.integer) + (own == TR_INT);
    case AVRO_LONG:
        return (is_whole || own == TR_DATETIME) + (own == TR_LONG);
    case AVRO_FLOAT:
        return own == TR_FLOAT ? 2 : is_whole || own == TR_DOUBLE;
    case AVRO_DOUBLE:
        return own == TR_DOUBLE ? 2 : is_whole || own == TR_FLOAT;
    case AVRO_BYTES:
        return is_text(value) + (own == TR_BYTEARRAY);
    case AVRO_STRING:
        return is_text(value) + (own == TR_CHARARRAY);
    case AVRO_FIXED:
        return is_text(value) && value.length == type->size;
    case AVRO_ENUM:
        return is_text(value) && find_symbol(type, value) < type->count;
    case AVRO_RECORD:
        return 2 * (own == TR_TUPLE && value.length == type->count);
    case AVRO_ARRAY:
        return 2 * (own == TR_BAG);
    default:
        return 2 * (own == TR_MAP && type->kind == AVRO_MAP);
    }
}

/* An untyped value may be text for a number, or anything at all for bytes. */
static TrValue convert(TrCall *call, const AvroType *type, TrValue value)
{
    static const TrType numbers[] = { TR_NULL, TR_BOOLEAN, TR_LONG, TR_LONG, TR_FLOAT, TR_DOUBLE };
    if (value.type == TR_BYTEARRAY && type->kind > AVRO_NULL && type->kind <= AVRO_DOUBLE)
        return tr_cast(call, value, numbers[type->kind]);
    if ((type->kind == AVRO_BYTES || type->kind == AVRO_STRING) && type->logical == LOGICAL_NONE)
        return tr_cast(call, value, TR_CHARARRAY);
    return tr_null();
}

static bool encode(Encoder *encoder, AvroType *type, TrValue value);

static bool encode_union(Encoder *encoder, AvroType *type, TrValue value)
{
    size_t best = type->count;
    int best_fit = 0;
    for (size_t i = 0; i < type->count && best_fit < 2; i++) {
        int branch_fit = fit(type->members[i].type, value);
        best = branch_fit > best_fit ? i : best;
        best_fit = branch_fit > best_fit ? branch_fit : best_fit;
    }
    for (size_t i = 0; !best_fit && i < type->count; i++)
        best = type->members[i].type == avro_without_null(type) ? i : best;
    if (best == type->count)
        return misfit(encoder, type, value);
    put_long(encoder->out, (int64_t)best);
    return encode(encoder, type->members[best].type, value);
}

static bool encode_fields(Encoder *encoder, const AvroType *type, TrValue tuple)
{
    const char *outer = encoder->field;
    for (size_t i = 0; i < type->count; i++) {
        encoder->field = type->members[i].name;
        if (!encode(encoder, type->members[i].type, tr_field(tuple, i)))
            return false;
    }
    encoder->field = outer;
    return true;
}

/* A row or a bag's tuple is a record, or else has one field that stands for it. */
static bool encode_tuple(Encoder *encoder, AvroType *type, TrValue tuple)
{
    const AvroType *record = avro_without_null(type);
    bool is_wrapped = tuple.length == 1;
    if (is_wrapped && record->kind == AVRO_RECORD) {
        TrType inside = tuple.as.fields[0].type;
        is_wrapped = record->count == 1
                         ? inside == TR_TUPLE &&
                               avro_without_null(record->members[0].type)->kind < AVRO_RECORD &&
                               avro_without_null(record->members[0].type)->kind != AVRO_BYTES
                         : inside == TR_TUPLE || inside == TR_NULL;
    }
    return encode(encoder, type, is_wrapped ? tuple.as.fields[0] : tuple);
}

static bool encode_items(Encoder *encoder, const AvroType *type, TrValue value)
{
    uint64_t count = value.type == TR_MAP ? value.length : tr_bag_size(encoder->call, value);
    if (count > 0)
        put_long(encoder->out, (int64_t)count);
    for (size_t i = 0; value.type == TR_MAP && i < count; i++) {
        const TrValue *pair = &value.as.fields[2 * i];
        put_bytes(encoder->out, pair->as.text, pair->length);
        if (!encode(encoder, type->item, pair[1]))
            return false;
    }
    TrBagReader reader = tr_bag_read(encoder->call, value.type == TR_BAG ? value : tr_null());
    for (const TrValue *tuple; (tuple = tr_bag_next(&reader));) {
        if (!encode_tuple(encoder, type->item, *tuple))
            return false;
    }
    put_long(encoder->out, 0);
    return true;
}

static bool encode_decimal(const Encoder *encoder, const AvroType *type, TrValue value)
{
    TrValue number = tr_cast(encoder->call, value, TR_BIGDECIMAL);
    if (number.type == TR_NULL)
        return misfit(encoder, type, value);
    TrValue bytes =
        decimal_to_bytes(encoder->call, number, type->precision, type->scale, encoder->field);
    if (bytes.type == TR_NULL)
        return false;
    if (type->kind == AVRO_BYTES)
        put_long(encoder->out, bytes.length);
    else if (bytes.length > type->size)
        return misfit(encoder, type, value);
    for (uint64_t i = bytes.length; i < type->size; i++)
        put_fixed(encoder->out, bytes.as.text[0] & 0x80 ? "\xFF" : "", 1);
    put_fixed(encoder->out, bytes.as.text, bytes.length);
    return true;
}

static bool encode_whole(const Encoder *encoder, const AvroType *type, TrValue value)
{
    int64_t number = value.as.integer;
    if (value.type == TR_DATETIME && type->logical == LOGICAL_DATE) {
        number += (int64_t)value.zone.offset * 1000;
        number = number / DAY - (number % DAY < 0);
    } else if (value.type == TR_DATETIME && type->logical == LOGICAL_TIMESTAMP &&
               __builtin_mul_overflow(number, type->per_millisecond, &number)) {
        return misfit(encoder, type, value);
    }
    put_long(encoder->out, number);
    return true;
}

static bool encode(Encoder *encoder, AvroType *type, TrValue value)
{
    if (type->kind == AVRO_UNION)
        return encode_union(encoder, type, value);
    /* A tuple may be shorter than its schema says, and its missing fields are null. */
    if (type->kind == AVRO_RECORD && value.type == TR_TUPLE && value.length <= type->count)
        return encode_fields(encoder, type, value);
    if (!fit(type, value)) {
        TrValue converted = convert(encoder->call, type, value);
        if (converted.type == TR_NULL || !fit(type, converted))
            return misfit(encoder, type, value);
        value = converted;
    }
    if (type->logical == LOGICAL_DECIMAL)
        return encode_decimal(encoder, type, value);
    Encoded *out = encoder->out;
    switch (type->kind) {
    case AVRO_NULL:
        return true;
    case AVRO_BOOLEAN:
        put_fixed(out, value.as.integer ? "\1" : "", 1);
        return true;
    case AVRO_INT:
    case AVRO_LONG:
        return encode_whole(encoder, type, value);
    case AVRO_FLOAT:
    case AVRO_DOUBLE:
        put_real(out, value.type <= TR_LONG ? (double)value.as.integer : value.as.real,
                 type->kind == AVRO_FLOAT);
        return true;
    case AVRO_BYTES:
    case AVRO_STRING:
        put_bytes(out, value.as.text, value.length);
        return true;
    case AVRO_FIXED:
        put_fixed(out, value.as.text, value.length);
        return true;
    case AVRO_ENUM:
        put_long(out, (int64_t)find_symbol(type, value));
        return true;
    default:
        return encode_items(encoder, type, value);
    }
}

bool avro_encode_row(TrCall *call, Encoded *out, AvroType *type, TrValue row)
{
    return encode_tuple(&(Encoder){ call, out, "the row" }, type, row);
}
