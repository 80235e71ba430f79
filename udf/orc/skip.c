#include "skip.h"

#include "common/merge.h"

#include <math.h>

/* The first two have the type of a predicate's values, and are null if they are unknown. */
typedef struct Range {
    TrValue least;
    TrValue greatest;
    bool has_values;
    bool has_nulls;
} Range;

static double real_of(Entry entry)
{
    double real;
    memcpy(&real, &entry.number, sizeof real);
    return real;
}

static TrValue bound(TrCall *call, const FileType *type, Message range, unsigned field)
{
    Entry entry;
    if (!message_find(range, field, &entry))
        return tr_null();
    int64_t number = unzigzag(entry.number);
    switch (type->kind) {
    case KIND_FLOAT:
    case KIND_DOUBLE: {
        /* A NaN is left out of the range, and shows in the sum alone. */
        Entry sum;
        bool sound = message_find(range, RANGE_SUM, &sum) && !isnan(real_of(sum));
        /* Writers do not tell the two zeros apart. */
        double real = real_of(entry) != 0 ? real_of(entry) : field == RANGE_LEAST ? -0.0 : 0.0;
        return sound && !isnan(real) ? tr_double(real) : tr_null();
    }
    case KIND_STRING:
    case KIND_VARCHAR:
        return tr_text(call, (const char *)entry.body.at, entry.body.left);
    case KIND_DATE:
        return tr_number(TR_DATETIME, (int32_t)number * DAY_MILLIS);
    case KIND_TIMESTAMP:
    case KIND_INSTANT:
        /* Writers differ in how they apply their zones to these. */
        return __builtin_add_overflow(number, field == RANGE_LEAST_UTC ? -DAY_MILLIS : DAY_MILLIS,
                                      &number)
                   ? tr_null()
                   : tr_number(TR_DATETIME, number);
    default:
        return tr_long(number);
    }
}

/* The field of the statistics that has a range to trust, or 0. */
static unsigned range_field(const Footer *footer, Kind kind)
{
    switch (kind) {
    case KIND_BYTE:
    case KIND_SHORT:
    case KIND_INT:
    case KIND_LONG:
        return STATISTICS_INTEGER;
    case KIND_FLOAT:
    case KIND_DOUBLE:
        return STATISTICS_DOUBLE;
    case KIND_STRING:
    case KIND_VARCHAR:
        return footer->writer_version >= WRITER_SOUND_STRINGS ? STATISTICS_STRING : 0;
    case KIND_DATE:
        return STATISTICS_DATE;
    case KIND_TIMESTAMP:
    case KIND_INSTANT:
        return footer->writer_version >= WRITER_UTC_STATISTICS ? STATISTICS_TIMESTAMP : 0;
    default:
        return 0;
    }
}

static Range range_of(TrCall *call, const Footer *footer, const FileType *type, Message statistics)
{
    Range range = { .has_values = true, .has_nulls = true };
    Entry column;
    for (size_t id = 0; id <= type->id; id += column.field == METADATA_COLUMN) {
        if (!message_next(&statistics, &column))
            return range;
    }
    Entry entry;
    range.has_values = !message_find(column.body, STATISTICS_VALUES, &entry) || entry.number;
    range.has_nulls = !message_find(column.body, STATISTICS_HAS_NULL, &entry) || entry.number;
    unsigned field = range_field(footer, type->kind);
    if (field && message_find(column.body, field, &entry)) {
        bool utc = field == STATISTICS_TIMESTAMP;
        range.least = bound(call, type, entry.body, utc ? RANGE_LEAST_UTC : RANGE_LEAST);
        range.greatest = bound(call, type, entry.body, utc ? RANGE_GREATEST_UTC : RANGE_GREATEST);
    }
    return range;
}

static bool value_may_pass(TrCall *call, TrComparison comparison, TrValue value, const Range *range)
{
    value.type = value.type == TR_INT ? TR_LONG : value.type == TR_FLOAT ? TR_DOUBLE : value.type;
    if (value.type != range->least.type || value.type != range->greatest.type ||
        (value.type == TR_DOUBLE && (isnan(value.as.real) || value.as.real == 0)))
        return true;
    int least = tr_compare(call, range->least, value);
    int greatest = tr_compare(call, range->greatest, value);
    switch (comparison) {
    case TR_EQUAL:
        return least <= 0 && greatest >= 0;
    case TR_LESS:
        return least < 0;
    case TR_LESS_EQUAL:
        return least <= 0;
    case TR_GREATER:
        return greatest > 0;
    case TR_GREATER_EQUAL:
        return greatest >= 0;
    default:
        return least != 0 || greatest != 0;
    }
}

static bool may_pass(TrCall *call, const TrPredicate *test, const Range *range)
{
    if (test->comparison == TR_IS_NULL)
        return range->has_nulls;
    bool passes = test->comparison == TR_IS_NOT_NULL;
    for (size_t i = 0; !passes && i < test->value_count; i++)
        passes = value_may_pass(call, test->comparison, test->values[i], range);
    return passes && range->has_values;
}

bool stripe_may_pass(TrCall *call, const TrScan *scan, const Footer *footer, Message statistics)
{
    const FileType *root = footer->root;
    const TrField *schema = scan->schema;
    /* The nulls of a row that is null are not counted for its columns. */
    bool has_null_rows =
        root->id != NO_COLUMN && range_of(call, footer, root, statistics).has_nulls;
    for (const TrPredicate *test = scan->predicates; test; test = test->next) {
        if (!schema || test->column >= schema->count)
            continue;
        size_t at = merge_find(schema, test->column, &root->field);
        Range range = at == NO_FIELD ? (Range){ .has_nulls = true }
                                     : range_of(call, footer, root->children[at], statistics);
        range.has_nulls |= has_null_rows;
        if (!may_pass(call, test, &range))
            return false;
    }
    return true;
}
