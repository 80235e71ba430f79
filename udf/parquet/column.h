/* column.h - reads one column chunk, a page at a time.
 * A page is fetched and decompressed only when one of its entries is read, so skipping is cheap.
 * A Column belongs to one thread, and keeps its buffers from chunk to chunk. Zero it at first.
 * Whatever returns false or 0 has failed the call. */
#pragma once

#include "footer.h"
#include "shared_page.h"
#include "values.h"

/* What the columns of one reader share. */
typedef struct ColumnInput {
    TrCall *call;
    const TrInputFile *file;
    size_t read_size; /* How far each column reads ahead. */
    uint64_t group_id;
    uint64_t split_rows; /* A page of more rows is shared with other threads. */
} ColumnInput;

typedef struct Page {
    int32_t type;
    int32_t size;
    int32_t stored_size;
    int32_t count;
    int32_t encoding;
    int32_t level_encodings[2]; /* Of repetition, and of definition. */
    int32_t level_sizes[2];     /* The same, in version 2. */
    bool is_compressed;
    bool has_checksum;
    uint32_t checksum;
    uint64_t offset; /* Of what follows the header. */
} Page;

typedef struct Column {
    const ColumnInput *input;
    const ColumnType *type;
    Chunk chunk;        /* Its `values` count down as pages are reached. */
    uint64_t next_page; /* Its offset. */
    Span window;        /* Bytes of the file that are at hand. */
    uint64_t window_offset;

    Page page;
    size_t left;    /* Its entries that are neither read nor skipped. */
    size_t skipped; /* Those that the decoders have yet to pass. */
    bool is_open;
    SharedPage *shared; /* It, if it is shared. */
    Hybrid levels[2];
    Values values;

    Bytes stored;
    Bytes plain;
    Bytes dictionary_bytes;
    Bytes dictionary; /* Its entries, and then a null. */
    Bytes verdicts;   /* The caller's notes on those. A new dictionary empties it. */
} Column;

void column_start(Column *column, const ColumnInput *input, const ColumnType *type, Chunk chunk);
/* Lends it bytes of the file that have been read already. PADDING must follow them. */
void column_lend(Column *column, Span bytes, uint64_t offset);
void column_free(Column *column);

static inline bool column_is_done(const Column *column)
{
    return column->left == 0 && column->chunk.values == 0;
}

/* The entries left in this page, or else in the next; values from the last page then expire. */
size_t column_available(Column *column);
bool column_skip(Column *column, uint64_t count);
/* Loads a shared page before it is read, unless another thread is doing so. */
bool column_preload(Column *column);

/* Reads at most STEP available entries, as they are stored. `levels` may be NULL, or else gets
 * their repetition and definition levels. Texts last until the next read. */
bool column_read(Column *column, size_t count, TrValue *out, uint8_t (*levels)[STEP]);

/* Whether the available entries can be read as indexes into the dictionary. */
static inline bool column_has_indexes(const Column *column)
{
    int32_t encoding = column->page.encoding;
    return column->values.dictionary &&
           (encoding == RLE_DICTIONARY || encoding == PLAIN_DICTIONARY);
}

/* As column_read. A null gets the index past the dictionary's last entry. */
bool column_read_indexes(Column *column, size_t count, uint32_t *out);

bool column_is_damaged(const Column *column, const char *reason);
