/* load.c - BinStorage's rows, and a schema guessed from the first of them. */
#include "format/binstorage/layout.h"
#include "format/sources.h"
#include "format/type_codes.h"
#include "value/number/bignum.h"
#include "value/number/limbs.h"
#include "value/reader.h"

/* ---- Reading ---- */

typedef enum Outcome {
    WHOLE,
    CUT_OFF,
    CORRUPT,
    TOO_DEEP,
} Outcome;

/* One walk both measures a row and, given a call, builds it. */
typedef struct RecordWalk {
    Reader in;
    TrCall *call;
    Outcome outcome;
} RecordWalk;

static Value stop(RecordWalk *walk, Outcome outcome)
{
    if (walk->outcome == WHOLE)
        walk->outcome = outcome;
    return tr_null();
}

static const char *take(RecordWalk *walk, uint64_t size)
{
    if (size > reader_left(&walk->in)) {
        stop(walk, CUT_OFF);
        return NULL;
    }
    walk->in.at += size;
    return walk->in.at - size;
}

static uint64_t take_number(RecordWalk *walk, size_t size)
{
    const char *bytes = take(walk, size);
    return bytes && size ? __builtin_bswap64(load64(bytes)) >> (64 - 8 * size) : 0;
}

static Value biginteger_text(TrCall *call, const char *bytes, size_t length)
{
    if (length == 0 || length > MOST_BIG_DIGITS)
        return tr_null();
    mp_size_t size = (mp_size_t)(length / sizeof(mp_limb_t) + 1);
    size_t room = (size_t)size * sizeof(mp_limb_t);
    mp_limb_t *limbs = tr_alloc(call, room + sizeof(mp_limb_t));
    char *text = tr_alloc(call, 3 * room);
    if (!limbs || !text)
        return tr_null();
    bool negative = bytes[0] & 0x80;
    memset(limbs, negative ? 0xFF : 0, room);
    for (size_t i = 0; i < length; i++)
        ((char *)limbs)[i] = bytes[length - 1 - i];
    if (negative)
        mpn_neg(limbs, limbs, size);
    char *end = text + 3 * room;
    char *sign = limbs_to_digits(end, limbs, size) - 1;
    *sign = negative ? '-' : '+';
    return value_text(sign, (size_t)(end - sign));
}

static Value read_bytes(RecordWalk *walk, Type type, uint64_t length)
{
    const char *bytes = take(walk, length);
    if (!bytes || !walk->call || type_is_text(type))
        return value_bytes(type, bytes, length);
    Value text = type == TR_BIGINTEGER ? biginteger_text(walk->call, bytes, length)
                                       : value_text(bytes, length);
    Value number = tr_cast(walk->call, text, type);
    return number.type == type ? number : stop(walk, CORRUPT);
}

static Value make_bag(TrCall *call, const Value *tuples, size_t count)
{
    TrBagBuilder *bag = tr_bag_begin(call);
    for (size_t i = 0; i < count; i++)
        tr_bag_add(call, bag, tuples[i].as.fields, tuples[i].length);
    return tr_bag_end(call, bag);
}

static Value read_value(RecordWalk *walk, size_t depth);

static Value read_members(RecordWalk *walk, Type type, uint64_t count, size_t depth)
{
    if (depth > DEEPEST_VALUE)
        return stop(walk, TOO_DEEP);
    uint64_t members = type == TR_MAP ? 2 * count : count;
    if (members > reader_left(&walk->in))
        return stop(walk, members > TR_LONGEST_RECORD ? CORRUPT : CUT_OFF);
    Value *cells = walk->call ? tr_alloc(walk->call, members * sizeof(Value)) : NULL;
    if (walk->call && !cells)
        return stop(walk, CORRUPT);
    for (size_t i = 0; i < members && walk->outcome == WHOLE; i++) {
        /* A bag and its tuples are one level, so bags directly in bags would have no bound. */
        if (type == TR_BAG && reader_peek(&walk->in) == (char)pig_type_code(TR_BAG))
            return stop(walk, CORRUPT);
        Value member = read_value(walk, depth);
        if ((type == TR_BAG && member.type != TR_TUPLE) ||
            (type == TR_MAP && i % 2 == 0 && member.type != TR_CHARARRAY))
            stop(walk, CORRUPT);
        if (cells)
            cells[i] = member;
    }
    if (type == TR_BAG && cells && walk->outcome == WHOLE)
        return make_bag(walk->call, cells, members);
    return (Value){ .type = type, .length = (uint32_t)count, .as.fields = cells };
}

static Value read_datetime(RecordWalk *walk, uint64_t milliseconds)
{
    int minutes = (int16_t)take_number(walk, 2);
    if (abs(minutes) > MOST_MINUTES_EAST)
        return stop(walk, CORRUPT);
    Value value = tr_number(TR_DATETIME, (int64_t)milliseconds);
    value.zone.offset = 60 * minutes;
    return value;
}

static Value read_value(RecordWalk *walk, size_t depth)
{
    int64_t code = (int64_t)take_number(walk, 1);
    Type type = code == LONG_CHARARRAY ? TR_CHARARRAY : pig_code_type(code);
    if (type == TR_NULL)
        return code == pig_type_code(TR_NULL) ? tr_null() : stop(walk, CORRUPT);
    union {
        uint64_t bits;
        float single;
        double real;
    } number = { take_number(walk, code == LONG_CHARARRAY ? 4 : number_sizes[type]) };
    if (type_has_bytes(type))
        return read_bytes(walk, type, number.bits);
    if (type_is_complex(type))
        return read_members(walk, type, number.bits, depth + (type != TR_BAG));
    switch (type) {
    case TR_BOOLEAN:
        return tr_boolean(number.bits);
    case TR_INT:
        return tr_int((int32_t)number.bits);
    case TR_FLOAT:
        return tr_float(number.single);
    case TR_DOUBLE:
        return tr_double(number.real);
    case TR_DATETIME:
        return read_datetime(walk, number.bits);
    default:
        return tr_long((int64_t)number.bits);
    }
}

static Value read_row(RecordWalk *walk)
{
    const char *mark = take(walk, MARK_SIZE);
    if (!mark || memcmp(mark, ROW_MARK, MARK_SIZE) != 0)
        return stop(walk, CORRUPT);
    Value row = read_value(walk, 0);
    return row.type == TR_TUPLE ? row : stop(walk, CORRUPT);
}

/* What is corrupt is passed on whole, for read_record to report with the file's name. */
size_t bin_storage_measure(TrCall *call, const char *bytes, size_t length)
{
    (void)call;
    RecordWalk walk = { .in = reader_of(bytes, length) };
    read_row(&walk);
    if (walk.outcome == CUT_OFF)
        return 0;
    return walk.outcome == WHOLE ? (size_t)(walk.in.at - bytes) : length;
}

static Value read_record(TrCall *call, Value record, const char *name)
{
    RecordWalk walk = { .in = reader_of(record.as.text, record.length), .call = call };
    Value row = read_row(&walk);
    if (walk.outcome == TOO_DEEP)
        return tr_fail(call, "\"%s\" has a value nested deeper than the limit of %d levels", name,
                       DEEPEST_VALUE);
    if (walk.outcome != WHOLE)
        return tr_fail(call, "\"%s\" is %s", name,
                       walk.outcome == CUT_OFF ? "cut off in the middle of a row"
                                               : "corrupt, or was not written by BinStorage");
    return row;
}

void bin_storage_read_block(TrCall *call, TrScan *scan, TrBlock *block)
{
    (void)block;
    for (Value record; tr_next_record(scan, &record);)
        tr_add_row(scan, read_record(call, record, scan->file->name), tr_null());
}

/* ---- Guessing the schema from the first rows ---- */

/* Starts from TR_NULL. Where the values disagree, the type or the inner fields become unknown. */
static void widen(TrField *field, Value value, TrCall *call);

static void widen_fields(TrField *field, Value tuple, TrCall *call)
{
    if (field->count == 0 && tuple.length > 0) {
        TrField *fields = tr_alloc(call, tuple.length * sizeof *fields);
        field->fields = fields ? memset(fields, 0, tuple.length * sizeof *fields) : NULL;
        field->count = tuple.length;
    }
    if (field->count != tuple.length)
        field->fields = NULL;
    for (size_t i = 0; field->fields && i < field->count; i++)
        widen((TrField *)&field->fields[i], tuple.as.fields[i], call);
}

static void widen(TrField *field, Value value, TrCall *call)
{
    if (field->type == TR_NULL)
        field->type = value.type;
    if (value.type != TR_NULL && value.type != field->type)
        *field = (TrField){ .type = TR_BYTEARRAY };
    if (field->type == TR_TUPLE && value.type == TR_TUPLE)
        widen_fields(field, value, call);
    TrBagReader reader = tr_bag_read(call, value);
    for (const Value *tuple; field->type == TR_BAG && (tuple = tr_bag_next(&reader));)
        widen_fields(field, *tuple, call);
}

static void finish_guess(TrField *field)
{
    if (field->type == TR_NULL)
        field->type = TR_BYTEARRAY;
    if (!field->fields)
        field->count = 0;
    for (size_t i = 0; i < field->count; i++)
        finish_guess((TrField *)&field->fields[i]);
}

enum {
    GUESSED_ROWS = 1024,
    GUESSED_BYTES = 256 << 10,
};

typedef struct Guess {
    TrCall *call;
    const TrInputFile *file;
    TrField *schema;
    size_t rows;
    size_t bytes;
} Guess;

static bool guess_from_record(void *self, Value record)
{
    Guess *guess = self;
    Value row = read_record(guess->call, record, guess->file->name);
    widen(guess->schema, row, guess->call);
    guess->bytes += record.length;
    return ++guess->rows < GUESSED_ROWS && guess->bytes < GUESSED_BYTES && row.type == TR_TUPLE;
}

const TrField *bin_storage_schema(TrCall *call, TrListing *listing)
{
    Guess guess = { call, .schema = tr_alloc(call, sizeof(TrField)) };
    if (!guess.schema)
        return NULL;
    *guess.schema = (TrField){ .type = TR_NULL };
    for (size_t i = 0; guess.rows == 0 && (guess.file = tr_file_at(listing, i)); i++)
        tr_visit_records(call, guess.file, guess_from_record, &guess);
    finish_guess(guess.schema);
    return guess.schema;
}
