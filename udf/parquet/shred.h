/* shred.h - takes rows apart into columns of levels and stored values. */
#pragma once

#include "bytes.h"
#include "format.h"

/* One column of the row group in hand. */
typedef struct Shreds {
    const Element *element; /* NULL while it is empty. */
    Bytes repetitions;      /* A byte for each entry, if the column repeats. */
    Bytes definitions;      /* A byte for each entry. */
    Bytes values;           /* A TrValue for each that is present. Texts are borrowed. */
} Shreds;

typedef struct Shredder {
    TrCall *call;
    Shreds *columns;
    bool pig_lists;
} Shredder;

/* Adds one field of so many rows. Afterwards, look for buffers that have failed. */
void shred_field(const Shredder *shredder, const Element *element, const TrValue *values,
                 size_t rows);
