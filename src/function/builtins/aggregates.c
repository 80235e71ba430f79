/* aggregates.c - COUNT, SUM, AVG, MIN, MAX and the sizes of things.
 * A state's null cells are zeroed, so they read as 0 and 0.0. The states are:
 *
 *     counts               count
 *     integers             sum modulo 2^64, the times that it wrapped, and for AVG the count
 *     big numbers          sum, and for AVG the count
 *     reals                sum, what rounding lost, and for AVG the count
 *     MIN and MAX          the extreme so far
 */
#include "function/builtins/builtins.h"
#include "function/builtins/utf8.h"
#include "function/call.h"
#include "value/bag.h"
#include "value/compare.h"
#include "value/number/bignum.h"
#include "value/number/overflow.h"

#include <math.h>

/* Defines NAME_update and NAME_rows from NAME_step(state, first field). */
#define UPDATES_FROM_STEP(name)                                                                    \
    static void name##_update(TrCall *call, Value *state, Value tuple)                             \
    {                                                                                              \
        (void)call;                                                                                \
        name##_step(state, tr_field(tuple, 0));                                                    \
    }                                                                                              \
    static void name##_rows(TrCall *call, Value *const *states, const Value *firsts, size_t rows)  \
    {                                                                                              \
        (void)call;                                                                                \
        for (size_t r = 0; r < rows; r++)                                                          \
            name##_step(states[r], firsts[r]);                                                     \
    }

static Value first_cell(TrCall *call, const Value *state)
{
    (void)call;
    return state[0];
}

static inline void add_count(Value *count, int64_t number)
{
    count->type = TR_LONG;
    count->as.integer += number;
}

static void count_merge(TrCall *call, Value *state, const Value *other)
{
    (void)call;
    add_count(state, other[0].as.integer);
}

/* ---- Integers ---- */

/* Wraps upward and downward cancel, so the total is exact in any order of rows. */
static inline void sum_long_step(Value *state, Value number)
{
    if (number.type == TR_NULL)
        return;
    state[0].type = TR_LONG;
    int64_t sum;
    if (__builtin_add_overflow(state[0].as.integer, number.as.integer, &sum))
        add_count(&state[1], number.as.integer < 0 ? -1 : 1);
    state[0].as.integer = sum;
}
UPDATES_FROM_STEP(sum_long)

static void sum_long_merge(TrCall *call, Value *state, const Value *other)
{
    sum_long_step(state, other[0]);
    if (other[1].type != TR_NULL)
        count_merge(call, &state[1], &other[1]);
}

static double rounded_total(const Value *state)
{
    return (double)(state[1].as.integer * ((__int128)1 << 64) + state[0].as.integer);
}

static Value sum_long_finish(TrCall *call, const Value *state)
{
    if (state[1].as.integer == 0)
        return state[0];
    return whole_overflowed(call_context(call), call_where(call), TR_LONG, state[0].as.integer,
                            tr_double(rounded_total(state)));
}

static const TrAggregate sum_long = { 2, sum_long_update, sum_long_merge, sum_long_finish,
                                      sum_long_rows };

static inline void average_long_step(Value *state, Value number)
{
    sum_long_step(state, number);
    add_count(&state[2], number.type != TR_NULL);
}
UPDATES_FROM_STEP(average_long)

static void average_long_merge(TrCall *call, Value *state, const Value *other)
{
    sum_long_merge(call, state, other);
    count_merge(call, &state[2], &other[2]);
}

static Value average_long_finish(TrCall *call, const Value *state)
{
    (void)call;
    if (state[0].type == TR_NULL)
        return tr_null();
    return tr_double(rounded_total(state) / (double)state[2].as.integer);
}

static const TrAggregate average_long = { 3, average_long_update, average_long_merge,
                                          average_long_finish, average_long_rows };

/* ---- Counting ---- */

static inline void count_step(Value *state, Value first)
{
    add_count(state, first.type != TR_NULL);
}
UPDATES_FROM_STEP(count)

static inline void count_all_step(Value *state, Value first)
{
    (void)first;
    add_count(state, 1);
}
UPDATES_FROM_STEP(count_all)

static Value count_finish(TrCall *call, const Value *state)
{
    (void)call;
    return tr_long(state[0].as.integer);
}

static Value empty_finish(TrCall *call, const Value *state)
{
    (void)call;
    return tr_boolean(state[0].as.integer == 0);
}

static const TrAggregate count = { 1, count_update, count_merge, count_finish, count_rows };
static const TrAggregate count_all = { 1, count_all_update, count_merge, count_finish,
                                       count_all_rows };
static const TrAggregate emptiness = { 1, count_all_update, count_merge, empty_finish,
                                       count_all_rows };

static Value size(TrCall *call, const Value *args)
{
    (void)call;
    Value value = args[0];
    if (value.type == TR_BAG)
        return tr_long((int64_t)bag_size(value));
    if (value.type == TR_CHARARRAY)
        return tr_long((int64_t)text_units(value.as.text, value.length));
    return tr_long(value.type == TR_BYTEARRAY || type_is_complex(value.type) ? value.length : 1);
}

static Field is_empty_schema(TrCall *call)
{
    Type type = call->params[0].type;
    if (type != TR_MAP && type != TR_BYTEARRAY)
        tr_fail(call, "it takes a bag or a map, not %s", type_name(type));
    return *call->result;
}

static Value is_empty(TrCall *call, const Value *args)
{
    Value value = args[0];
    if (value.type != TR_BAG && value.type != TR_MAP) {
        bool is_map = type_is_text(value.type) && value.length && value.as.text[0] == '[';
        value = tr_cast(call, value, is_map ? TR_MAP : TR_BAG);
    }
    if (value.type == TR_NULL)
        return value;
    return tr_boolean(size(call, &value).as.integer == 0);
}

/* ---- Floats and doubles ---- */

/* Adds to `*sum`, and to `*lost` exactly what that addition rounded away (Knuth's two-sum). */
static inline void sum_add(double *sum, double *lost, double number)
{
    double total = *sum + number;
    double added = total - *sum;
    *lost += (*sum - (total - added)) + (number - added);
    *sum = total;
}

static inline double sum_total(double sum, double lost)
{
    return isfinite(sum) ? sum + lost : sum;
}

static inline void sum_real_step(Value *state, Value number)
{
    if (number.type == TR_NULL)
        return;
    state[0].type = TR_DOUBLE;
    state[1].type = TR_DOUBLE;
    sum_add(&state[0].as.real, &state[1].as.real, number.as.real);
}
UPDATES_FROM_STEP(sum_real)

static void sum_real_merge(TrCall *call, Value *state, const Value *other)
{
    (void)call;
    if (other[0].type == TR_NULL)
        return;
    sum_real_step(state, other[0]);
    state[1].as.real += other[1].as.real;
}

static Value sum_real_finish(TrCall *call, const Value *state)
{
    (void)call;
    if (state[0].type == TR_NULL)
        return tr_null();
    return tr_double(sum_total(state[0].as.real, state[1].as.real));
}

static const TrAggregate sum_real = { 2, sum_real_update, sum_real_merge, sum_real_finish,
                                      sum_real_rows };

static inline void average_real_step(Value *state, Value number)
{
    sum_real_step(state, number);
    count_step(&state[2], number);
}
UPDATES_FROM_STEP(average_real)

static void average_real_merge(TrCall *call, Value *state, const Value *other)
{
    sum_real_merge(call, state, other);
    count_merge(call, &state[2], &other[2]);
}

static Value average_real_finish(TrCall *call, const Value *state)
{
    Value sum = sum_real_finish(call, state);
    return sum.type == TR_NULL ? sum : tr_double(sum.as.real / (double)state[2].as.integer);
}

static const TrAggregate average_real = { 3, average_real_update, average_real_merge,
                                          average_real_finish, average_real_rows };

/* ---- Big numbers ---- */

static void sum_big_merge(TrCall *call, Value *state, const Value *other)
{
    if (state[0].type == TR_NULL)
        state[0] = other[0];
    else if (other[0].type != TR_NULL)
        state[0] = bignum_arithmetic(call_context(call), '+', state[0], other[0]);
}

static void sum_big_update(TrCall *call, Value *state, Value tuple)
{
    Value number = tr_field(tuple, 0);
    sum_big_merge(call, state, &number);
}

static void average_big_update(TrCall *call, Value *state, Value tuple)
{
    sum_big_update(call, state, tuple);
    count_update(call, &state[1], tuple);
}

static void average_big_merge(TrCall *call, Value *state, const Value *other)
{
    sum_big_merge(call, state, other);
    count_merge(call, &state[1], &other[1]);
}

static Value average_big_finish(TrCall *call, const Value *state)
{
    if (state[0].type == TR_NULL)
        return tr_null();
    return bignum_average(call_context(call), state[0], state[1].as.integer);
}

static const TrAggregate sum_big = { 1, sum_big_update, sum_big_merge, first_cell, NULL };
static const TrAggregate average_big = { 2, average_big_update, average_big_merge,
                                         average_big_finish, NULL };

/* ---- MIN and MAX ---- */

static const int lowest = -1;
static const int highest = 1;

/* Whether `a` lies beyond `b`, in the direction `sign`. NaN wins both ways, as in Java, and equal
 * values are ranked by their spelling, so that the order of the rows cannot matter. */
static inline bool is_beyond(TrCall *call, Value a, Value b, int sign)
{
    int order;
    if (a.type == TR_INT || a.type == TR_LONG) {
        order = (a.as.integer > b.as.integer) - (a.as.integer < b.as.integer);
    } else if (a.type == TR_FLOAT || a.type == TR_DOUBLE) {
        if (isunordered(a.as.real, b.as.real))
            return isnan(a.as.real);
        order = (a.as.real > b.as.real) - (a.as.real < b.as.real);
        if (order == 0)
            order = !!signbit(b.as.real) - !!signbit(a.as.real);
    } else {
        order = value_compare(call_context(call), a, b);
        if (order == 0 && a.type == TR_BIGDECIMAL)
            order = bytes_compare(a.as.text, a.length, b.as.text, b.length);
        if (order == 0 && a.type == TR_DATETIME)
            order = a.zone.offset != b.zone.offset ? a.zone.offset - b.zone.offset
                                                   : a.zone.id - b.zone.id;
    }
    return sign > 0 ? order > 0 : order < 0;
}

static void extreme_rows(TrCall *call, Value *const *states, const Value *firsts, size_t rows)
{
    int sign = *(const int *)call->data;
    for (size_t r = 0; r < rows; r++) {
        Value *state = states[r];
        if (firsts[r].type != TR_NULL &&
            (state->type == TR_NULL || is_beyond(call, firsts[r], *state, sign)))
            *state = firsts[r];
    }
}

static void extreme_merge(TrCall *call, Value *state, const Value *other)
{
    extreme_rows(call, &state, other, 1);
}

static void extreme_update(TrCall *call, Value *state, Value tuple)
{
    Value first = tr_field(tuple, 0);
    extreme_merge(call, state, &first);
}

static const TrAggregate extreme_number = { 1, extreme_update, extreme_merge, first_cell,
                                            extreme_rows };
static const TrAggregate extreme_text = { 1, extreme_update, extreme_merge, first_cell, NULL };

/* ---- The table ---- */

#define AGGREGATE_ROW(function, column, result, how, more_flags)                                   \
    .name = (function), .takes = "{(" column ")}", .returns = (result),                            \
    .flags = TR_PURE | TR_READS_FIRST_FIELD | (more_flags), .aggregate = &(how)
#define OF_COLUMN(...) AGGREGATE_ROW(__VA_ARGS__, NEVER_COUNTS)

#define EXTREMES(function, sign, text)                                                             \
    { OF_COLUMN(function, "int", "int", extreme_number), .data = &(sign), .summary = (text) },     \
        { OF_COLUMN(function, "long", "long", extreme_number), .data = &(sign) },                  \
        { OF_COLUMN(function, "float", "float", extreme_number), .data = &(sign) },                \
        { OF_COLUMN(function, "double", "double", extreme_number), .data = &(sign) },              \
        { OF_COLUMN(function, "biginteger", "biginteger", extreme_text), .data = &(sign) },        \
        { OF_COLUMN(function, "bigdecimal", "bigdecimal", extreme_text), .data = &(sign) },        \
        { OF_COLUMN(function, "chararray", "chararray", extreme_text), .data = &(sign) },          \
    {                                                                                              \
        OF_COLUMN(function, "datetime", "datetime", extreme_number), .data = &(sign)               \
    }

/* A bag that has been built knows its size, so these have an eval too. */
#define OF_SIZE(function, result, how, shortcut)                                                   \
    .name = (function), .takes = "bag", .returns = (result),                                       \
    .flags = PURE_ON_VALUES | TR_READS_NO_FIELD, .aggregate = &(how), .eval = (shortcut)

const TrFunction aggregate_functions[] = {
    { OF_COLUMN("AVG", "int", "double", average_long),
      .summary = "The mean; of big numbers, to 34 digits." },
    { OF_COLUMN("AVG", "long", "double", average_long) },
    { OF_COLUMN("AVG", "float", "double", average_real) },
    { OF_COLUMN("AVG", "double", "double", average_real) },
    { OF_COLUMN("AVG", "biginteger", "bigdecimal", average_big) },
    { OF_COLUMN("AVG", "bigdecimal", "bigdecimal", average_big) },
    { .name = "COUNT",
      .takes = "bag",
      .returns = "long",
      .flags = TR_PURE | TR_READS_FIRST_FIELD | NEVER_COUNTS,
      .aggregate = &count,
      .summary = "The number of tuples whose first field is not null." },
    { OF_SIZE("COUNT_STAR", "long", count_all, size), .summary = "The number of tuples." },
    { OF_SIZE("IsEmpty", "boolean", emptiness, is_empty),
      .summary = "Whether a bag or a map holds nothing." },
    { .name = "IsEmpty",
      .takes = "any",
      .returns = "boolean",
      .flags = PURE_ON_VALUES,
      .eval = is_empty,
      .schema = is_empty_schema },
    EXTREMES("MAX", highest, "The greatest value."),
    EXTREMES("MIN", lowest, "The least value."),
    { OF_SIZE("SIZE", "long", count_all, size),
      .summary = "The tuples of a bag, fields of a tuple, entries of a map, UTF-16 units of a "
                 "chararray or bytes of a bytearray; 1 for anything else." },
    { .name = "SIZE", .takes = "any", .returns = "long", .flags = PURE_ON_VALUES, .eval = size },
    { AGGREGATE_ROW("SUM", "int", "long", sum_long, 0),
      .summary = "The total, or a counted null if it does not fit a long. Doubles are added with "
                 "compensation." },
    { AGGREGATE_ROW("SUM", "long", "long", sum_long, 0) },
    { OF_COLUMN("SUM", "float", "double", sum_real) },
    { OF_COLUMN("SUM", "double", "double", sum_real) },
    { OF_COLUMN("SUM", "biginteger", "biginteger", sum_big) },
    { OF_COLUMN("SUM", "bigdecimal", "bigdecimal", sum_big) },
    { 0 },
};
