/* load.c - BinStorage's rows, and a schema guessed from the first of them. */
#include "layout.h"
#include "plugin.h"

/* ---- Reading ---- */

typedef enum Outcome {
    WHOLE,
    CUT_OFF,
    CORRUPT,
    TOO_DEEP,
} Outcome;

/* One walk both measures a row and, given a call, builds it. */
typedef struct RecordWalk {
    const char *at;
    size_t left;
    TrCall *call;
    Outcome outcome;
} RecordWalk;

static TrValue stop(RecordWalk *walk, Outcome outcome)
{
    if (walk->outcome == WHOLE)
        walk->outcome = outcome;
    return tr_null();
}

static const char *take(RecordWalk *walk, uint64_t size)
{
    if (size > walk->left) {
        stop(walk, CUT_OFF);
        return NULL;
    }
    walk->at += size;
    walk->left -= size;
    return walk->at - size;
}

static uint64_t take_number(RecordWalk *walk, size_t size)
{
    const char *bytes = take(walk, size);
    if (!bytes || size == 0)
        return 0;
    uint64_t word; /* A record may be read a little past its end. */
    memcpy(&word, bytes, sizeof word);
    return __builtin_bswap64(word) >> (64 - 8 * size);
}

/* TR_NULL for an unknown code. */
static TrType type_of_code(uint8_t code)
{
    const uint8_t *found = memchr(type_codes, code, sizeof type_codes);
    return found ? (TrType)(found - type_codes) : TR_NULL;
}

static TrValue read_bytes(RecordWalk *walk, TrType type, uint64_t length)
{
    const char *bytes = take(walk, length);
    TrValue value = { .type = type, .length = (uint32_t)length, .as.text = bytes };
    if (!bytes || !walk->call || type == TR_BYTEARRAY || type == TR_CHARARRAY)
        return value;
    value.type = TR_CHARARRAY;
    TrValue number = type == TR_BIGINTEGER ? tr_biginteger(walk->call, bytes, length)
                                           : tr_cast(walk->call, value, type);
    return number.type == type ? number : stop(walk, CORRUPT);
}

static TrValue make_bag(TrCall *call, const TrValue *tuples, size_t count)
{
    TrBagBuilder *bag = tr_bag_begin(call);
    for (size_t i = 0; i < count; i++)
        tr_bag_add(call, bag, tuples[i].as.fields, tuples[i].length);
    return tr_bag_end(call, bag);
}

static TrValue read_value(RecordWalk *walk, size_t depth);

static TrValue read_members(RecordWalk *walk, TrType type, uint64_t count, size_t depth)
{
    if (depth > DEEPEST_ROW)
        return stop(walk, TOO_DEEP);
    uint64_t members = type == TR_MAP ? 2 * count : count;
    if (members > walk->left)
        return stop(walk, members > TR_LONGEST_RECORD ? CORRUPT : CUT_OFF);
    TrValue *cells = walk->call ? tr_alloc(walk->call, members * sizeof(TrValue)) : NULL;
    if (walk->call && !cells)
        return stop(walk, CORRUPT);
    for (size_t i = 0; i < members && walk->outcome == WHOLE; i++) {
        /* A bag and its tuples are one level, so bags directly in bags would have no bound. */
        if (type == TR_BAG && walk->left > 0 && *walk->at == (char)type_codes[TR_BAG])
            return stop(walk, CORRUPT);
        TrValue member = read_value(walk, depth);
        if ((type == TR_BAG && member.type != TR_TUPLE) ||
            (type == TR_MAP && i % 2 == 0 && member.type != TR_CHARARRAY))
            stop(walk, CORRUPT);
        if (cells)
            cells[i] = member;
    }
    if (type == TR_BAG && cells && walk->outcome == WHOLE)
        return make_bag(walk->call, cells, members);
    return (TrValue){ .type = type, .length = (uint32_t)count, .as.fields = cells };
}

static TrValue read_datetime(RecordWalk *walk, uint64_t milliseconds)
{
    int minutes = (int16_t)take_number(walk, 2);
    if (abs(minutes) > MOST_MINUTES_EAST)
        return stop(walk, CORRUPT);
    TrValue value = tr_number(TR_DATETIME, (int64_t)milliseconds);
    value.zone.offset = 60 * minutes;
    return value;
}

static TrValue read_value(RecordWalk *walk, size_t depth)
{
    uint8_t code = (uint8_t)take_number(walk, 1);
    TrType type = code == LONG_CHARARRAY ? TR_CHARARRAY : type_of_code(code);
    if (type == TR_NULL)
        return code == type_codes[TR_NULL] ? tr_null() : stop(walk, CORRUPT);
    union {
        uint64_t bits;
        float single;
        double real;
    } number = { take_number(walk, code == LONG_CHARARRAY ? 4 : number_sizes[type]) };
    if (has_bytes(type))
        return read_bytes(walk, type, number.bits);
    if (type >= TR_MAP)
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

static TrValue read_row(RecordWalk *walk)
{
    const char *mark = take(walk, MARK_SIZE);
    if (!mark || memcmp(mark, ROW_MARK, MARK_SIZE) != 0)
        return stop(walk, CORRUPT);
    TrValue row = read_value(walk, 0);
    return row.type == TR_TUPLE ? row : stop(walk, CORRUPT);
}

/* What is corrupt is passed on whole, for read_record to report with the file's name. */
size_t bin_storage_measure(TrCall *call, const char *bytes, size_t length)
{
    (void)call;
    RecordWalk walk = { .at = bytes, .left = length };
    read_row(&walk);
    if (walk.outcome == CUT_OFF)
        return 0;
    return walk.outcome == WHOLE ? length - walk.left : length;
}

static TrValue read_record(TrCall *call, TrValue record, const char *name)
{
    RecordWalk walk = { .at = record.as.text, .left = record.length, .call = call };
    TrValue row = read_row(&walk);
    if (walk.outcome == TOO_DEEP)
        return tr_fail(call, "\"%s\" has a value nested deeper than the limit of %d levels", name,
                       DEEPEST_ROW);
    if (walk.outcome != WHOLE)
        return tr_fail(call, "\"%s\" is %s", name,
                       walk.outcome == CUT_OFF ? "cut off in the middle of a row"
                                               : "corrupt, or was not written by BinStorage");
    return row;
}

void bin_storage_read_block(TrCall *call, TrScan *scan, TrBlock *block)
{
    (void)block;
    for (TrValue record; tr_next_record(scan, &record);)
        tr_add_row(scan, read_record(call, record, scan->file->name), tr_null());
}

/* ---- Guessing the schema from the first rows ---- */

/* Starts from TR_NULL. Where the values disagree, the type or the inner fields become unknown. */
static void widen(TrField *field, TrValue value, TrCall *call);

static void widen_fields(TrField *field, TrValue tuple, TrCall *call)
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

static void widen(TrField *field, TrValue value, TrCall *call)
{
    if (field->type == TR_NULL)
        field->type = value.type;
    if (value.type != TR_NULL && value.type != field->type)
        *field = (TrField){ .type = TR_BYTEARRAY };
    if (field->type == TR_TUPLE && value.type == TR_TUPLE)
        widen_fields(field, value, call);
    TrBagReader reader = tr_bag_read(call, value);
    for (const TrValue *tuple; field->type == TR_BAG && (tuple = tr_bag_next(&reader));)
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

static bool guess_from_record(void *self, TrValue record)
{
    Guess *guess = self;
    TrValue row = read_record(guess->call, record, guess->file->name);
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
