/* A batch ends where the page of any flat column does, so that texts need no copy. Nested fields
 * are built first, as their size may end it sooner. Then come the columns that predicates test, and
 * the others only if some row has passed. A column with a dictionary is tested once for each entry,
 * and stays as indexes until it is known which rows need a value. */
#include "batch.h"

#include "predicates.h"

enum {
    UNTESTED_BATCHES = 15,
    MOST_CONVERTED = 16 << 10, /* Entries of a dictionary, as converting them may take memory. */
};

typedef struct Step {
    TrScan *scan;
    RowReader *reader;
    const Plan *plan;
    size_t count;     /* Of the file's rows. */
    uint16_t *passed; /* Those that go into the batch, if they are fewer. */
    size_t kept;
} Step;

static Cursor *cursor_of(const Step *step, size_t field)
{
    return &step->reader->cursors[step->plan->fields[field].first];
}

static bool fit_pages(Step *step)
{
    for (size_t f = 0; step->count && f < step->plan->width; f++) {
        if (!node_is_flat(&step->plan->fields[f]))
            continue;
        Cursor *cursor = cursor_of(step, f);
        cursor->reading = READ_NOT;
        step->count = smaller(step->count, column_available(&cursor->column));
    }
    return step->count > 0;
}

static bool is_nested(const Node *node)
{
    return node->shape && !node_is_flat(node);
}

static bool read_nested(Step *step)
{
    const Plan *plan = step->plan;
    size_t first = 0;
    while (first < plan->width && !is_nested(&plan->fields[first]))
        first++;
    Assembler assembler = { .call = step->reader->input.call, .cursors = step->reader->cursors };
    for (size_t r = 0; first < plan->width && r < step->count && !assembler.failed; r++) {
        for (size_t f = first; f < plan->width; f++) {
            if (is_nested(&plan->fields[f]))
                step->scan->columns[f][r] = assemble_field(&assembler, &plan->fields[f]);
        }
        if (assembler.made > step->scan->memory / 8)
            step->count = r + 1;
    }
    return !assembler.failed;
}

/* ---- Testing rows ---- */

static void list_rows(uint16_t *rows, size_t count)
{
    for (size_t r = 0; r < count; r++)
        rows[r] = (uint16_t)r;
}

static bool is_for_field(const Step *step, const TrPredicate *predicate, size_t field)
{
    return predicate->column == field && predicate_tests_rows(predicate, step->plan);
}

/* For each entry of the dictionary and its null, 1 if it may pass all the field's predicates. */
static const uint8_t *judge_dictionary(const Step *step, size_t field)
{
    TrCall *call = step->reader->input.call;
    Column *column = &cursor_of(step, field)->column;
    size_t size = column->values.dictionary_size + 1;
    if (column->verdicts.length > 0)
        return column->verdicts.data;
    uint8_t *verdicts = bytes_renew(&column->verdicts, size);
    if (!verdicts)
        return NULL;
    column->verdicts.length = size;
    memset(verdicts, 0, size);
    for (size_t first = 0; first < size; first += STEP) {
        TrValue entries[STEP];
        uint16_t passed[STEP];
        size_t count = smaller(size - first, STEP);
        memcpy(entries, column->values.dictionary + first, count * sizeof *entries);
        column_type_convert(call, column->type, entries, count);
        list_rows(passed, count);
        for (const TrPredicate *p = step->scan->predicates; p; p = p->next) {
            if (is_for_field(step, p, field))
                count = predicate_narrow(call, p, entries, passed, count);
        }
        for (size_t i = 0; i < count; i++)
            verdicts[first + passed[i]] = 1;
    }
    return verdicts;
}

static bool test_indexes(Step *step, size_t field)
{
    Cursor *cursor = cursor_of(step, field);
    const uint8_t *verdicts = judge_dictionary(step, field);
    uint32_t *indexes = bytes_renew(&cursor->indexes, step->count * sizeof *indexes);
    if (!verdicts || !indexes)
        return out_of_memory(step->reader->input.call);
    if (!column_read_indexes(&cursor->column, step->count, indexes))
        return false;
    cursor->reading = READ_AS_INDEXES;
    uint16_t *passed = step->passed;
    size_t kept = 0;
    for (size_t i = 0, count = step->kept; i < count; i++) {
        uint16_t row = passed[i];
        passed[kept] = row;
        kept += verdicts[indexes[row]];
    }
    step->kept = kept;
    return true;
}

static bool test_values(Step *step, const TrPredicate *predicate)
{
    TrCall *call = step->reader->input.call;
    Cursor *cursor = cursor_of(step, predicate->column);
    TrValue *values = step->scan->columns[predicate->column];
    if (cursor->reading == READ_NOT) {
        if (!column_read(&cursor->column, step->count, values, NULL))
            return false;
        column_type_convert(call, cursor->column.type, values, step->count);
        cursor->reading = READ_AS_VALUES;
    }
    step->kept = predicate_narrow(call, predicate, values, step->passed, step->kept);
    return true;
}

static bool is_tested_by_indexes(const Column *column)
{
    return column_has_indexes(column) && (column->type->conversion == CONVERT_NOTHING ||
                                          column->values.dictionary_size <= MOST_CONVERTED);
}

/* The FILTER tests the rows again, so this pays only while it drops most of them. */
static bool test_rows(Step *step)
{
    RowReader *reader = step->reader;
    bool is_due = step->scan->predicates && !reader->untested;
    reader->untested -= reader->untested > 0;
    step->kept = step->count;
    if (!is_due)
        return true;
    list_rows(step->passed, step->count);
    for (const TrPredicate *p = step->scan->predicates; p && step->kept > 0; p = p->next) {
        if (!predicate_tests_rows(p, step->plan))
            continue;
        const Cursor *cursor = cursor_of(step, p->column);
        if (is_tested_by_indexes(&cursor->column)
                ? cursor->reading == READ_NOT && !test_indexes(step, p->column)
                : predicate_is_quick(p) && !test_values(step, p))
            return false;
    }
    if (step->kept > step->count / 2) {
        step->kept = step->count;
        reader->untested = UNTESTED_BATCHES;
        list_rows(step->passed, step->count);
    }
    return true;
}

/* ---- Filling the batch ---- */

static void drop_failed(const Step *step, TrValue *values)
{
    if (step->kept == step->count)
        return;
    const uint16_t *passed = step->passed;
    for (size_t r = 0, kept = step->kept; r < kept; r++)
        values[r] = values[passed[r]];
}

static void look_up_passed(const Step *step, const Column *column, const uint32_t *indexes,
                           TrValue *values)
{
    const TrValue *dictionary = column->values.dictionary;
    const uint16_t *passed = step->passed;
    for (size_t r = 0, kept = step->kept; r < kept; r++)
        values[r] = dictionary[indexes[passed[r]]];
}

/* Reads the values of the rows that passed, as they are stored. */
static bool read_passed(const Step *step, Cursor *cursor, TrValue *values)
{
    Column *column = &cursor->column;
    if (cursor->reading == READ_AS_INDEXES) {
        look_up_passed(step, column, (const void *)cursor->indexes.data, values);
    } else if (step->kept == 0) {
        return column_skip(column, step->count);
    } else if (step->kept < step->count && column_has_indexes(column)) {
        uint32_t indexes[STEP];
        if (!column_read_indexes(column, step->count, indexes))
            return false;
        look_up_passed(step, column, indexes, values);
    } else {
        if (!column_read(column, step->count, values, NULL))
            return false;
        drop_failed(step, values);
    }
    return true;
}

static bool finish_field(const Step *step, size_t field)
{
    const Node *node = &step->plan->fields[field];
    TrValue *values = step->scan->columns[field];
    if (!node->shape) {
        memset(values, 0, step->kept * sizeof *values);
        return true;
    }
    Cursor *cursor = cursor_of(step, field);
    if (!node_is_flat(node) || cursor->reading == READ_AS_VALUES) {
        drop_failed(step, values);
        return true;
    }
    if (!read_passed(step, cursor, values))
        return false;
    column_type_convert(step->reader->input.call, cursor->column.type, values, step->kept);
    return true;
}

size_t batch_read(TrScan *scan, RowReader *reader, const Plan *plan, uint64_t most)
{
    uint16_t passed[STEP];
    Step step = { scan, reader, plan, smaller(most, smaller(scan->capacity, STEP)), passed, 0 };
    if (!fit_pages(&step) || !read_nested(&step) || !test_rows(&step))
        return 0;
    for (size_t f = 0; f < plan->width; f++) {
        if (scan->columns[f] && !finish_field(&step, f))
            return 0;
    }
    scan->rows = step.kept;
    return tr_emit(scan) ? step.count : 0;
}
