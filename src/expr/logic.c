/* Comparisons and three-valued logic. */
#include "expr/kernels.h"
#include "value/compare.h"
#include "value/text_order.h"

#include <stdlib.h>

/* ---- Comparing ---- */

enum {
    WHEN_LESS = 1,
    WHEN_EQUAL = 2,
    WHEN_GREATER = 4,
};

static const unsigned true_when[EXPR_KIND_COUNT] = {
    [EXPR_EQUAL] = WHEN_EQUAL,     [EXPR_NOT_EQUAL] = WHEN_LESS | WHEN_GREATER,
    [EXPR_LESS] = WHEN_LESS,       [EXPR_LESS_EQUAL] = WHEN_LESS | WHEN_EQUAL,
    [EXPR_GREATER] = WHEN_GREATER, [EXPR_GREATER_EQUAL] = WHEN_GREATER | WHEN_EQUAL,
};

typedef int Comparer(Context *context, Value a, Value b);

static inline int compare_integers(Context *context, Value a, Value b)
{
    (void)context;
    return (a.as.integer > b.as.integer) - (a.as.integer < b.as.integer);
}

static inline int compare_doubles(Context *context, Value a, Value b)
{
    int order = (a.as.real > b.as.real) - (a.as.real < b.as.real);
    bool is_decided = (order != 0) | (a.as.integer == b.as.integer);
    return is_decided ? order : value_compare(context, a, b); /* NaN, and zeros of each sign. */
}

static inline int compare_words(const char *a, const char *b)
{
    uint64_t left = __builtin_bswap64(load64(a));
    uint64_t right = __builtin_bswap64(load64(b));
    return (left > right) - (left < right);
}

static inline int compare_texts(Context *context, Value a, Value b)
{
    (void)context;
    size_t common = size_min(a.length, b.length);
    int first = common >= 8 ? compare_words(a.as.text, b.as.text) : 0;
    /* Two words cover a date, and weights spare a branch on which of them decides. */
    if (common >= 8 && common <= 16)
        return 4 * first + 2 * compare_words(a.as.text + common - 8, b.as.text + common - 8) +
               (a.length > b.length) - (a.length < b.length);
    return first ? first : bytes_compare(a.as.text, a.length, b.as.text, b.length);
}

/* Tests equality alone, which the lengths or the first bytes usually decide. */
static inline int texts_differ(Context *context, Value a, Value b)
{
    (void)context;
    if (a.length != b.length || a.length == 0)
        return a.length != b.length;
    int first_differs = a.as.text[0] != b.as.text[0];
    return a.length == 1 || first_differs ? first_differs
                                          : memcmp(a.as.text, b.as.text, a.length) != 0;
}

ALWAYS_INLINE void compare_rows(const Step *step, Comparer *compare, Selection rows, Value *out)
{
    Context *context = step_context(step);
    unsigned outcomes = true_when[step->expr->kind];
    Vector lefts = step->args[0]->out;
    Vector rights = step->args[1]->out;
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = rows.at[i];
        Value left = cell_at(lefts, row);
        Value right = cell_at(rights, row);
        if (left.type == TR_NULL || right.type == TR_NULL) {
            out[row] = tr_null();
            continue;
        }
        int order = compare(context, left, right);
        out[row] = tr_boolean(outcomes >> ((order >= 0) + (order > 0)) & 1);
    }
}

static void check_text_order(const Step *step, Selection rows)
{
    for (size_t i = 0; i < rows.count; i++)
        text_order_check_pair(step_context(step), cell_at(step->args[0]->out, rows.at[i]),
                              cell_at(step->args[1]->out, rows.at[i]), step->expr->where);
}

bool run_comparison(Step *step, Selection rows, Value *out)
{
    const Expr *expr = step->expr;
    Type type = expr->args[0]->type.type;
    bool alike = type == expr->args[1]->type.type;
    if (alike && type == TR_BYTEARRAY && expr->kind > EXPR_NOT_EQUAL)
        check_text_order(step, rows);
    if (alike && (type == TR_INT || type == TR_LONG || type == TR_DATETIME))
        compare_rows(step, compare_integers, rows, out);
    else if (alike && type == TR_CHARARRAY && expr->kind <= EXPR_NOT_EQUAL)
        compare_rows(step, texts_differ, rows, out);
    else if (alike && type == TR_CHARARRAY)
        compare_rows(step, compare_texts, rows, out);
    else if (alike && (type == TR_FLOAT || type == TR_DOUBLE))
        compare_rows(step, compare_doubles, rows, out);
    else
        compare_rows(step, value_compare, rows, out);
    return true;
}

/* ---- IN ---- */

typedef struct InList {
    Value *constants; /* Sorted. */
    size_t constant_count;
    bool has_null;
    Step **others;
    size_t other_count;
} InList;

static int compare_cells(const void *a, const void *b, void *context)
{
    return value_compare(context, *(const Value *)a, *(const Value *)b);
}

void prepare_in(Step *step)
{
    GuardedArena *arena = step->scope->arena;
    InList *list = GUARDED_NEW(arena, InList);
    list->constants = GUARDED_ARRAY(arena, Value, step->expr->arg_count);
    for (size_t i = 1; i < step->expr->arg_count; i++) {
        const Expr *item = step->expr->args[i];
        if (item->kind != EXPR_CONSTANT)
            GUARDED_PUSH(arena, list->others, list->other_count, step->args[i]);
        else if (item->value.type == TR_NULL)
            list->has_null = true;
        else
            list->constants[list->constant_count++] = item->value;
    }
    qsort_r(list->constants, list->constant_count, sizeof(Value), compare_cells,
            step_context(step));
    step->state = list;
}

static bool among_constants(Context *context, const InList *list, Value value)
{
    for (size_t low = 0, high = list->constant_count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = value_compare(context, value, list->constants[middle]);
        if (order == 0)
            return true;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}

/* Tries one more item on the rows in `open`, and returns how many stay open. */
static size_t try_item(const Step *step, Vector items, uint16_t *open, size_t count, Value *out)
{
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        size_t row = open[i];
        Value item = cell_at(items, row);
        if (value_compare(step_context(step), cell_at(step->args[0]->out, row), item) == 0) {
            out[row] = tr_boolean(true);
            continue;
        }
        if (item.type == TR_NULL)
            out[row] = tr_null();
        open[left++] = open[i];
    }
    return left;
}

bool run_in(Step *step, Selection rows, Value *out)
{
    const InList *list = step->state;
    uint16_t *open = step_row_list(step, rows.count);
    if (!open)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < rows.count; i++) {
        Value subject = cell_at(step->args[0]->out, rows.at[i]);
        bool is_null = subject.type == TR_NULL;
        bool found = !is_null && among_constants(step_context(step), list, subject);
        out[rows.at[i]] = is_null || (!found && list->has_null) ? tr_null() : tr_boolean(found);
        open[count] = rows.at[i];
        count += !is_null && !found;
    }
    for (size_t i = 0; i < list->other_count && count > 0; i++) {
        if (!step_run(list->others[i], (Selection){ open, count }))
            return false;
        count = try_item(step, list->others[i]->out, open, count, out);
    }
    return true;
}

/* ---- Logic ---- */

bool run_connective(Step *step, Selection rows, Value *out)
{
    int64_t decisive = step->expr->kind == EXPR_OR;
    uint16_t *open = step_row_list(step, rows.count);
    if (!open)
        return false;
    for (size_t i = 0; i < rows.count; i++)
        out[rows.at[i]] = tr_boolean(!decisive);
    for (size_t arg = 0; arg < step->expr->arg_count && rows.count > 0; arg++) {
        if (!step_run(step->args[arg], rows))
            return false;
        Vector truths = step->args[arg]->out;
        size_t count = 0;
        for (size_t i = 0; i < rows.count; i++) {
            size_t row = rows.at[i];
            Value truth = cell_at(truths, row);
            bool known = truth.type == TR_BOOLEAN;
            bool decides = known & (truth.as.integer == decisive);
            bool stays_known = decides | (known & (out[row].type == TR_BOOLEAN));
            out[row] = tr_number(stays_known ? TR_BOOLEAN : TR_NULL, decides == decisive);
            open[count] = (uint16_t)row;
            count += !decides;
        }
        rows = (Selection){ open, count };
    }
    return true;
}

bool run_not(Step *step, Selection rows, Value *out)
{
    Vector truths = step->args[0]->out;
    for (size_t i = 0; i < rows.count; i++) {
        Value truth = cell_at(truths, rows.at[i]);
        out[rows.at[i]] = truth.type == TR_BOOLEAN ? tr_boolean(!truth.as.integer) : tr_null();
    }
    return true;
}

bool run_is_null(Step *step, Selection rows, Value *out)
{
    Vector values = step->args[0]->out;
    for (size_t i = 0; i < rows.count; i++)
        out[rows.at[i]] = tr_boolean(cell_at(values, rows.at[i]).type == TR_NULL);
    return true;
}

static bool take_branch(Step *branch, Selection rows, Value *out)
{
    if (!step_run(branch, rows))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        out[rows.at[i]] = cell_at(branch->out, rows.at[i]);
    return true;
}

bool run_choice(Step *step, Selection rows, Value *out)
{
    uint16_t *chosen = step_row_list(step, rows.count);
    uint16_t *open = step_row_list(step, rows.count);
    if (!chosen || !open)
        return false;
    size_t last = step->expr->arg_count - 1;
    for (size_t arg = 0; arg < last && rows.count > 0; arg += 2) {
        if (!step_run(step->args[arg], rows))
            return false;
        size_t chosen_count = 0;
        size_t open_count = 0;
        for (size_t i = 0; i < rows.count; i++) {
            uint16_t row = rows.at[i];
            Value truth = cell_at(step->args[arg]->out, row);
            bool known = truth.type == TR_BOOLEAN;
            out[row] = tr_null();
            chosen[chosen_count] = row;
            open[open_count] = row;
            chosen_count += known & (truth.as.integer != 0);
            open_count += known & (truth.as.integer == 0);
        }
        if (!take_branch(step->args[arg + 1], (Selection){ chosen, chosen_count }, out))
            return false;
        rows = (Selection){ open, open_count };
    }
    return take_branch(step->args[last], rows, out);
}
