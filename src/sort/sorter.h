/* sorter.h - orders more records than fit in memory, on all threads.
 *
 * Keys are bytes that memcmp ranks, and none is a prefix of another. Records with equal keys keep
 * the order of their input: by slice, and within a slice as they were added. With empty keys that
 * is the only order, and the sorter is a spool.
 *
 * Writing. Each thread has a SortWriter. It gathers records in a buffer; a full buffer is sorted
 * and becomes a run, which stays in memory while the workspace has room and otherwise spills.
 *
 * Reading. After every writer is flushed, sorter_seal merges runs until few enough are left to read
 * at once. Then each thread opens a Merge over them, and the threads take turns at sorter_claim,
 * which hands out consecutive stretches of the sorted sequence to be merged side by side. */
#ifndef TROTTER_SORT_SORTER_H
#define TROTTER_SORT_SORTER_H

#include "sort/merge.h"

#include <pthread.h>

typedef struct Stretches Stretches;

typedef struct Sorter {
    Workspace *workspace;
    uint64_t limit;       /* If not 0, only this many of the first records will be read. */
    pthread_mutex_t lock; /* Guards the next four while there are writers. */
    Run *runs;
    size_t run_count;
    uint64_t records;
    uint64_t bytes; /* Of the records, as record_size counts them. */
    Stretches *stretches;
} Sorter;

typedef struct SortWriter {
    Sorter *sorter;
    Context *context;
    size_t memory; /* The most that the buffer grows to. */
    char *buffer;  /* Records from the front; sorting uses what is left. */
    size_t capacity;
    size_t used;
    size_t count;
    size_t runs_made;
    Buffer cutoff; /* With a limit: a key that enough earlier records have reached. */
} SortWriter;

void sorter_open(Sorter *sorter, Workspace *workspace);
void sorter_close(Sorter *sorter); /* Accepts a zeroed Sorter, and leaves one. */

SortWriter sort_writer_open(Sorter *sorter, size_t memory, Context *context);
void sort_writer_close(SortWriter *writer); /* Drops what was not flushed. */
bool sort_writer_flush(SortWriter *writer);
bool sort_writer_make_room(SortWriter *writer, size_t size);

/* False when the limit shows that a record with this key would never be read. */
static inline bool sort_writer_wants(const SortWriter *writer, const char *key, size_t length)
{
    const Buffer *cutoff = &writer->cutoff;
    return !cutoff->length || bytes_compare(key, length, cutoff->bytes, cutoff->length) < 0;
}

enum {
    SORT_OVERHEAD = 32, /* Bytes of buffer for each record, to sort it with. */
    SORT_BUFFER_MARGIN = 64,
};

/* Copies the record. A writer's records of one key come with rising slice numbers. */
static inline bool sort_writer_add(SortWriter *writer, Record record, uint64_t slice)
{
    size_t size = SLICE_NUMBER_SIZE + record_size(record);
    size_t needed = writer->used + size + (writer->count + 1) * SORT_OVERHEAD + SORT_BUFFER_MARGIN;
    if (needed > writer->capacity && !sort_writer_make_room(writer, size))
        return false;
    char *to = writer->buffer + writer->used;
    store32(to, (uint32_t)slice);
    record_write(to + SLICE_NUMBER_SIZE, record);
    writer->used += size;
    writer->count++;
    return true;
}

typedef enum SortCuts {
    CUT_ANYWHERE,
    CUT_BETWEEN_KEYS, /* All records of a key fall in one stretch. */
    CUT_NOWHERE,
} SortCuts;

/* Readies the sorter for claims, with up to `threads` threads. */
bool sorter_seal(Sorter *sorter, SortCuts cuts, size_t threads, Context *context);
bool sorter_merge_open(Sorter *sorter, Merge *merge, Context *context);
/* One thread at a time. Aims `merge` at the next stretch; merge_start then reads it. False after
 * the last and on failure. */
bool sorter_claim(Sorter *sorter, Merge *merge);
double sorter_progress(const Sorter *sorter);

#endif
