#include "format/binstorage/layout.h"
#include "format/formats.h"
#include "format/scan.h"
#include "value/bag.h"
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

/* One walk both measures a row and, given a context, builds it. */
typedef struct RecordWalk {
    Reader in;
    Context *context;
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

static Value read_biginteger(Context *context, const char *bytes, size_t length)
{
    if (length == 0 || length > MOST_BIG_DIGITS)
        return tr_null();
    mp_size_t size = (mp_size_t)(length / sizeof(mp_limb_t) + 1);
    size_t room = (size_t)size * sizeof(mp_limb_t);
    mp_limb_t *limbs = context_alloc(context, room + sizeof(mp_limb_t));
    char *text = context_alloc(context, 3 * room);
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
    return bignum_parse(&context->arena, TR_BIGINTEGER, sign, (size_t)(end - sign),
                        &context->error);
}

static Value read_bytes(RecordWalk *walk, Type type, uint64_t length)
{
    const char *bytes = take(walk, length);
    Context *context = walk->context;
    if (!bytes || !context || type_is_text(type))
        return value_bytes(type, bytes, length);
    Value number = type == TR_BIGINTEGER
                       ? read_biginteger(context, bytes, length)
                       : bignum_parse(&context->arena, type, bytes, length, &context->error);
    return number.type == type ? number : stop(walk, CORRUPT);
}

static Value read_value(RecordWalk *walk, size_t depth);

static Value read_members(RecordWalk *walk, Type type, uint64_t count, size_t depth)
{
    if (depth > DEEPEST_VALUE)
        return stop(walk, TOO_DEEP);
    uint64_t members = type == TR_MAP ? 2 * count : count;
    if (members > reader_left(&walk->in))
        return stop(walk, members > LONGEST_RECORD ? CORRUPT : CUT_OFF);
    Value *cells = walk->context ? context_cells(walk->context, members) : NULL;
    if (walk->context && !cells)
        return stop(walk, CORRUPT);
    for (size_t i = 0; i < members && walk->outcome == WHOLE; i++) {
        if (type == TR_BAG && reader_peek(&walk->in) == (char)pig_type_code(TR_BAG))
            return stop(walk,
                        CORRUPT); /* A bag and its tuples are one level, so this has no bound. */
        Value member = read_value(walk, depth);
        if ((type == TR_BAG && member.type != TR_TUPLE) ||
            (type == TR_MAP && i % 2 == 0 && member.type != TR_CHARARRAY))
            stop(walk, CORRUPT);
        if (cells)
            cells[i] = member;
    }
    if (type == TR_BAG && cells && walk->outcome == WHOLE)
        return bag_wrap(walk->context, cells, members);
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

/* What is corrupt is passed on whole, for `read` to report with the file's name. */
size_t bin_storage_measure(TrCall *call, const char *bytes, size_t length)
{
    (void)call;
    RecordWalk walk = { .in = reader_of(bytes, length) };
    read_row(&walk);
    if (walk.outcome == CUT_OFF)
        return 0;
    return walk.outcome == WHOLE ? (size_t)(walk.in.at - bytes) : length;
}

Value bin_storage_read(TrCall *call, Value record, const TrInput *input)
{
    RecordWalk walk = { .in = reader_of(record.as.text, record.length),
                        .context = call_context(call) };
    Value row = read_row(&walk);
    const char *name = input_decoder(input)->chunk->file->name;
    if (walk.outcome == TOO_DEEP)
        return tr_fail(call, "\"%s\" has a value nested deeper than the limit of %d levels", name,
                       DEEPEST_VALUE);
    if (walk.outcome != WHOLE)
        return tr_fail(call, "\"%s\" is %s", name,
                       walk.outcome == CUT_OFF ? "cut off in the middle of a row"
                                               : "corrupt, or was not written by BinStorage");
    return row;
}

/* ---- Guessing the schema from the first rows ---- */

/* Starts from TR_NULL. Where the values disagree, the type or the inner fields become unknown. */
static void widen(Field *field, Value value, GuardedArena *arena);

static void widen_fields(Field *field, Value tuple, GuardedArena *arena)
{
    if (field->count == 0 && tuple.length > 0) {
        field->fields = GUARDED_ARRAY(arena, Field, tuple.length);
        field->count = tuple.length;
    }
    if (field->count != tuple.length)
        field->fields = NULL;
    for (size_t i = 0; field->fields && i < field->count; i++)
        widen((Field *)&field->fields[i], tuple.as.fields[i], arena);
}

static void widen(Field *field, Value value, GuardedArena *arena)
{
    if (field->type == TR_NULL)
        field->type = value.type;
    if (value.type != TR_NULL && value.type != field->type)
        *field = field_of(TR_BYTEARRAY);
    if (field->type == TR_TUPLE && value.type == TR_TUPLE)
        widen_fields(field, value, arena);
    BagReader reader = bag_read(value);
    for (const Value *tuple; field->type == TR_BAG && (tuple = tr_bag_next(&reader));)
        widen_fields(field, *tuple, arena);
}

static void finish_guess(Field *field)
{
    if (field->type == TR_NULL)
        field->type = TR_BYTEARRAY;
    if (!field->fields)
        field->count = 0;
    for (size_t i = 0; i < field->count; i++)
        finish_guess((Field *)&field->fields[i]);
}

typedef struct Guess {
    Call *call;
    const Batch *batch;
    Field *schema;
    GuardedArena arena;
} Guess;

static bool guess_from_batch(void *argument)
{
    Guess *guess = argument;
    Field *schema = GUARDED_NEW(&guess->arena, Field);
    for (size_t r = 0; r < guess->batch->rows; r++)
        widen(schema, guess->batch->columns[0][r], &guess->arena);
    finish_guess(schema);
    guess->schema = schema;
    return true;
}

static bool take_first_batch(void *self, const Batch *batch)
{
    Guess *guess = self;
    guess->batch = batch;
    guess->arena.plain = &guess->call->own;
    guarded_run(&guess->arena, guess_from_batch, guess, &guess->call->context->error);
    return false;
}

const Field *bin_storage_schema(TrCall *call, const char *path)
{
    static const TrLoader loader = { .flags = TR_PARALLEL | TR_BINARY,
                                     .measure = bin_storage_measure,
                                     .read = bin_storage_read };
    if (!path)
        return NULL;
    Guess guess = { .call = (Call *)call };
    Settings settings = *call_context(call)->workspace->settings;
    settings.batch_rows = BATCH_ROWS;
    Workspace workspace;
    workspace_open(&workspace, &settings);
    Context context;
    context_open(&context, &workspace);
    LoadSpec spec = { .callee = guess.call->callee, .loader = &loader, .paths = { "/", &path, 1 } };
    Scan *scan = scan_open(&spec, &spec.schema, NULL, &settings, &context.error);
    ScanReader *reader = scan && scan_is_repeatable(scan) ? scan_reader_new(scan, &context) : NULL;
    if (reader && scan_claim(reader))
        scan_read(reader, (BatchSink){ take_first_batch, &guess });
    scan_reader_free(reader);
    scan_close(scan);
    if (context_failed(&context))
        call_context(call)->error = context.error;
    context_close(&context);
    workspace_close(&workspace);
    return guess.schema;
}
