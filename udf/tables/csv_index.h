/* csv_index.h - finds the rows and fields of CSV text, which must start with a row.
 *
 *     text     a , " \n " \n c \r \n      row r starts at rows[r].start, and its fields end at
 *     ends       1        5    7          ends[rows[r].first] up to ends[rows[r + 1].first - 1]
 *
 * LF, CRLF and CR each end a row. A quote opens a field where only spaces come before it, and is
 * otherwise text. A CsvIndex belongs to one thread at a time. */
#pragma once

#include "common/csv.h"
#include "table.h"

typedef struct Dialect {
    char delimiter;
    char quote;
    char escape; /* NUL where quotes are only doubled. */
} Dialect;

typedef struct CsvRow {
    uint32_t start;
    uint32_t first;
} CsvRow;

/* Zeroed, it is ready for use. */
typedef struct CsvIndex {
    Dialect dialect;
    const char *text;
    size_t count; /* Of rows. One more marks their end. */
    CsvRow *rows;
    uint32_t *ends;
    size_t row_capacity;
    size_t end_capacity;
    size_t lines;
    bool ascii;
    bool plain;    /* Each field is a slice: all of it, or what lies between quotes at its ends. */
    bool unclosed; /* The last row ends inside quotes. */
} CsvIndex;

/* False after failing the call. */
bool csv_index(TrCall *call, CsvIndex *index, Dialect dialect, const char *text, size_t length);
void csv_index_free(CsvIndex *index);

/* The length up to and with the last row end, or 0. A CR in the last byte does not count. */
size_t csv_whole_rows(Dialect dialect, const char *text, size_t length);

/* A field's content. It is written to `room`, as long as the field, unless it is a slice. */
TrValue csv_unquote(Dialect dialect, TrValue field, char *room);
bool csv_is_slice(Dialect dialect, TrValue field);

static inline size_t csv_width(const CsvIndex *index, size_t row)
{
    return index->rows[row + 1].first - index->rows[row].first;
}

static inline TrValue csv_row_text(const CsvIndex *index, size_t row)
{
    return text_between(index->text + index->rows[row].start,
                        index->text + index->ends[index->rows[row + 1].first - 1]);
}

/* As it is written. The row must have the column. */
static inline TrValue csv_field(const CsvIndex *index, size_t row, size_t column)
{
    const uint32_t *end = &index->ends[index->rows[row].first + column];
    return text_between(index->text + (column ? end[-1] + 1 : index->rows[row].start),
                        index->text + *end);
}

/* One column of neighbouring rows that have the same width, so that its fields lie evenly. */
typedef struct CsvCells {
    const char *text;
    const uint32_t *start;
    const uint32_t *end;
    size_t start_step; /* In bytes. */
    size_t end_step;
    uint32_t gap; /* From what `start` points at to the field. */
} CsvCells;

/* From this row on. It must have the column. */
static inline CsvCells csv_cells(const CsvIndex *index, size_t row, size_t column)
{
    const uint32_t *end = &index->ends[index->rows[row].first + column];
    size_t step = csv_width(index, row) * sizeof *end;
    return column
               ? (CsvCells){ index->text, end - 1, end, step, step, 1 }
               : (CsvCells){ index->text, &index->rows[row].start, end, sizeof(CsvRow), step, 0 };
}

static inline TrValue csv_next_cell(CsvCells *cells)
{
    uint32_t start = *cells->start + cells->gap;
    TrValue field = { .type = TR_CHARARRAY,
                      .length = *cells->end - start,
                      .as.text = cells->text + start };
    cells->start = (const void *)((const char *)cells->start + cells->start_step);
    cells->end = (const void *)((const char *)cells->end + cells->end_step);
    return field;
}

/* Takes a quote off each end, if both have one. That is the content of any field that is a slice.
 */
static inline TrValue csv_within_quotes(Dialect dialect, TrValue field)
{
    if (field.length > 1 && field.as.text[0] == dialect.quote &&
        field.as.text[field.length - 1] == dialect.quote)
        return text_between(field.as.text + 1, field.as.text + field.length - 1);
    return field;
}

/* A field's content: a slice, or else from tr_alloc. */
__attribute__((always_inline)) static inline TrValue
csv_content(TrCall *call, const CsvIndex *index, TrValue field)
{
    if (!index->plain && !csv_is_slice(index->dialect, field)) {
        char *room = tr_alloc(call, field.length);
        return room ? csv_unquote(index->dialect, field, room) : tr_slice(field, 0, 0);
    }
    return csv_within_quotes(index->dialect, field);
}
