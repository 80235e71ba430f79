#include "statistics.h"

#include <math.h>

#define WIDEN(least, greatest, value)                                                              \
    ((least) = (value) < (least) ? (value) : (least),                                              \
     (greatest) = (value) > (greatest) ? (value) : (greatest))

int compare_texts(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t common = a_length < b_length ? a_length : b_length;
    int order = common ? memcmp(a, b, common) : 0;
    return order ? order : (a_length > b_length) - (a_length < b_length);
}

static size_t kept_length(const Bound *bound)
{
    return bound->text.length < LONGEST_BOUND ? bound->text.length : LONGEST_BOUND;
}

static void set_text(Bound *bound, TrValue text)
{
    bound->text.length = text.length;
    if (text.length)
        memcpy(bound->text.bytes, text.as.text, kept_length(bound));
}

static void take_texts(Statistics *statistics, const TrValue *texts)
{
    TrValue least = texts[0];
    TrValue greatest = texts[0];
    for (size_t i = 0; i < statistics->values; i++) {
        TrValue text = texts[i];
        statistics->total += text.length;
        if (compare_texts(text.as.text, text.length, least.as.text, least.length) < 0)
            least = text;
        else if (compare_texts(text.as.text, text.length, greatest.as.text, greatest.length) > 0)
            greatest = text;
    }
    set_text(&statistics->least, least);
    set_text(&statistics->greatest, greatest);
}

void statistics_take(Statistics *statistics, const Gathered *column)
{
    memset(statistics, 0, sizeof *statistics);
    size_t count = statistics->values = column->rows - column->nulls;
    statistics->has_null = column->nulls > 0;
    const void *values = column->values.data;
    Bound *least = &statistics->least;
    Bound *greatest = &statistics->greatest;
    if (!count || column->kind == KIND_STRUCT)
        return;
    if (column->kind == KIND_STRING || column->kind == KIND_BINARY) {
        take_texts(statistics, values);
    } else if (column->kind == KIND_BOOLEAN) {
        for (size_t i = 0; i < count; i++)
            statistics->total += column->values.data[i];
    } else if (column->kind == KIND_FLOAT || column->kind == KIND_DOUBLE) {
        least->real = INFINITY;
        greatest->real = -INFINITY;
        for (const double *real = values; count--; statistics->real_total += *real++)
            WIDEN(least->real, greatest->real, *real);
    } else if (column->kind == KIND_DECIMAL) {
        least->unscaled = greatest->unscaled = *(const Unscaled *)values;
        for (const Unscaled *number = values; count--; number++)
            WIDEN(least->unscaled, greatest->unscaled, *number);
    } else {
        least->integer = greatest->integer = *(const int64_t *)values;
        for (const int64_t *number = values; count--; statistics->total += *number++)
            WIDEN(least->integer, greatest->integer, *number);
    }
}

static bool is_below(const Bound *a, const Bound *b, Kind kind)
{
    if (kind == KIND_STRING || kind == KIND_BINARY) {
        int order = compare_texts(a->text.bytes, kept_length(a), b->text.bytes, kept_length(b));
        return order ? order < 0 : a->text.length < b->text.length;
    }
    if (kind == KIND_FLOAT || kind == KIND_DOUBLE)
        return a->real < b->real;
    return kind == KIND_DECIMAL ? a->unscaled < b->unscaled : a->integer < b->integer;
}

void statistics_merge(Statistics *into, const Statistics *other, const Gathered *column)
{
    if (other->values && (!into->values || is_below(&other->least, &into->least, column->kind)))
        into->least = other->least;
    if (other->values &&
        (!into->values || is_below(&into->greatest, &other->greatest, column->kind)))
        into->greatest = other->greatest;
    into->values += other->values;
    into->has_null |= other->has_null;
    into->total += other->total;
    into->real_total += other->real_total;
}

static void put_decimal(TrCall *call, Bytes *out, unsigned field, Unscaled number,
                        const Gathered *column)
{
    /* Readers take no exponent here, so the point is put in by hand. */
    TrValue digits = decimal_from_unscaled(call, number < 0 ? -number : number, 0);
    int scale = column->type == TR_BIGDECIMAL ? STORED_SCALE : 0;
    int length = (int)digits.length;
    int whole = length > scale ? length - scale : 0;
    const char *text = tr_c_string(call, digits);
    TrValue plain = tr_printf(call, "%s%s%.*s%s%.*s%s", number < 0 ? "-" : "", whole ? "" : "0",
                              whole, text, scale ? "." : "", scale - (length - whole),
                              "000000000000000000", *text ? text + whole : "");
    put_string(out, field, plain.as.text, plain.length);
}

/* Gives the field of the statistics that `range` belongs in, or 0 for none. */
static unsigned put_range(TrCall *call, Bytes *range, const Statistics *statistics,
                          const Gathered *column)
{
    const Bound *least = &statistics->least;
    const Bound *greatest = &statistics->greatest;
    int64_t total = (int64_t)statistics->total;
    switch (column->kind) {
    case KIND_BOOLEAN: {
        Bytes counts = { 0 };
        put_varint(&counts, (uint64_t)total);
        put_message(range, 1, &counts);
        return STATISTICS_BUCKET;
    }
    case KIND_INT:
    case KIND_LONG:
        put_number(range, RANGE_LEAST, zigzag(least->integer));
        put_number(range, RANGE_GREATEST, zigzag(greatest->integer));
        if (total == statistics->total)
            put_number(range, RANGE_SUM, zigzag(total));
        return STATISTICS_INTEGER;
    case KIND_FLOAT:
    case KIND_DOUBLE:
        put_double(range, RANGE_LEAST, least->real);
        put_double(range, RANGE_GREATEST, greatest->real);
        put_double(range, RANGE_SUM, statistics->real_total);
        return STATISTICS_DOUBLE;
    case KIND_STRING:
        if (least->text.length > LONGEST_BOUND || greatest->text.length > LONGEST_BOUND)
            return 0;
        put_string(range, RANGE_LEAST, least->text.bytes, least->text.length);
        put_string(range, RANGE_GREATEST, greatest->text.bytes, greatest->text.length);
        put_number(range, RANGE_SUM, zigzag(total));
        return STATISTICS_STRING;
    case KIND_BINARY:
        put_number(range, 1, zigzag(total));
        return STATISTICS_BINARY;
    case KIND_DECIMAL:
        put_decimal(call, range, RANGE_LEAST, least->unscaled, column);
        put_decimal(call, range, RANGE_GREATEST, greatest->unscaled, column);
        return STATISTICS_DECIMAL;
    case KIND_TIMESTAMP:
        put_number(range, RANGE_LEAST_UTC, zigzag(least->integer));
        put_number(range, RANGE_GREATEST_UTC, zigzag(greatest->integer));
        return STATISTICS_TIMESTAMP;
    default:
        return 0;
    }
}

void statistics_put(TrCall *call, Bytes *out, unsigned field, const Statistics *statistics,
                    const Gathered *column)
{
    Bytes message = { 0 };
    Bytes range = { 0 };
    put_number(&message, STATISTICS_VALUES, statistics->values);
    unsigned range_field = statistics->values ? put_range(call, &range, statistics, column) : 0;
    if (range_field)
        put_message(&message, range_field, &range);
    put_number(&message, STATISTICS_HAS_NULL, statistics->has_null);
    put_message(out, field, &message);
}
