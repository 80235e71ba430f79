/* footer.h - reads a file's schema, and then its row groups one at a time. */
#pragma once

#include "format.h"
#include "thrift.h"

/* One column of one row group. */
typedef struct Chunk {
    uint64_t offset;
    uint64_t length;
    uint64_t values; /* Nulls and empty lists count too. */
    int32_t compression;
} Chunk;

/* The spans lie in the footer, and start at NULL if they are unknown. Unknown counts are -1. */
typedef struct Statistics {
    Span least;
    Span greatest;
    bool is_signed; /* They are the old fields, which were always ordered as signed. */
    int64_t nulls;
    int64_t nans;
} Statistics;

typedef struct Footer {
    Element root; /* What it points at comes from tr_alloc. */
    size_t column_count;
    size_t group_count;

    Bytes tail;
    Thrift groups;
} Footer;

/* These fail the call when they return false. Free the footer in either case. */
bool footer_read(TrCall *call, const TrInputFile *file, Footer *footer);
/* The arrays have room for `column_count`. */
bool footer_next_group(TrCall *call, const TrInputFile *file, Footer *footer, uint64_t *rows,
                       Chunk *chunks, Statistics *statistics);
void footer_free(Footer *footer);
