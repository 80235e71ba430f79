/* steps.h - decodes rows by a tree of steps, which is planned once for each file.
 * The plan settles which fields are skipped, where the others go, and how each is converted.
 * Threads share it. Values point into the block that they were decoded from. */
#pragma once

#include "arguments.h"

typedef enum Action {
    STEP_SKIP,
    STEP_NULL,
    STEP_BOOLEAN,
    STEP_INT,
    STEP_LONG,
    STEP_FLOAT,
    STEP_DOUBLE,
    STEP_TEXT, /* A string or bytes. */
    STEP_FIXED,
    STEP_ENUM,
    STEP_LOGICAL, /* Converts what `inner` gives, */
    STEP_WIDEN,   /* as does this. */
    STEP_TUPLE,   /* Of a record's fields. */
    STEP_WRAP,    /* A tuple of nulls, but for what `inner` gives. */
    STEP_BAG,
    STEP_MAP,
    STEP_UNION,
    STEP_MISMATCH, /* The reader's schema has no place for this branch. */
} Action;

/* A field that only the reader's schema has. */
typedef struct DefaultField {
    size_t slot;
    TrValue encoded;
    const struct Step *step;
    const struct DefaultField *next;
} DefaultField;

typedef struct Step {
    Action action;
    TrType type;             /* Of its values. */
    const AvroType *written; /* What it reads. */
    size_t slot;             /* Where STEP_WRAP puts its value. */
    size_t width;            /* Of its tuples. */
    const struct Step *inner;
    const struct Step **members; /* One for each of those of `written`, */
    size_t *slots;               /* and for a record, its place in the tuple. */
    TrValue *symbols;            /* Null for one that the reader lacks. */
    const DefaultField *defaults;
    const AvroType *reader; /* With `next`, this lists a record's untyped steps. */
    struct Step *next;
} Step;

/* The step that gives a row as a tuple shaped like `schema`, or as null. `reader` and `wanted` may
 * be NULL. From tr_alloc, and NULL after failing the call. */
const Step *avro_plan(TrCall *call, Dialect dialect, const char *file, AvroType *written,
                      AvroType *reader, const TrField *schema, const TrWanted *wanted);

typedef struct Decoder {
    Cursor in;
    TrCall *call;
    size_t depth;
    uint64_t empty_values; /* Those that took no bytes, which a block's size does not bound. */
} Decoder;

/* Whether the bytes that are left could hold so many of a type. If not, it is a fault. */
bool avro_check_count(Decoder *decoder, const AvroType *type, uint64_t count);

/* Fills step->width cells. Those that no field goes to are left alone, and should be null. */
void avro_decode_row(Decoder *decoder, const Step *step, TrValue *cells);
