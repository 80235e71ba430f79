/* table.h - the first rows of a relation, kept as text that is safe to show, and drawn aligned.
 * Set `schema` and `most_rows` and zero the rest. A TextTable belongs to one thread at a time. */
#pragma once

#include "session/display/console.h"
#include "value/batch.h"
#include "value/schema.h"

#define NULL_TEXT "NULL"

typedef struct TableRow {
    const char **cells; /* NULL stands for null. */
    size_t count;       /* Rows differ where there is no schema. */
} TableRow;

typedef struct TextTable {
    const Field *schema;
    size_t most_rows;
    size_t narrowest; /* Optional: the columns that text may be cut to. */
    size_t labels;    /* Optional: how many of the first columns name the row, and are never cut. */

    TableRow *rows;
    size_t row_count;
    uint64_t seen; /* Rows offered, kept or not. */
    size_t width;  /* Of the widest row, or of the schema. */
    Error error;
    Arena arena;
} TextTable;

void table_add(TextTable *table, const Value *fields, size_t count);
BatchSink table_sink(TextTable *table);
void table_free(TextTable *table); /* Leaves it empty and usable. */

/* Fails if a row could not be kept. */
bool table_is_sound(const TextTable *table, Error *err);

/* Draws it no wider than look.width, or if cutting long text is not enough, as a block for each
 * row, with whole values. `typed` adds the types to the names. */
bool table_print(TextTable *table, bool typed, DisplayStyle look, Buffer *out, Error *err);

/* Adds a line that tells how many rows are shown, and whether there are more. */
void table_print_count(const TextTable *table, DisplayStyle look, Buffer *out);
