/* assemble.h - builds tuples, bags and maps from their columns' levels, one row at a time. */
#pragma once

#include "column.h"
#include "plan.h"

/* How a flat column's part of the batch in hand has been read. */
typedef enum Reading {
    READ_NOT,
    READ_AS_INDEXES,
    READ_AS_VALUES,
} Reading;

/* A column, and the entries that have been decoded from it. */
typedef struct Cursor {
    Column column;
    Reading reading;
    Bytes indexes;
    struct Entries *entries; /* From malloc, when first needed. */
    size_t next;
    size_t count;
} Cursor;

typedef struct Assembler {
    TrCall *call;
    Cursor *cursors; /* One for each of the plan's columns. */
    size_t made;     /* About how many bytes it has taken from tr_alloc. */
    bool failed;     /* It has failed the call. */
} Assembler;

/* The field of the next row. Texts from a dictionary last until its column is started again. */
TrValue assemble_field(Assembler *assembler, const Node *node);

static inline bool cursor_is_done(const Cursor *cursor)
{
    return cursor->next == cursor->count && column_is_done(&cursor->column);
}
