/* table.h - the first rows of a relation, kept as text that is safe to show, and drawn aligned.
 * Set `schema` and `most_rows` and zero the rest. A Table belongs to one thread at a time. */
#ifndef TROTTER_SESSION_DISPLAY_TABLE_H
#define TROTTER_SESSION_DISPLAY_TABLE_H

#include "session/display/console.h"
#include "value/batch.h"
#include "value/schema.h"

#define NULL_TEXT "NULL"

typedef struct TableRow {
    const char **cells; /* NULL stands for null. */
    size_t count;       /* Rows differ where there is no schema. */
} TableRow;

typedef struct Table {
    const Field *schema;
    size_t most_rows;

    TableRow *rows;
    size_t row_count;
    uint64_t seen; /* Rows offered, kept or not. */
    size_t width;  /* Of the widest row, or of the schema. */
    Error error;
    Arena arena;
} Table;

void table_add(Table *table, const Value *fields, size_t count);
BatchSink table_sink(Table *table);
void table_free(Table *table); /* Leaves it empty and usable. */

/* Fails if a row could not be kept. */
bool table_is_sound(const Table *table, Error *err);

/* Draws it no wider than look.width. `typed` adds the types under the names. */
bool table_print(Table *table, bool typed, DisplayStyle look, Buffer *out, Error *err);

/* Adds a line that tells how many rows are shown, and whether there are more. */
void table_print_count(const Table *table, DisplayStyle look, Buffer *out);

#endif
