/* arrow.h - rows to and from Arrow's C data and stream interfaces. Nothing here knows Python.
 * The three structs are the ones that Arrow's specification fixes. */
#pragma once

#include <trotter/trotter.h>

typedef struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *schema);
    void *private_data;
} ArrowSchema;

typedef struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *array);
    void *private_data;
} ArrowArray;

typedef struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *stream, ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *stream, ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *stream);
    void (*release)(struct ArrowArrayStream *stream);
    void *private_data;
} ArrowArrayStream;

#define ARROW_CAPSULE "arrow_array_stream"

/* ---- arrow_export.c ---- */

/* The caller releases `out`, which borrows nothing. False if memory ran out. */
bool arrow_export_schema(const TrField *relation, ArrowSchema *out);

typedef struct ArrowChunk {
    TrCall *call;
    size_t bytes;
    bool is_last; /* The cursor has ended, and closing it tells whether it failed. */
    bool failed;
    const char *bad_text; /* The field that failed it by not being UTF-8, unless memory ran out. */
} ArrowChunk;

/* Fetches a few megabytes of rows into `out`, for the caller to release. It has no `release` if
 * there were none, or after a failure. */
ArrowChunk arrow_export_rows(TrCursor *cursor, ArrowArray *out);

/* ---- arrow_import.c ---- */

/* A copy of one element. Its type must be one that trotter/_schemas.py accepts. */
TrValue arrow_value(TrCall *call, const ArrowSchema *type, const ArrowArray *array, int64_t index);
