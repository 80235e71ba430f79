/* cast.c - value_cast converts any value to any type, and is the definition of a cast. column_cast
 * gives the same results faster: it has a loop for each common type that converts plain numbers and
 * text in line, and leaves every other value to value_cast. */
#include "value/cast.h"

#include "base/interrupt.h"
#include "value/bag.h"
#include "value/nested.h"
#include "value/number/bignum.h"
#include "value/number/number.h"
#include "value/number/number_quick.h"
#include "value/number/overflow.h"
#include "value/print.h"
#include "value/reader.h"
#include "value/time/datetime.h"

#include <math.h>

/* ---- What a script may ask for ---- */

static bool is_scalar(Type type)
{
    return type_is_number(type) || type == TR_BOOLEAN || type == TR_CHARARRAY;
}

static bool is_convertible(const Field *from, const Field *to)
{
    if (from->type == TR_BYTEARRAY || from->type == TR_NULL || to->type == TR_BYTEARRAY)
        return true;
    if (from->type != to->type)
        return is_scalar(from->type) && is_scalar(to->type);
    if (!type_is_complex(to->type) || !from->fields || !to->fields)
        return true;
    if (to->count > from->count)
        return false;
    for (size_t i = 0; i < to->count; i++) {
        if (!is_convertible(&from->fields[i], &to->fields[i]))
            return false;
    }
    return true;
}

bool cast_is_allowed(const Field *from, const Field *to)
{
    if (to->type == TR_BYTEARRAY)
        return from->type == TR_BYTEARRAY || from->type == TR_NULL;
    return is_convertible(from, to);
}

/* ---- Simple values. Each of these gives null for what it cannot convert. ---- */

static Value text_to_whole(Value text, Type type)
{
    Reader in = reader_trimmed(text.as.text, text.length);
    if (type == TR_LONG && text.type == TR_BYTEARRAY && !reader_done(&in) &&
        ascii_lower(in.end[-1]) == 'l')
        in.end--;
    int64_t whole;
    if (!number_parse_long(in.at, reader_left(&in), &whole)) {
        double real;
        if (!number_parse_double(in.at, reader_left(&in), &real) || !(fabs(real) < 0x1p63))
            return tr_null();
        whole = (int64_t)real;
    }
    return whole_fits(type, whole) ? tr_number(type, whole) : tr_null();
}

static Value text_to_real(Value text, Type type)
{
    double wide;
    float narrow;
    if (type == TR_FLOAT)
        return number_parse_float(text.as.text, text.length, &narrow) ? tr_float(narrow)
                                                                      : tr_null();
    return number_parse_double(text.as.text, text.length, &wide) ? tr_double(wide) : tr_null();
}

static Value from_text(Context *context, Value text, Type type)
{
    Reader in = reader_of(text.as.text, text.length);
    switch (type) {
    case TR_BOOLEAN:
        if (reader_spells(in, "true"))
            return tr_boolean(true);
        return reader_spells(in, "false") ? tr_boolean(false) : tr_null();
    case TR_INT:
    case TR_LONG:
        return text_to_whole(text, type);
    case TR_FLOAT:
    case TR_DOUBLE:
        return text_to_real(text, type);
    case TR_DATETIME:
        return datetime_parse(context, text.as.text, text.length);
    default:
        in = reader_trimmed(text.as.text, text.length);
        return bignum_parse(&context->arena, type, in.at, reader_left(&in), &context->error);
    }
}

static inline Value from_whole(Context *context, int64_t whole, Type type)
{
    switch (type) {
    case TR_BOOLEAN:
        return tr_boolean(whole != 0);
    case TR_INT:
        return tr_int((int32_t)whole);
    case TR_LONG:
        return tr_long(whole);
    case TR_FLOAT:
        return tr_float((float)whole);
    case TR_DOUBLE:
        return tr_double((double)whole);
    case TR_DATETIME:
        return datetime_in_default_zone(context, whole);
    default:
        return bignum_from_long(context, type, whole);
    }
}

static inline Value from_real(Context *context, double real, Type type)
{
    switch (type) {
    case TR_BOOLEAN:
        return tr_boolean(real != 0);
    case TR_INT:
        return tr_int(number_to_int(real));
    case TR_FLOAT:
        return tr_float((float)real);
    case TR_DOUBLE:
        return tr_double(real);
    case TR_BIGINTEGER:
    case TR_BIGDECIMAL:
        return isfinite(real) ? bignum_from_double(context, type, real) : tr_null();
    default:
        return from_whole(context, number_to_long(real), type);
    }
}

static Value from_big(Context *context, Value big, Type type)
{
    int64_t whole;
    switch (type) {
    case TR_BOOLEAN:
        return tr_boolean(!bignum_is_zero(big));
    case TR_FLOAT:
    case TR_DOUBLE:
        return text_to_real(big, type);
    case TR_BIGINTEGER:
    case TR_BIGDECIMAL:
        return bignum_convert(context, type, big);
    default:
        return bignum_to_long(big, &whole) ? from_whole(context, whole, type) : tr_null();
    }
}

static Value to_simple(Context *context, Value value, Type type)
{
    if (type_is_complex(value.type))
        return tr_null();
    if (type_is_text(value.type))
        return from_text(context, value, type);
    if (type_has_bytes(value.type))
        return from_big(context, value, type);
    if (value.type == TR_FLOAT || value.type == TR_DOUBLE)
        return from_real(context, value.as.real, type);
    return from_whole(context, value.as.integer, type);
}

Value value_as_text(Context *context, Value value)
{
    if (value.type == TR_NULL)
        return value;
    if (type_has_bytes(value.type))
        return value_text(value.as.text, value.length);
    context->scratch.length = 0;
    value_print(&context->scratch, value);
    return context_take_scratch(context, TR_CHARARRAY);
}

static Value refuse(Context *context, Value value, Type type, Span where)
{
#define CAUSES(what)                                                                               \
    {                                                                                              \
        "a value that cannot be cast to " what " became null",                                     \
            "text that is not " what " became null"                                                \
    }
    static const char *const causes[TYPE_COUNT][2] = {
        [TR_BOOLEAN] = CAUSES("a boolean"),
        [TR_INT] = CAUSES("an int"),
        [TR_LONG] = CAUSES("a long"),
        [TR_FLOAT] = CAUSES("a float"),
        [TR_DOUBLE] = CAUSES("a double"),
        [TR_DATETIME] = CAUSES("a datetime"),
        [TR_BIGINTEGER] = CAUSES("a biginteger"),
        [TR_BIGDECIMAL] = CAUSES("a bigdecimal"),
        [TR_MAP] = CAUSES("a map"),
        [TR_TUPLE] = CAUSES("a tuple"),
        [TR_BAG] = CAUSES("a bag"),
    };
    bool is_text = type_is_text(value.type);
    if (context_failed(context) || (is_text && value.length == 0))
        return tr_null();
    Cause cause = { .text = causes[type][is_text] };
    if (is_text)
        cause.code = type == TR_DATETIME    ? HINT_BAD_DATETIME
                     : type_is_number(type) ? HINT_BAD_NUMBER
                                            : HINT_BAD_TEXT;
    return context_count(context, where, &cause, value);
}

/* For a long or a big number that becomes an int or a long. */
static Value narrow(Context *context, Value number, Type type, Span where)
{
    int64_t whole = number.as.integer;
    if ((number.type == TR_LONG || bignum_to_long(number, &whole)) && whole_fits(type, whole))
        return tr_number(type, whole);
    return whole_overflowed(context, where, type, whole, number);
}

/* ---- Tuples, bags and maps ---- */

static bool fields_conform(Value tuple, const Field *to)
{
    if (tuple.length != to->count)
        return false;
    for (size_t i = 0; i < to->count; i++) {
        if (!value_conforms(tuple.as.fields[i], &to->fields[i]))
            return false;
    }
    return true;
}

bool value_conforms(Value value, const Field *to)
{
    if (value.type != to->type)
        return value.type == TR_NULL || to->type == TR_BYTEARRAY || to->type == TR_NULL;
    if (!type_is_complex(value.type) || !to->fields)
        return true;
    if (value.type == TR_TUPLE)
        return fields_conform(value, to);
    if (value.type == TR_MAP) {
        for (size_t i = 0; i < value.length; i++) {
            if (!value_conforms(value.as.fields[2 * i + 1], to->fields))
                return false;
        }
        return true;
    }
    BagReader reader = bag_read(value);
    for (const Value *tuple; (tuple = tr_bag_next(&reader));) {
        if (!fields_conform(*tuple, to))
            return false;
    }
    return true;
}

static Value cast_fields(Context *context, Value tuple, const Field *to, Span where)
{
    Value *cells = context_cells(context, to->count);
    if (!cells)
        return tr_null();
    for (size_t i = 0; i < to->count; i++)
        cells[i] = value_cast(context, tr_field(tuple, i), &to->fields[i], where);
    return value_tuple(cells, to->count);
}

static Value cast_map(Context *context, Value map, const Field *to, Span where)
{
    Value *cells = context_cells(context, value_cell_count(map));
    if (!cells)
        return tr_null();
    for (size_t i = 0; i < value_cell_count(map); i += 2) {
        cells[i] = map.as.fields[i];
        cells[i + 1] = value_cast(context, map.as.fields[i + 1], to->fields, where);
    }
    return value_map(cells, map.length);
}

static Value cast_bag(Context *context, Value bag, const Field *to, Span where)
{
    BagBuilder builder = bag_begin(context);
    BagReader reader = bag_read(bag);
    for (const Value *tuple; (tuple = tr_bag_next(&reader));) {
        ArenaMark mark = arena_mark(&context->arena);
        bool is_detached = builder.large != NULL;
        Value cast = cast_fields(context, *tuple, to, where);
        if (context_failed(context) || !bag_add_tuple(&builder, cast))
            return tr_null();
        if (is_detached) {
            arena_rewind(&context->arena, mark);
            interrupt_check(&context->error);
        }
    }
    return bag_end(&builder);
}

static Value cast_members(Context *context, Value value, const Field *to, Span where)
{
    if (value.type == TR_BAG)
        return cast_bag(context, value, to, where);
    if (value.type == TR_MAP)
        return cast_map(context, value, to, where);
    if (value.length != to->count)
        return context_warn(context, where, "a tuple with the wrong number of fields became null",
                            value);
    return cast_fields(context, value, to, where);
}

static Value text_to_complex(Context *context, Value text, const Field *to, Span where)
{
    bool skipped;
    Value parsed = nested_parse(context, text.as.text, text.length, to, &skipped);
    if (parsed.type == TR_NULL)
        return refuse(context, text, to->type, where);
    if (skipped)
        context_warn(context, where, "stray text in a tuple, bag or map was left out", text);
    return value_cast(context, parsed, to, where);
}

Value value_cast(Context *context, Value value, const Field *to, Span where)
{
    if (value_conforms(value, to))
        return value;
    if (to->type == TR_CHARARRAY)
        return value_as_text(context, value);
    if (to->type == value.type)
        return cast_members(context, value, to, where);
    if (type_is_complex(to->type) && type_is_text(value.type))
        return text_to_complex(context, value, to, where);
    bool to_whole = to->type == TR_INT || to->type == TR_LONG;
    if (to_whole && (value.type == TR_FLOAT || value.type == TR_DOUBLE))
        return whole_from_real(context, where, to->type, value.as.real);
    if (to_whole &&
        (value.type == TR_LONG || value.type == TR_BIGINTEGER || value.type == TR_BIGDECIMAL))
        return narrow(context, value, to->type, where);
    Value cast = type_is_complex(to->type) ? tr_null() : to_simple(context, value, to->type);
    return cast.type != TR_NULL ? cast : refuse(context, value, to->type, where);
}

/* ---- Columns ---- */

/* Converts plain numbers in text, and returns false for any other text. */
ALWAYS_INLINE bool read_quickly(Value text, bool padded, Type type, Value *out)
{
    *out = tr_number(type, 0);
    if (type == TR_FLOAT || type == TR_DOUBLE)
        return number_quick_real(text.as.text, text.length, padded, type == TR_FLOAT,
                                 &out->as.real);
    return number_quick_long(text.as.text, text.length, padded, &out->as.integer) &&
           whole_fits(type, out->as.integer);
}

/* Converts the common values on the spot, and returns false for the others. */
ALWAYS_INLINE bool cast_quickly(Value value, Type type, bool implicit, Value *out)
{
    bool is_text = type_is_text(value.type);
    if (type == TR_CHARARRAY) {
        *out = value_text(value.as.text, value.length);
        return is_text;
    }
    if (!is_text) {
        bool is_whole = value.type == TR_INT || value.type == TR_LONG;
        bool is_real = value.type == TR_FLOAT || value.type == TR_DOUBLE;
        *out = is_whole  ? from_whole(NULL, value.as.integer, type)
               : is_real ? from_real(NULL, value.as.real, type)
                         : value;
        bool to_whole = type == TR_INT || type == TR_LONG;
        if (is_real)
            return !implicit && (!to_whole || real_fits(type, value.as.real));
        return is_whole ? type != TR_INT || whole_fits(type, value.as.integer)
                        : value.type == TR_NULL;
    }
    return read_quickly(value, false, type, out);
}

static bool has_fraction(Value value)
{
    if (type_has_bytes(value.type))
        value = text_to_real(value, TR_DOUBLE);
    return (value.type == TR_FLOAT || value.type == TR_DOUBLE) &&
           value.as.real != trunc(value.as.real);
}

static Value cast_slowly(Context *context, Value value, const Field *to, Span where, CastMode mode)
{
    static const Cause cut = {
        .text = "an untyped number lost its fraction in an implicit cast",
        .hint = "An untyped value takes the type of what it meets, here a whole number. Declare or "
                "cast it as a double to keep the fraction, or write (long) to cut it on purpose.",
    };
    if (mode == CAST_TENTATIVE)
        return tr_null();
    Value cast = value_cast(context, value, to, where);
    if (mode == CAST_IMPLICIT && cast.type != TR_NULL && has_fraction(value))
        context_count(context, where, &cut, value);
    return cast;
}

/* Converts rows for as long as they are plain numbers in the scan's block, and returns the row
 * after them. With no call in it, the loop keeps all that it needs in registers. */
ALWAYS_INLINE const uint16_t *read_fields(const Context *context, const Value *in,
                                          const uint16_t *row, const uint16_t *end, Type type,
                                          Value *out)
{
    if (type == TR_CHARARRAY || context->block_length < PLAIN_LENGTH)
        return row;
    uintptr_t first = (uintptr_t)context->block + PLAIN_LENGTH;
    size_t span = context->block_length - PLAIN_LENGTH;
    for (; row < end; row++) {
        size_t at = *row;
        Value cast;
        if (in[at].type != TR_BYTEARRAY || (uintptr_t)in[at].as.text - first >= span ||
            !read_quickly(in[at], true, type, &cast))
            break;
        out[at] = cast;
    }
    return row;
}

/* A macro, so that each type gets a loop of its own with no choice left in it. */
#define CAST_ROWS(type)                                                                            \
    for (const uint16_t *row = rows, *end = rows + count;                                          \
         (row = read_fields(context, in, row, end, type, out)) < end; row++) {                     \
        Value cast;                                                                                \
        if (cast_quickly(in[*row], type, mode != CAST_WRITTEN, &cast))                             \
            out[*row] = cast;                                                                      \
        else                                                                                       \
            out[*row] = cast_slowly(context, in[*row], to, where, mode);                           \
    }

void column_cast(Context *context, const Value *in, const uint16_t *rows, size_t count,
                 const Field *to, Span where, CastMode mode, Value *out)
{
    switch (to->type) {
    case TR_INT:
        CAST_ROWS(TR_INT)
        break;
    case TR_LONG:
        CAST_ROWS(TR_LONG)
        break;
    case TR_FLOAT:
        CAST_ROWS(TR_FLOAT)
        break;
    case TR_DOUBLE:
        CAST_ROWS(TR_DOUBLE)
        break;
    case TR_CHARARRAY:
        CAST_ROWS(TR_CHARARRAY)
        break;
    default:
        for (size_t i = 0; i < count; i++)
            out[rows[i]] = value_cast(context, in[rows[i]], to, where);
    }
}
