/* shape.h - sees a file's schema as Pig's tuples, bags and maps. */
#pragma once

#include "types.h"

typedef struct Shape {
    TrField field;
    /* One for each of field.fields. A map's keys come after its values. */
    struct Shape *children;
    unsigned definition;  /* Below this level the value is null. */
    const Element *items; /* What repeats in a bag or a map. */
    ColumnType column;    /* Of a scalar. */
} Shape;

/* The shape of a row, from tr_alloc. NULL after failing the call. */
const Shape *shape_of_rows(TrCall *call, const Element *root, bool pig_types);
