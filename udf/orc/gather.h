/* gather.h - the columns that a schema is stored as, and the values that a stripe has for them. */
#pragma once

#include "protobuf.h"
#include "settings.h"

enum {
    STORED_SCALE = 18 /* Of a bigdecimal. All parts of an output must agree on it. */
};

typedef struct Gathered {
    Kind kind;
    TrType type;
    const char *name; /* As its struct calls it, or else its nearest ancestor's. */
    size_t id;
    struct Gathered *children;
    size_t count;
    bool unwraps; /* A list of the one field of a bag's tuples. */

    size_t rows;
    size_t nulls;
    Bytes present; /* A byte for each row, once there is a null. */
    /* For those that are not null: TrValues for text, a byte for a boolean, an Unscaled for a big
     * number, a double for a real, nothing for a struct, and an int64_t for any other. */
    Bytes values;
    struct Gathered *next; /* By id. */
} Gathered;

/* NULL after failing the call. The caller frees it; its names are from tr_alloc. */
Gathered *gather_plan(TrCall *call, const TrField *schema, const Settings *settings);
bool gather_value(TrCall *call, Gathered *column, TrValue value); /* False after failing. */
void gather_free(Gathered *root);                                 /* Accepts NULL. */
