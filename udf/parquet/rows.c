/* A batch ends where the page of any flat column does, so that texts need no copy. Nested fields
 * are built first, as their size may end it sooner. Then come the columns that predicates test, and
 * the others only if some row has passed. */
#include "rows.h"

#include "predicates.h"

enum {
    SHORTEST_READ = 8 << 10,
    LOCAL_READ = 128 << 10,
    REMOTE_READ = 32 << 20,
    REMOTE_GAP = 1 << 20, /* Unwanted bytes that cost less than another request. */
    UNTESTED_BATCHES = 15,
};

void rows_free(RowReader *reader)
{
    for (size_t c = 0; c < reader->capacity; c++) {
        column_free(&reader->cursors[c].column);
        free(reader->cursors[c].entries);
    }
    free(reader->cursors);
    bytes_free(&reader->shared);
    *reader = (RowReader){ 0 };
}

/* ---- Starting a row group ---- */

/* Fetches all the chunks at once, if they are small and lie close together. */
static bool share_one_read(RowReader *reader, const RowGroup *group, size_t memory)
{
    size_t count = group->plan->column_count;
    uint64_t start = UINT64_MAX, end = 0, wanted = 0;
    for (const Chunk *chunk = group->chunks; chunk < group->chunks + count; chunk++) {
        start = smaller(start, chunk->offset);
        end = larger(end, chunk->offset + chunk->length);
        wanted += chunk->length;
    }
    uint64_t length = end - start, gaps = group->is_remote ? (count - 1) * REMOTE_GAP : 0;
    if (count < 2 || length > wanted + gaps ||
        length > smaller(memory / 4, group->is_remote ? REMOTE_READ : LOCAL_READ))
        return true;
    uint8_t *bytes = bytes_renew(&reader->shared, length);
    if (!bytes)
        return out_of_memory(reader->input.call);
    for (size_t c = 0; c < count; c++)
        column_lend(&reader->cursors[c].column, (Span){ bytes, bytes + length }, start);
    return tr_read_at(reader->input.call, reader->input.file, bytes, length, start);
}

static bool start_group(TrCall *call, TrScan *scan, RowReader *reader, const RowGroup *group)
{
    size_t count = group->plan->column_count;
    if (count >= reader->capacity) {
        rows_free(reader);
        reader->cursors = calloc(count + 1, sizeof(Cursor));
        if (!reader->cursors)
            return out_of_memory(call);
        reader->capacity = count + 1;
    }
    size_t share = larger(scan->memory / 4 / larger(count, 1), SHORTEST_READ);
    reader->input =
        (ColumnInput){ call, scan->file,
                       smaller(share, group->is_remote ? REMOTE_READ : LOCAL_READ), group->id,
                       group->split_count > 1 ? group->rows / group->split_count : UINT64_MAX };
    reader->next_row = 0;
    for (size_t c = 0; c < count; c++) {
        Cursor *cursor = &reader->cursors[c];
        column_start(&cursor->column, &reader->input, group->plan->columns[c], group->chunks[c]);
        cursor->next = cursor->count = 0;
    }
    return share_one_read(reader, group, scan->memory);
}

/* ---- One batch ---- */

typedef struct Step {
    TrScan *scan;
    RowReader *reader;
    const Plan *plan;
    size_t count;          /* Of the file's rows. */
    uint16_t passed[STEP]; /* Those that go into the batch, if they are fewer. */
    size_t kept;
    bool is_tested;
} Step;

static Column *column_of(const Step *step, size_t field)
{
    return &step->reader->cursors[step->plan->fields[field].first].column;
}

static bool fit_pages(Step *step)
{
    for (size_t f = 0; step->count && f < step->plan->width; f++) {
        if (node_is_flat(&step->plan->fields[f]))
            step->count = smaller(step->count, column_available(column_of(step, f)));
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

/* Whether a predicate before `end` has had the field read. */
static bool is_read_for_test(const Step *step, size_t field, const TrPredicate *end)
{
    for (const TrPredicate *p = step->scan->predicates; step->is_tested && p != end; p = p->next) {
        if (p->column == field && predicate_tests_rows(p, step->plan))
            return true;
    }
    return false;
}

/* The FILTER tests the rows again, so this pays only while it drops most of them. */
static bool test_rows(Step *step)
{
    RowReader *reader = step->reader;
    step->kept = step->count;
    step->is_tested = step->scan->predicates && step->plan->column_count > 1 && !reader->untested;
    reader->untested -= reader->untested > 0;
    if (!step->is_tested)
        return true;
    for (size_t r = 0; r < step->count; r++)
        step->passed[r] = (uint16_t)r;
    for (const TrPredicate *p = step->scan->predicates; p; p = p->next) {
        if (!predicate_tests_rows(p, step->plan))
            continue;
        Column *column = column_of(step, p->column);
        TrValue *values = step->scan->columns[p->column];
        if (!is_read_for_test(step, p->column, p)) {
            if (!column_read(column, step->count, values, NULL))
                return false;
            column_type_convert(reader->input.call, column->type, values, step->count);
        }
        step->kept = predicate_narrow(p, values, step->passed, step->kept);
    }
    if (step->kept > step->count / 2) {
        step->kept = step->count;
        reader->untested = UNTESTED_BATCHES;
    }
    return true;
}

static bool finish_field(Step *step, size_t field)
{
    const Node *node = &step->plan->fields[field];
    TrValue *values = step->scan->columns[field];
    if (!node->shape) {
        memset(values, 0, step->kept * sizeof *values);
        return true;
    }
    Column *column = column_of(step, field);
    bool is_unread = node_is_flat(node) && !is_read_for_test(step, field, NULL);
    if (is_unread && step->kept == 0)
        return column_skip(column, step->count);
    if (is_unread && !column_read(column, step->count, values, NULL))
        return false;
    for (size_t r = 0; step->kept < step->count && r < step->kept; r++)
        values[r] = values[step->passed[r]];
    if (is_unread)
        column_type_convert(step->reader->input.call, column->type, values, step->kept);
    return true;
}

static bool read_step(Step *step)
{
    if (!fit_pages(step) || !read_nested(step) || !test_rows(step))
        return false;
    for (size_t f = 0; f < step->plan->width; f++) {
        if (step->scan->columns[f] && !finish_field(step, f))
            return false;
    }
    step->scan->rows = step->kept;
    return tr_emit(step->scan);
}

void rows_read(TrCall *call, TrScan *scan, RowReader *reader, const RowGroup *group, uint64_t first,
               uint64_t count)
{
    const Plan *plan = group->plan;
    bool goes_on = reader->group_id == group->id && reader->next_row <= first;
    reader->group_id = 0;
    reader->input.file = scan->file;
    if (!goes_on && !start_group(call, scan, reader, group))
        return;
    for (size_t c = 0; c < plan->column_count; c++) {
        if (!column_skip(&reader->cursors[c].column, first - reader->next_row))
            return;
    }
    /* Threads that start together each load other columns. Predicates may spare a page instead. */
    for (size_t c = 0; group->split_count > 1 && !scan->predicates && c < plan->column_count; c++) {
        if (!column_preload(&reader->cursors[c].column))
            return;
    }
    Step step = { .scan = scan, .reader = reader, .plan = plan };
    for (uint64_t left = count; left > 0; left -= step.count) {
        step.count = smaller(left, smaller(scan->capacity, STEP));
        if (!read_step(&step))
            return;
    }
    reader->group_id = group->id;
    reader->next_row = first + count;
    for (size_t c = 0; reader->next_row == group->rows && c < plan->column_count; c++) {
        if (!cursor_is_done(&reader->cursors[c]))
            column_is_damaged(&reader->cursors[c].column, "there are more values than rows");
    }
}
