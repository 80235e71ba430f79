/* decode.c - runs a plan's steps over the bytes of a block. */
#include "common/decimals.h"
#include "steps.h"

enum {
    MOST_EMPTY_VALUES = 1 << 22, /* In one block. */
    DAY = 86400000,
};

#define MISMATCH "has a value that does not fit the schema that was given"

static TrValue stop(Decoder *decoder, const char *fault)
{
    cursor_fail(&decoder->in, fault);
    return tr_null();
}

static bool enter(Decoder *decoder)
{
    if (decoder->depth == DEEPEST_AVRO)
        stop(decoder, "has a value nested deeper than the limit of 200 levels");
    decoder->depth += !decoder->in.fault;
    return !decoder->in.fault;
}

bool avro_check_count(Decoder *decoder, const AvroType *type, uint64_t count)
{
    Cursor *in = &decoder->in;
    if (!type || !type->empty_values)
        return count <= (uint64_t)(in->end - in->at) || cursor_fail(in, AVRO_DAMAGED);
    if (count > (MOST_EMPTY_VALUES - decoder->empty_values) / type->empty_values)
        return cursor_fail(in, "has a block past the limit of 4,194,304 values that take no bytes");
    decoder->empty_values += count * type->empty_values;
    return true;
}

/* How many items come next in an array, or with no `item` in a map. If the writer gave their size
 * and they are not wanted, they are passed over. */
static uint64_t take_count(Decoder *decoder, const AvroType *item, bool wanted)
{
    int64_t count;
    while ((count = take_long(&decoder->in)) < 0 && !wanted)
        take_bytes(&decoder->in);
    if (count < 0)
        take_long(&decoder->in);
    uint64_t items = count < 0 ? -(uint64_t)count : (uint64_t)count;
    return avro_check_count(decoder, item, items) ? items : 0;
}

HOT_INLINE bool take_choice(Cursor *in, const AvroType *type, size_t *choice)
{
    *choice = (size_t)take_long(in);
    return (*choice < type->count && !in->fault) || cursor_fail(in, AVRO_DAMAGED);
}

/* ---- Skipping ---- */

static void skip_nested(Decoder *decoder, const AvroType *type);

HOT_INLINE void skip(Decoder *decoder, const AvroType *type)
{
    Cursor *in = &decoder->in;
    size_t choice;
    if (type->kind == AVRO_UNION) {
        if (!take_choice(in, type, &choice))
            return;
        type = type->members[choice].type;
    }
    AvroKind kind = type->kind;
    if (kind == AVRO_STRING || kind == AVRO_BYTES)
        take_bytes(in);
    else if (kind == AVRO_INT || kind == AVRO_LONG || kind == AVRO_ENUM || kind == AVRO_BOOLEAN)
        take_long(in);
    else if (kind == AVRO_DOUBLE || kind == AVRO_FLOAT || kind == AVRO_FIXED)
        take_fixed(in, kind == AVRO_FIXED ? type->size : kind == AVRO_FLOAT ? 4 : 8);
    else if (!type->empty_values)
        skip_nested(decoder, type);
}

static void skip_nested(Decoder *decoder, const AvroType *type)
{
    if (!enter(decoder))
        return;
    for (size_t i = 0; i < type->count; i++)
        skip(decoder, type->members[i].type);
    const AvroType *item = type->kind == AVRO_ARRAY ? type->item : NULL;
    for (uint64_t count; type->item && (count = take_count(decoder, item, false));) {
        for (; count > 0 && !decoder->in.fault; count--) {
            if (!item)
                take_bytes(&decoder->in);
            skip(decoder, type->item);
        }
    }
    decoder->depth--;
}

/* ---- Logical types ---- */

static TrValue to_uuid(TrCall *call, TrValue bytes)
{
    char text[36];
    size_t length = 0;
    for (size_t i = 0; i < bytes.length; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            text[length++] = '-';
        text[length++] = "0123456789abcdef"[(uint8_t)bytes.as.text[i] >> 4];
        text[length++] = "0123456789abcdef"[bytes.as.text[i] & 15];
    }
    return tr_text(call, text, length);
}

static TrValue to_decimal(Decoder *decoder, const AvroType *type, TrValue bytes)
{
    int64_t scale = type->scale;
    if (type->logical == LOGICAL_BIG_DECIMAL) {
        Cursor parts = { bytes.as.text, bytes.as.text + bytes.length, NULL };
        bytes = take_bytes(&parts);
        scale = take_long(&parts);
        if (parts.fault || scale != (int32_t)scale)
            return stop(decoder, AVRO_DAMAGED);
    }
    TrValue number = decimal_from_bytes(decoder->call, bytes.as.text, bytes.length, (int32_t)scale);
    return number.type == TR_NULL ? stop(decoder, "has a decimal that is damaged") : number;
}

static TrValue to_logical(Decoder *decoder, const AvroType *type, TrValue stored)
{
    if (decoder->in.fault)
        return tr_null();
    if (type->logical == LOGICAL_UUID)
        return to_uuid(decoder->call, stored);
    if (stored.type == TR_BYTEARRAY)
        return to_decimal(decoder, type, stored);
    int64_t number = stored.as.integer, unit = type->per_millisecond;
    if (type->logical == LOGICAL_DATE)
        return tr_number(TR_DATETIME, number * DAY);
    number = number / unit - (number % unit < 0);
    if (type->logical == LOGICAL_TIMESTAMP)
        return tr_number(TR_DATETIME, number);
    if (number < 0 || number > DAY)
        return stop(decoder, "has a time of day that lies outside the day");
    int time = (int)number;
    return tr_printf(decoder->call, "%02d:%02d:%02d.%03d", time / 3600000, time / 60000 % 60,
                     time / 1000 % 60, time % 1000);
}

/* ---- Values ---- */

static TrValue decode_other(Decoder *decoder, const Step *step);

static inline TrValue take_real(Cursor *in, const Step *step, size_t size)
{
    TrValue bytes = take_fixed(in, size);
    union {
        uint64_t bits;
        uint32_t half;
        double real;
        float single;
    } number = { 0 };
    if (bytes.length == size)
        memcpy(&number, bytes.as.text, size);
    if (size == 4)
        number.half = le32toh(number.half);
    else
        number.bits = le64toh(number.bits);
    return (TrValue){ .type = step->type, .as.real = size == 4 ? number.single : number.real };
}

/* The common steps, which are inlined in the loop over a record's fields. */
HOT_INLINE TrValue decode(Decoder *decoder, const Step *step)
{
    Cursor *in = &decoder->in;
    size_t choice;
    if (step->action == STEP_UNION) {
        if (!take_choice(in, step->written, &choice))
            return tr_null();
        step = step->members[choice];
    }
    TrValue value;
    switch (step->action) {
    case STEP_NULL:
        return tr_null();
    case STEP_INT:
        value = tr_number(step->type, take_long(in));
        return value.as.integer == (int32_t)value.as.integer ? value : stop(decoder, AVRO_DAMAGED);
    case STEP_LONG:
        return tr_long(take_long(in));
    case STEP_DOUBLE:
        return take_real(in, step, 8);
    case STEP_TEXT:
        value = take_bytes(in);
        value.type = step->type;
        return value;
    default:
        return decode_other(decoder, step);
    }
}

static void decode_fields(Decoder *decoder, const Step *step, TrValue *cells)
{
    for (size_t i = 0, count = step->written->count; i < count; i++) {
        const Step *member = step->members[i];
        if (member->action == STEP_SKIP)
            skip(decoder, member->written);
        else
            cells[step->slots[i]] = decode(decoder, member);
    }
    for (const DefaultField *field = step->defaults; field; field = field->next) {
        const char *bytes = field->encoded.length ? field->encoded.as.text : "";
        Decoder other = {
            { bytes, bytes + field->encoded.length, NULL }, decoder->call, decoder->depth, 0
        };
        cells[field->slot] = decode(&other, field->step);
        if (other.in.fault)
            stop(decoder, other.in.fault);
    }
}

/* The width of the tuples that a step gives, beside nulls. */
static size_t tuple_width(const Step *step)
{
    size_t width = step->width;
    for (size_t i = 0; step->action == STEP_UNION && i < step->written->count; i++)
        width = step->members[i]->width > width ? step->members[i]->width : width;
    return width;
}

void avro_decode_row(Decoder *decoder, const Step *step, TrValue *cells)
{
    size_t choice;
    if (step->action == STEP_UNION) {
        memset(cells, 0, tuple_width(step) * sizeof *cells);
        if (!take_choice(&decoder->in, step->written, &choice))
            return;
        step = step->members[choice];
    }
    if (step->action == STEP_TUPLE)
        decode_fields(decoder, step, cells);
    else if (step->action == STEP_MISMATCH)
        stop(decoder, MISMATCH);
    else if (step->action == STEP_WRAP && step->inner->action == STEP_SKIP)
        skip(decoder, step->written);
    else if (step->action == STEP_WRAP)
        cells[step->slot] = decode(decoder, step->inner);
}

static TrValue *new_cells(Decoder *decoder, size_t count)
{
    TrValue *cells = alloc_zeroed(decoder->call, count, sizeof *cells);
    if (!cells)
        stop(decoder, "does not fit in memory");
    return cells;
}

static TrValue decode_tuple(Decoder *decoder, const Step *step)
{
    TrValue *cells = new_cells(decoder, step->width);
    if (!cells)
        return tr_null();
    avro_decode_row(decoder, step, cells);
    return (TrValue){ .type = TR_TUPLE, .length = (uint32_t)step->width, .as.fields = cells };
}

static TrValue decode_bag(Decoder *decoder, const Step *item)
{
    size_t width = tuple_width(item);
    TrValue *cells = new_cells(decoder, width);
    TrBagBuilder *bag = tr_bag_begin(decoder->call);
    for (uint64_t count; cells && (count = take_count(decoder, item->written, true));) {
        for (; count > 0 && !decoder->in.fault; count--) {
            avro_decode_row(decoder, item, cells);
            tr_bag_add(decoder->call, bag, cells, width);
            tr_bag_tidy(decoder->call, bag, NULL, 0);
        }
    }
    return tr_bag_end(decoder->call, bag);
}

static size_t hash_key(TrValue key)
{
    uint64_t hash = 14695981039346656037U;
    for (size_t i = 0; i < key.length; i++)
        hash = (hash ^ (uint8_t)key.as.text[i]) * 1099511628211U;
    return hash ^ hash >> 32;
}

/* Keeps the last value of each key, and returns the number of pairs. */
static size_t drop_repeats(Decoder *decoder, TrValue *pairs, size_t count)
{
    size_t size = 4, kept = 0;
    while (size < 2 * count)
        size *= 2;
    TrValue **table = count > 1 ? alloc_zeroed(decoder->call, size, sizeof(TrValue *)) : NULL;
    for (size_t i = 0; table && i < count; i++) {
        TrValue key = pairs[2 * i];
        size_t at = hash_key(key) & (size - 1);
        while (table[at] && (table[at]->length != key.length ||
                             memcmp(table[at]->as.text, key.as.text, key.length) != 0))
            at = (at + 1) & (size - 1);
        if (!table[at])
            table[at] = &pairs[2 * kept++];
        table[at][0] = key;
        table[at][1] = pairs[2 * i + 1];
    }
    return table ? kept : count;
}

static TrValue decode_map(Decoder *decoder, const Step *item)
{
    TrValue *pairs = new_cells(decoder, 0);
    size_t used = 0, capacity = 0;
    for (uint64_t count; pairs && (count = take_count(decoder, NULL, true));) {
        for (; count > 0 && !decoder->in.fault; count--, used++) {
            if (used == capacity) {
                capacity = 2 * capacity + (count < 64 ? count : 64);
                TrValue *more = new_cells(decoder, 2 * capacity);
                if (!more)
                    return tr_null();
                pairs = memcpy(more, pairs, 2 * used * sizeof *pairs);
            }
            pairs[2 * used] = take_bytes(&decoder->in);
            pairs[2 * used].type = TR_CHARARRAY;
            pairs[2 * used + 1] = decode(decoder, item);
        }
    }
    used = drop_repeats(decoder, pairs, used);
    return (TrValue){ .type = TR_MAP, .length = (uint32_t)used, .as.fields = pairs };
}

static TrValue decode_nested(Decoder *decoder, const Step *step)
{
    if (!enter(decoder))
        return tr_null();
    TrValue value = step->action == STEP_BAG   ? decode_bag(decoder, step->inner)
                    : step->action == STEP_MAP ? decode_map(decoder, step->inner)
                                               : decode_tuple(decoder, step);
    decoder->depth--;
    return value;
}

static TrValue decode_other(Decoder *decoder, const Step *step)
{
    Cursor *in = &decoder->in;
    TrValue value;
    size_t choice;
    switch (step->action) {
    case STEP_BOOLEAN:
        value = take_fixed(in, 1);
        return value.length && (uint8_t)*value.as.text < 2 ? tr_boolean(*value.as.text)
                                                           : stop(decoder, AVRO_DAMAGED);
    case STEP_FLOAT:
        return take_real(in, step, 4);
    case STEP_FIXED:
        return take_fixed(in, step->written->size);
    case STEP_ENUM:
        value = take_choice(in, step->written, &choice) ? step->symbols[choice] : tr_null();
        return value.type == TR_NULL ? stop(decoder, MISMATCH) : value;
    case STEP_LOGICAL:
        return to_logical(decoder, step->written, decode(decoder, step->inner));
    case STEP_WIDEN:
        value = decode(decoder, step->inner);
        return step->type == TR_FLOAT ? tr_float((float)value.as.integer)
                                      : tr_double((double)value.as.integer);
    case STEP_MISMATCH:
        return stop(decoder, MISMATCH);
    default:
        return decode_nested(decoder, step);
    }
}
