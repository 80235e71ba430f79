/* plan.h - which of a file's columns a script needs, and how they make its fields.
 * A plan comes from tr_alloc in begin_file, and all threads then read it. */
#pragma once

#include "shape.h"

/* Makes one value. */
typedef struct Node {
    const Shape *shape;  /* NULL for a null. */
    const TrField *cast; /* The type to convert it to, or NULL. */
    /* A tuple's or a bag's fields, or a map's value and key. One more follows the `count`. It is
     * read and dropped, to give the levels where no field has a column. */
    struct Node *children;
    size_t count;
    size_t first; /* Its columns among the plan's, up to `end`. */
    size_t end;
} Node;

typedef struct Plan {
    Node *fields; /* One for each column of the batch. */
    size_t width;
    const ColumnType **columns;
    size_t column_count;
} Plan;

typedef enum Matching {
    MATCH_MERGED, /* The scan's schema was merged from the files. */
    MATCH_NAMES,  /* It was given, and so may differ in its types. */
    MATCH_PLACES, /* The same, and it names the columns by position. */
} Matching;

/* False after failing the call. */
bool plan_make(TrCall *call, const TrScan *scan, const Shape *row, size_t file_columns,
               Matching matching, Plan *plan);

/* Whether the field is one column with one entry for each row. */
static inline bool node_is_flat(const Node *node)
{
    return node->shape && !node->children && !node->cast;
}
