#include "rows.h"

#include "batch.h"

enum {
    SHORTEST_READ = 8 << 10,
    LOCAL_READ = 128 << 10,
    REMOTE_READ = 32 << 20,
    REMOTE_GAP = 1 << 20, /* Unwanted bytes that cost less than another request. */
};

void rows_free(RowReader *reader)
{
    for (size_t c = 0; c < reader->capacity; c++) {
        column_free(&reader->cursors[c].column);
        bytes_free(&reader->cursors[c].indexes);
        free(reader->cursors[c].entries);
    }
    free(reader->cursors);
    bytes_free(&reader->shared);
    *reader = (RowReader){ 0 };
}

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
    for (uint64_t left = count, taken; left > 0; left -= taken) {
        if (!(taken = batch_read(scan, reader, plan, left)))
            return;
    }
    reader->group_id = group->id;
    reader->next_row = first + count;
    for (size_t c = 0; reader->next_row == group->rows && c < plan->column_count; c++) {
        if (!cursor_is_done(&reader->cursors[c]))
            column_is_damaged(&reader->cursors[c].column, "there are more values than rows");
    }
}
