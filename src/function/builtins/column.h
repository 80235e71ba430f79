/* column.h - builds a bag of one-field tuples, such as the words of a text.
 * Most are short, and are made in one allocation at the end. Failure sticks in the context. */
#pragma once

#include "value/bag.h"

enum {
    SHORT_COLUMN = 512
};

typedef struct ColumnBag {
    BagBuilder bag; /* Takes the cells whenever they fill up. */
    size_t count;
    Value cells[SHORT_COLUMN];
} ColumnBag;

static inline void column_begin(ColumnBag *column, Context *context)
{
    column->bag = bag_begin(context);
    column->count = 0;
}

void column_flush(ColumnBag *column);

/* What the value points at must last as long as the bag. */
static inline void column_add(ColumnBag *column, Value value)
{
    if (column->count == SHORT_COLUMN)
        column_flush(column);
    column->cells[column->count++] = value;
}

Value column_end(ColumnBag *column);
