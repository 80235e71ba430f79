#include "predicates.h"

#include "values.h"

#include <math.h>

enum {
    LONGEST_LIST = 16 /* Of an IN. Each value is compared with each of its constants. */
};

static bool is_real(TrType type)
{
    return type == TR_FLOAT || type == TR_DOUBLE;
}

static bool is_integral(TrType type)
{
    return type == TR_BOOLEAN || type == TR_INT || type == TR_LONG || type == TR_DATETIME;
}

/* The column that the predicate tests, or NULL if there is no such column with its type. */
static const ColumnType *tested_column(const TrPredicate *predicate, const Plan *plan)
{
    if (predicate->column >= plan->width || !node_is_flat(&plan->fields[predicate->column]))
        return NULL;
    const ColumnType *column = &plan->fields[predicate->column].shape->column;
    for (size_t i = 0; i < predicate->value_count; i++) {
        TrType type = predicate->values[i].type;
        if (type != column->type && !(type == TR_LONG && column->type == TR_INT) &&
            !(type == TR_DOUBLE && column->type == TR_FLOAT))
            return NULL;
    }
    return column;
}

/* ---- Row groups ---- */

/* Null if the bound is unknown, or is not ordered as the column's values are in a script. */
static TrValue read_bound(TrCall *call, const ColumnType *column, Span bytes, bool is_signed)
{
    Physical physical = column->element->physical;
    Conversion conversion = column->conversion;
    bool is_binary = physical == PHYSICAL_BYTES || physical == PHYSICAL_FIXED;
    if (!bytes.at || physical == PHYSICAL_INT96 || conversion == CONVERT_TIME ||
        conversion == CONVERT_UUID || (column->type == TR_BYTEARRAY) ||
        (is_signed && (is_binary || conversion == CONVERT_UNSIGNED)))
        return tr_null();
    TrValue bound = tr_null();
    size_t length = span_length(bytes);
    if (physical == PHYSICAL_BYTES)
        bound = value_of_bytes(column, bytes.at, length);
    else if (physical == PHYSICAL_BOOLEAN && length == 1)
        bound = tr_boolean(*bytes.at);
    else if (physical != PHYSICAL_BOOLEAN && length == element_width(column->element))
        values_read_plain(column, &bytes, 1, &bound);
    column_type_convert(call, column, &bound, 1);
    return is_real(bound.type) && isnan(bound.as.real) ? tr_null() : bound;
}

static int compare_reals(TrValue a, TrValue b)
{
    return (a.as.real > b.as.real) - (a.as.real < b.as.real);
}

static int compare_integers(TrValue a, TrValue b)
{
    return (a.as.integer > b.as.integer) - (a.as.integer < b.as.integer);
}

static int compare(TrCall *call, TrValue a, TrValue b)
{
    if (is_real(a.type))
        return compare_reals(a, b);
    if (is_integral(a.type))
        return compare_integers(a, b);
    return a.type == TR_CHARARRAY ? compare_bytes(a, b) : tr_compare(call, a, b);
}

/* Scripts order text as Java does, which is not by its bytes from U+E000 on. */
static bool is_ordered_by_bytes(TrValue value)
{
    for (size_t i = 0; value.type == TR_CHARARRAY && i < value.length; i++) {
        if ((uint8_t)value.as.text[i] >= 0xEE)
            return false;
    }
    return true;
}

/* Equal reals may be zeros of two signs, and equal decimals may differ in scale. */
static bool equals_are_same(TrType type)
{
    return !is_real(type) && type != TR_BIGDECIMAL;
}

static bool bounds_rule_out(TrCall *call, TrComparison comparison, TrValue value, TrValue least,
                            TrValue greatest, bool may_have_nan)
{
    int low = compare(call, least, value), high = compare(call, greatest, value);
    if (comparison == TR_EQUAL)
        return low > 0 || high < 0;
    if (!is_ordered_by_bytes(value))
        return false;
    bool is_exact = equals_are_same(value.type);
    if (comparison == TR_LESS || comparison == TR_LESS_EQUAL)
        return low > 0 || (low == 0 && is_exact && comparison == TR_LESS);
    if (comparison == TR_NOT_EQUAL)
        return low == 0 && high == 0 && is_exact;
    return !may_have_nan && (high < 0 || (high == 0 && is_exact && comparison == TR_GREATER));
}

static bool rules_out(TrCall *call, const TrPredicate *predicate, const ColumnType *column,
                      const Statistics *statistics, uint64_t rows)
{
    if (predicate->comparison == TR_IS_NULL)
        return statistics->nulls == 0 && statistics->least.at; /* Some writers put 0 for unknown. */
    if (statistics->nulls == (int64_t)rows)
        return true;
    TrValue least = read_bound(call, column, statistics->least, statistics->is_signed);
    TrValue greatest = read_bound(call, column, statistics->greatest, statistics->is_signed);
    if (predicate->value_count == 0 || least.type == TR_NULL || greatest.type == TR_NULL)
        return false;
    for (size_t i = 0; i < predicate->value_count; i++) {
        if (!bounds_rule_out(call, predicate->comparison, predicate->values[i], least, greatest,
                             is_real(column->type) && statistics->nans != 0))
            return false;
    }
    return true;
}

bool predicates_rule_out(TrCall *call, const TrPredicate *predicates, const Plan *plan,
                         const Statistics *statistics, uint64_t rows)
{
    for (const TrPredicate *predicate = predicates; predicate; predicate = predicate->next) {
        const ColumnType *column = tested_column(predicate, plan);
        if (column &&
            rules_out(call, predicate, column, &statistics[column->element->column], rows))
            return true;
    }
    return false;
}

/* ---- Rows ---- */

bool predicate_tests_rows(const TrPredicate *predicate, const Plan *plan)
{
    bool needs_order = predicate->value_count > 0 && predicate->comparison != TR_EQUAL;
    return tested_column(predicate, plan) && predicate->value_count <= LONGEST_LIST &&
           (!needs_order || is_ordered_by_bytes(predicate->values[0]));
}

bool predicate_is_quick(const TrPredicate *predicate)
{
    if (predicate->value_count != 1)
        return predicate->value_count == 0;
    TrType type = predicate->values[0].type;
    return is_integral(type) || is_real(type) ||
           (type == TR_CHARARRAY && predicate->comparison == TR_EQUAL);
}

static size_t narrow_to_text(TrValue text, const TrValue *values, uint16_t *rows, size_t count)
{
    size_t kept = 0, passed = 0;
    for (size_t i = 0; i < count; i++) {
        rows[kept] = rows[i];
        kept += (values[rows[i]].length == text.length) & (values[rows[i]].type != TR_NULL);
    }
    for (size_t i = 0; i < kept; i++) {
        rows[passed] = rows[i];
        passed += compare_bytes(values[rows[i]], text) == 0;
    }
    return passed;
}

/* `passing` has bits for a value that is below, at or above a constant, and for a null. */
static size_t narrow_numbers(TrValue constant, bool by_real, unsigned passing,
                             const TrValue *values, uint16_t *rows, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        TrValue value = values[rows[i]];
        int order = by_real ? compare_reals(value, constant) : compare_integers(value, constant);
        rows[kept] = rows[i];
        kept += passing >> ((order + 1) | 3 * (value.type == TR_NULL)) & 1;
    }
    return kept;
}

static size_t narrow_any(TrCall *call, const TrPredicate *predicate, unsigned passing,
                         const TrValue *values, uint16_t *rows, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        TrValue value = values[rows[i]];
        bool passes = false;
        for (size_t v = 0; value.type != TR_NULL && !passes && v < predicate->value_count; v++) {
            int order = compare(call, value, predicate->values[v]);
            passes = passing >> ((order >= 0) + (order > 0)) & 1;
        }
        rows[kept] = rows[i];
        kept += passes;
    }
    return kept;
}

size_t predicate_narrow(TrCall *call, const TrPredicate *predicate, const TrValue *values,
                        uint16_t *rows, size_t count)
{
    static const uint8_t outcomes[] = {
        [TR_EQUAL] = 2,   [TR_NOT_EQUAL] = 5,     [TR_LESS] = 1,    [TR_LESS_EQUAL] = 3,
        [TR_GREATER] = 4, [TR_GREATER_EQUAL] = 6, [TR_IS_NULL] = 8, [TR_IS_NOT_NULL] = 7,
    };
    TrValue constant = predicate->value_count ? predicate->values[0] : tr_null();
    /* Where a tie decides nothing, the row stays. A NaN ties with everything here. */
    unsigned passing = outcomes[predicate->comparison] | (equals_are_same(constant.type) ? 0 : 2);
    if (!predicate_is_quick(predicate))
        return narrow_any(call, predicate, passing, values, rows, count);
    if (constant.type == TR_CHARARRAY)
        return narrow_to_text(constant, values, rows, count);
    return narrow_numbers(constant, is_real(constant.type), passing, values, rows, count);
}
