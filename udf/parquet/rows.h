/* rows.h - reads the rows of a row group into batches. Each thread has its own RowReader. */
#pragma once

#include "assemble.h"

/* What begin_file leaves for all threads. */
typedef struct RowGroup {
    uint64_t id; /* No other row group of this run has it. */
    uint64_t rows;
    const Plan *plan;
    const Chunk *chunks; /* One for each of the plan's columns. */
    bool is_remote;
    uint64_t split_count;
} RowGroup;

/* Zero it at first. */
typedef struct RowReader {
    ColumnInput input;
    Cursor *cursors;
    size_t capacity;
    Bytes shared; /* All of the chunks, when one read serves them. */
    uint64_t group_id;
    uint64_t next_row;
    unsigned untested; /* Batches to go before the predicates are tried again. */
} RowReader;

/* `first` must be 0 unless every field is flat. A later part of the same row group goes on from
 * where the last one ended. */
void rows_read(TrCall *call, TrScan *scan, RowReader *reader, const RowGroup *group, uint64_t first,
               uint64_t count);
void rows_free(RowReader *reader);
