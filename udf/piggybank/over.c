/* over.c - Over(bag, function, before, after, extra arguments...): a result for each tuple.
 * The bag is read through cursors that only move forward, so it may be larger than memory. */
#include "functions.h"
#include "window.h"

#include <strings.h>

enum {
    UNBOUNDED = -1,
    FIRST_EXTRA = 4, /* The place of the first argument that belongs to the window function. */
};

typedef struct Over {
    TrCall *call;
    TrValue bag;
    int64_t size;
    const char *function;
    int64_t before;
    int64_t after;
    const TrValue *extras;
    size_t extra_count;
    TrBagBuilder *output; /* Begun by the function, after it has taken what memory it needs. */
    bool failed;
} Over;

/* ---- The result's type ---- */

static TrField field_like_input(TrCall *call)
{
    const TrField *field = &call->params[0];
    while ((field->type == TR_BAG || field->type == TR_TUPLE) && field->count == 1)
        field = field->fields;
    if (field->type == TR_BAG || field->type == TR_TUPLE)
        return (TrField){ .type = TR_BYTEARRAY };
    TrField result = *field;
    size_t room = (field->name ? strlen(field->name) : 0) + sizeof "_over";
    char *name = field->name ? tr_alloc(call, room) : NULL;
    if (name)
        snprintf(name, room, "%s_over", field->name);
    result.name = name;
    return result;
}

static TrField declared_field(TrCall *call, const char *option)
{
    TrValue text = tr_printf(call, "%s%s", strchr(option, ':') ? "" : "result:", option);
    const TrField *list = tr_parse_schema(call, tr_c_string(call, text));
    if (list && list->count == 1)
        return list->fields[0];
    tr_fail(call, "its option must be a type, name:type or 'true', not \"%s\"", option);
    return (TrField){ .type = TR_BYTEARRAY };
}

TrField over_schema(TrCall *call)
{
    TrField *field = open_state(call, sizeof *field, 0, 1);
    if (!field)
        return *call->result;
    const char *option = call->option_count ? call->options[0] : "false";
    if (strcasecmp(option, "false") == 0)
        field->type = TR_BYTEARRAY;
    else if (strcasecmp(option, "true") == 0)
        *field = field_like_input(call);
    else
        *field = declared_field(call, option);
    return (TrField){ .type = TR_BAG, .fields = field, .count = 1 };
}

/* ---- What the window functions share ---- */

#define REFUSE(over, ...) ((over)->failed = true, (void)tr_fail((over)->call, __VA_ARGS__))

static bool is_whole(TrType type)
{
    return type == TR_INT || type == TR_LONG;
}

/* The cast itself deals with a long that overflows an int. */
static bool is_changed(TrCall *call, TrValue value, TrValue whole)
{
    return value.type >= TR_FLOAT && value.type != TR_BYTEARRAY && value.type != TR_CHARARRAY &&
           tr_cast(call, value, TR_DOUBLE).as.real != (double)whole.as.integer;
}

static void emit(Over *over, TrValue value)
{
    TrCall *call = over->call;
    const TrField *field = call->result->fields;
    TrValue result = value;
    if (field->type != TR_BYTEARRAY && value.type != field->type)
        result = tr_cast(call, value, field->type);
    if (is_whole(result.type) && is_changed(call, value, result))
        REFUSE(over, "the result %s does not fit the %s that DEFINE declares",
               tr_c_string(call, value), result.type == TR_INT ? "int" : "long");
    tr_bag_add(call, over->output, &result, 1);
}

static void emit_and_tidy(Over *over, TrValue value)
{
    emit(over, value);
    tr_bag_tidy(over->call, over->output, &value, 0);
}

static int64_t clamp(int64_t row, int64_t least, int64_t most)
{
    if (row < least)
        return least;
    return row > most ? most : row;
}

static int64_t window_start(const Over *over, int64_t row)
{
    return over->before == UNBOUNDED ? 0 : row - over->before;
}

static int64_t window_end(const Over *over, int64_t row)
{
    return over->after == UNBOUNDED ? over->size : row + over->after + 1;
}

static int64_t extra_number(Over *over, size_t index, const char *meaning)
{
    if (index < over->extra_count && is_whole(over->extras[index].type))
        return clamp(over->extras[index].as.integer, INT32_MIN, INT32_MAX);
    REFUSE(over, "argument %zu must be an int: for %s, %s", FIRST_EXTRA + index + 1, over->function,
           meaning);
    return 0;
}

/* ---- Functions that pick the value of another row ---- */

typedef struct Cursor {
    TrBagReader reader;
    int64_t passed;
    const TrValue *tuple; /* The last one passed. */
} Cursor;

static TrValue value_at(const Over *over, Cursor *cursor, int64_t row, TrValue outside)
{
    if (row < 0 || row >= over->size)
        return outside;
    for (; cursor->passed <= row; cursor->passed++)
        cursor->tuple = tr_bag_next(&cursor->reader);
    return cursor->tuple ? tr_field(*cursor->tuple, 0) : outside;
}

static void shift(Over *over, int direction)
{
    int64_t distance = over->extra_count ? extra_number(over, 0, "the distance in rows") : 1;
    TrValue outside = over->extra_count > 1 ? over->extras[1] : tr_null();
    Cursor cursor = { .reader = tr_bag_read(over->call, over->bag) };
    for (int64_t row = 0; row < over->size && !over->failed; row++)
        emit_and_tidy(over, value_at(over, &cursor, row + direction * distance, outside));
}

static void window_edge(Over *over, int side)
{
    Cursor cursor = { .reader = tr_bag_read(over->call, over->bag) };
    for (int64_t row = 0; row < over->size && !over->failed; row++) {
        int64_t start = window_start(over, row);
        int64_t end = clamp(window_end(over, row), 0, over->size);
        int64_t edge = side < 0 ? start : end - 1;
        emit_and_tidy(over, value_at(over, &cursor, start < end ? edge : -1, tr_null()));
    }
}

/* ---- Functions of a row's place ---- */

enum {
    ROW_NUMBER,
    CUME_DIST,
    NTILE,
    RANK,
    DENSE_RANK,
    PERCENT_RANK,
};

static void number_rows(Over *over, int kind)
{
    int64_t size = over->size;
    int64_t tiles = kind == NTILE ? extra_number(over, 0, "the number of buckets") : size;
    for (int64_t row = 0; row < size && !over->failed; row++) {
        int64_t number = (tiles >= size ? row : row * tiles / size) + 1;
        emit_and_tidy(over, kind == CUME_DIST ? tr_double((double)number / (double)size)
                                              : tr_int((int32_t)number));
    }
}

static bool is_tied(Over *over, TrValue tuple, TrValue previous)
{
    bool tied = true;
    for (size_t i = 0; i == 0 || i < over->extra_count; i++) {
        int64_t field = extra_number(over, i, "a field that orders the bag, from 0");
        size_t width = over->call->params[0].count;
        if (field < 0 || (width && (size_t)field >= width))
            REFUSE(over, "there is no field %d in the bag; the first is 0", (int)field);
        tied &= !tr_compare(over->call, tr_field(tuple, (size_t)field),
                            tr_field(previous, (size_t)field));
    }
    return tied;
}

static void rank_rows(Over *over, int kind)
{
    TrBagReader reader = tr_bag_read(over->call, over->bag);
    TrBagReader behind = reader;
    int64_t rank = 0;
    for (int64_t row = 0; row < over->size && !over->failed; row++) {
        TrValue tuple = *tr_bag_next(&reader);
        if (!is_tied(over, tuple, row ? *tr_bag_next(&behind) : tuple) || row == 0)
            rank = (kind == DENSE_RANK ? rank : row) + 1;
        emit_and_tidy(over, kind == PERCENT_RANK
                                ? tr_double((double)(rank - 1) / (double)(over->size - 1))
                                : tr_int((int32_t)rank));
    }
}

/* ---- Aggregates ---- */

static void slide(Over *over, const char *name, const char *bag_type, TrType type)
{
    const TrBuiltin *builtin = tr_builtin(over->call, name, bag_type);
    int64_t most_front = over->before == UNBOUNDED ? 0 : over->size;
    Window window;
    if (!builtin || !window_open(&window, over->call, builtin, type, over->bag, most_front))
        return;
    over->output = tr_bag_begin(over->call);
    for (int64_t row = 0; row < over->size && !over->failed; row++) {
        int64_t start = clamp(window_start(over, row), 0, over->size);
        int64_t end = clamp(window_end(over, row), start, over->size);
        while (window.end < end) {
            window_grow(&window);
            tr_bag_tidy(over->call, over->output, window.cells, window.cell_count);
        }
        while (window.start < start)
            window_shrink(&window, over->output);
        emit(over, window_result(&window));
        tr_bag_tidy(over->call, over->output, window.cells, window.cell_count);
    }
}

typedef struct Column {
    const char *written;
    const char *bag_type;
    TrType type;
} Column;

static const Column columns[] = {
    { "(int)", "{(int)}", TR_INT },
    { "(long)", "{(long)}", TR_LONG },
    { "(float)", "{(float)}", TR_FLOAT },
    { "(double)", "{(double)}", TR_DOUBLE },
    { "(bytearray)", "{(double)}", TR_DOUBLE },
    { "(bigdecimal)", "{(bigdecimal)}", TR_BIGDECIMAL },
    { "(chararray)", "{(chararray)}", TR_CHARARRAY },
};

/* Piggybank adds up whatever numbers it is given at their full width. */
static const Column *column_to_sum(const Column *column)
{
    return column->type == TR_INT || column->type == TR_FLOAT ? column + 1 : column;
}

static bool run_aggregate(Over *over)
{
    static const char *const names[] = { "SUM", "AVG", "MIN", "MAX" };
    if (strcasecmp(over->function, "count") == 0) {
        slide(over, "COUNT", "bag", TR_NULL);
        return true;
    }
    for (size_t n = 0; n < sizeof names / sizeof *names; n++) {
        size_t length = strlen(names[n]);
        for (size_t c = 0; c < sizeof columns / sizeof *columns; c++) {
            if (strncasecmp(over->function, names[n], length) != 0 ||
                strcasecmp(over->function + length, columns[c].written) != 0)
                continue;
            const Column *column = n == 0 ? column_to_sum(&columns[c]) : &columns[c];
            slide(over, names[n], column->bag_type, column->type);
            return true;
        }
    }
    return false;
}

/* ---- Choosing the function ---- */

typedef struct RowFunction {
    const char *name;
    void (*run)(Over *over, int variant);
    int variant;
} RowFunction;

static const RowFunction row_functions[] = {
    { "lead", shift, 1 },
    { "lag", shift, -1 },
    { "first_value", window_edge, -1 },
    { "last_value", window_edge, 1 },
    { "row_number", number_rows, ROW_NUMBER },
    { "cume_dist", number_rows, CUME_DIST },
    { "ntile", number_rows, NTILE },
    { "rank", rank_rows, RANK },
    { "dense_rank", rank_rows, DENSE_RANK },
    { "percent_rank", rank_rows, PERCENT_RANK },
};

static bool run_row_function(Over *over)
{
    for (size_t i = 0; i < sizeof row_functions / sizeof *row_functions; i++) {
        if (strcasecmp(over->function, row_functions[i].name) == 0) {
            over->output = tr_bag_begin(over->call);
            row_functions[i].run(over, row_functions[i].variant);
            return true;
        }
    }
    return false;
}

TrValue over(TrCall *call, const TrValue *args)
{
    size_t count = call->arg_count;
    for (size_t i = 0; i < count && i < FIRST_EXTRA; i++) {
        if (args[i].type == TR_NULL)
            return tr_null();
    }
    Over job = {
        .call = call,
        .bag = args[0],
        .size = (int64_t)tr_bag_size(call, args[0]),
        .function = tr_c_string(call, args[1]),
        .before = count > 2 ? args[2].as.integer : UNBOUNDED,
        .after = count > 3 ? args[3].as.integer : 0,
        .extras = count > FIRST_EXTRA ? args + FIRST_EXTRA : NULL,
        .extra_count = count > FIRST_EXTRA ? count - FIRST_EXTRA : 0,
    };
    if (run_row_function(&job) || run_aggregate(&job))
        return tr_bag_end(call, job.output);
    return tr_fail(call,
                   "there is no window function \"%s\"; there are count, sum(TYPE), avg(TYPE), "
                   "min(TYPE), max(TYPE), lead, lag, first_value, last_value, row_number, "
                   "cume_dist, ntile, rank, dense_rank and percent_rank",
                   job.function);
}
