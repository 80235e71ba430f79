#include "exec/operators/join_rows.h"

#include "base/interrupt.h"
#include "base/pages.h"

#include <stdlib.h>

/* Memory comes in chunks, which are cut into blocks for the partitions. */
#define LARGEST_CHUNK (16 * MIB)

struct JoinChunk {
    JoinChunk *next;
    size_t size;
};

void join_rows_free(JoinRows *rows, Workspace *workspace)
{
    for (JoinChunk *chunk; (chunk = rows->chunks);) {
        rows->chunks = chunk->next;
        pages_free(chunk, chunk->size);
    }
    budget_return(&workspace->resident, rows->charged);
    buffer_free(&rows->pieces);
    *rows = (JoinRows){ 0 };
}

/* ---- Adding ---- */

static bool add_chunk(JoinRows *rows, size_t size, Error *err)
{
    JoinChunk *chunk = pages_alloc(size);
    if (!chunk)
        return error_no_memory(err);
    *chunk = (JoinChunk){ rows->chunks, size };
    rows->chunks = chunk;
    rows->unused = (char *)(chunk + 1);
    rows->unused_size = size - sizeof *chunk;
    bool is_in_reach_of_links = ((uintptr_t)chunk + size) >> 8 * JOIN_LINK_SIZE == 0;
    return is_in_reach_of_links || error_no_memory(err);
}

static bool add_budgeted_chunk(JoinRows *rows, size_t least, Context *context)
{
    Budget *resident = &context->workspace->resident;
    size_t size = size_min(size_min(3 * rows->charged, LARGEST_CHUNK), resident->limit / 16);
    size =
        sizeof(JoinChunk) + size_max(size_max(size, (size_t)JOIN_PARTITIONS * JOIN_BLOCK), least);
    if (size > LARGEST_RECORD || !budget_take(resident, size))
        return false;
    rows->charged += size;
    return add_chunk(rows, size, &context->error);
}

static void take_block(JoinRows *rows, size_t partition, size_t size)
{
    rows->open[partition].start = rows->open[partition].end = rows->unused;
    rows->room[partition] = size - RECORD_SLACK;
    rows->unused += size;
    rows->unused_size -= size;
}

/* The caller checks pieces.failed. */
static void end_piece(JoinRows *rows, size_t partition)
{
    JoinPiece *piece = &rows->open[partition];
    piece->partition = partition;
    piece->number = rows->pieces.length;
    if (piece->end != piece->start)
        buffer_add(&rows->pieces, piece, sizeof *piece);
    piece->start = piece->end;
}

static bool end_pieces(JoinRows *rows, Error *err)
{
    for (size_t i = 0; i < JOIN_PARTITIONS; i++)
        end_piece(rows, i);
    return !rows->pieces.failed || error_no_memory(err);
}

bool join_rows_begin_piece(JoinRows *rows, size_t partition, size_t size, Context *context)
{
    end_piece(rows, partition);
    rows->open[partition].slice = context->slice;
    if (size <= rows->room[partition])
        return true;
    size_t block = size_max(size + RECORD_SLACK, JOIN_BLOCK);
    if (block > rows->unused_size && !add_budgeted_chunk(rows, block, context))
        return false;
    take_block(rows, partition, block);
    return true;
}

bool join_rows_merge(JoinRows *to, JoinRows *from, Error *err)
{
    if (!end_pieces(from, err))
        return false;
    buffer_add(&to->pieces, from->pieces.bytes, from->pieces.length);
    if (to->pieces.failed)
        return error_no_memory(err);
    for (JoinChunk *chunk; (chunk = from->chunks); to->chunks = chunk) {
        from->chunks = chunk->next;
        chunk->next = to->chunks;
    }
    to->records += from->records;
    to->bytes += from->bytes;
    to->charged += from->charged;
    buffer_free(&from->pieces);
    *from = (JoinRows){ 0 };
    return true;
}

/* ---- Reading ---- */

static int compare_pieces(const void *a, const void *b)
{
    const JoinPiece *first = a;
    const JoinPiece *second = b;
    if (first->slice != second->slice)
        return first->slice < second->slice ? -1 : 1;
    return (first->number > second->number) - (first->number < second->number);
}

bool join_rows_pieces(JoinRows *rows, const JoinPiece **pieces, size_t *count, Error *err)
{
    if (!end_pieces(rows, err))
        return false;
    *pieces = (const JoinPiece *)rows->pieces.bytes;
    *count = rows->pieces.length / sizeof(JoinPiece);
    if (*count)
        qsort(rows->pieces.bytes, *count, sizeof(JoinPiece), compare_pieces);
    return true;
}

/* ---- To and from a sorter ---- */

static bool sort_piece(const JoinPiece *piece, SortWriter *writer)
{
    Error *err = &writer->context->error;
    for (const char *at = piece->start; at < piece->end;) {
        Record record = record_read(at + JOIN_LINK_SIZE);
        at = record_end(record);
        if (!sort_record_begin_with(writer, record, piece->slice)->bytes)
            return error_no_memory(err);
        if (!sort_record_end(writer))
            return false;
    }
    return interrupt_check(err);
}

bool join_rows_to_sorter(JoinRows *rows, SortWriter *writer)
{
    const JoinPiece *pieces = NULL;
    size_t count = 0;
    bool moved = join_rows_pieces(rows, &pieces, &count, &writer->context->error);
    for (size_t i = 0; moved && i < count; i++)
        moved = sort_piece(&pieces[i], writer);
    join_rows_free(rows, writer->context->workspace);
    return moved;
}

bool join_rows_from_sorter(JoinRows *rows, Sorter *sorter, size_t threads, Context *context)
{
    const uint64_t records_between_checks = 1024;
    size_t block = sorter->bytes + sorter->records * JOIN_LINK_SIZE + RECORD_SLACK;
    if (!add_chunk(rows, sizeof(JoinChunk) + block, &context->error))
        return false;
    take_block(rows, 0, block);
    Merge merge = { 0 };
    if (sorter_seal(sorter, CUT_NOWHERE, threads, context) &&
        sorter_merge_open(sorter, &merge, context)) {
        char *previous = NULL;
        for (merge_start(&merge); merge.record; merge_next(&merge)) {
            Record record = *merge.record;
            bool repeats_key = previous && merge.repeats_key;
            record.key_length = repeats_key ? 0 : record.key_length;
            char *stored = join_rows_append(rows, 0, record);
            if (repeats_key)
                join_link(previous, stored);
            previous = stored;
            if (rows->records % records_between_checks == 0 && !interrupt_check(&context->error))
                break;
        }
    }
    merge_close(&merge);
    return !context_failed(context);
}
