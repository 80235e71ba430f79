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
 * which hands out consecutive ranges of the sorted sequence to be merged side by side. */
#pragma once

#include "sort/merge.h"
#include "sort/radix.h"

#include <pthread.h>

typedef struct KeyRanges KeyRanges;

typedef struct Sorter {
    Workspace *workspace;
    uint64_t limit;  /* If not 0, only this many of the first records will be read. */
    bool looks_back; /* Its readers call merge_start_at_key, so a key is released only whole. */
    pthread_mutex_t lock; /* Guards the next four while there are writers. */
    Run *runs;
    size_t run_count;
    uint64_t records;
    uint64_t bytes; /* Of the records, as record_size counts them. */
    KeyRanges *ranges;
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
    Buffer staged; /* The newest records, which move to the buffer together. */
    size_t staged_count;
    size_t most_staged; /* Bytes. */
    size_t key_start;   /* Of the record being encoded. */
    size_t key_length;
    Buffer cutoff; /* With a limit: records that do not sort before this key are dropped. */
    /* Optional. Gets the sorted entries of one key at a time, and may entry_drop some of them. */
    void (*filter)(struct SortWriter *writer, SortEntry *entries, size_t count);
} SortWriter;

void sorter_open(Sorter *sorter, Workspace *workspace);
void sorter_close(Sorter *sorter); /* Accepts a zeroed Sorter, and leaves one. */

SortWriter sort_writer_open(Sorter *sorter, size_t memory, Context *context);
void sort_writer_close(SortWriter *writer); /* Drops what was not flushed. */
bool sort_writer_flush(SortWriter *writer);

static inline Record sort_writer_record(const SortWriter *writer, SortEntry entry)
{
    return sorted_record_read(writer->buffer + entry_offset(entry));
}

/* A record is encoded in place: begin it, append its key to the buffer, end the key, append its
 * payload, and end it. A writer's records of one key come with rising slice numbers. */

#define SHORT_HEAD_SIZE (SLICE_NUMBER_SIZE + 2)
#define STAGED_SIZE (8 * KIB) /* Sorting numbers was 2% slower with 1 KiB, and 7% with 64. */

bool sort_writer_commit(SortWriter *writer);
bool sort_record_end_long(SortWriter *writer);

static inline Buffer *sort_record_begin(SortWriter *writer, uint64_t slice)
{
    Buffer *staged = &writer->staged;
    char *head = buffer_reserve(staged, SHORT_HEAD_SIZE);
    if (head) {
        store32(head, (uint32_t)slice);
        staged->length += SHORT_HEAD_SIZE;
    }
    writer->key_start = staged->length;
    return staged;
}

/* Drops the record and returns false if it is not `wanted` or lies past the limit. */
static inline bool sort_record_end_key(SortWriter *writer, bool wanted)
{
    Buffer *staged = &writer->staged;
    writer->key_length = staged->length - writer->key_start;
    const Buffer *cutoff = &writer->cutoff;
    if (wanted && cutoff->length && !staged->failed)
        wanted = bytes_compare(staged->bytes + writer->key_start, writer->key_length, cutoff->bytes,
                               cutoff->length) < 0;
    if (wanted || staged->failed)
        return true;
    staged->length = writer->key_start - SHORT_HEAD_SIZE;
    return false;
}

static inline bool sort_record_end(SortWriter *writer)
{
    Buffer *staged = &writer->staged;
    Record lengths = { .key_length = writer->key_length,
                       .payload_length = staged->length - writer->key_start - writer->key_length };
    writer->staged_count++;
    if (staged->failed || !staged->bytes || !record_is_short(lengths))
        return sort_record_end_long(writer);
    record_write_head(staged->bytes + writer->key_start - 2, lengths);
    return staged->length < writer->most_staged || sort_writer_commit(writer);
}

/* Begins a record as a copy of `record`, to whose payload the caller may add. The original must be
 * contiguous, with RECORD_SLACK readable bytes after it. The limit is not applied. */
static inline Buffer *sort_record_begin_with(SortWriter *writer, Record record, uint64_t slice)
{
    Buffer *staged = sort_record_begin(writer, slice);
    size_t size = record.key_length + record.payload_length;
    char *room = buffer_reserve(staged, size);
    if (room) {
        bytes_copy_padded(room, record.key, size);
        staged->length += size;
    }
    writer->key_length = record.key_length;
    return staged;
}

typedef enum SortCuts {
    CUT_ANYWHERE,
    CUT_BETWEEN_KEYS, /* All records of a key fall in one range. */
    CUT_FINELY,       /* Anywhere, and often: for records that each cause much work. */
    CUT_NOWHERE,
} SortCuts;

/* Readies the sorter to be read once, with up to `threads` threads. */
bool sorter_seal(Sorter *sorter, SortCuts cuts, size_t threads, Context *context);
bool sorter_merge_open(Sorter *sorter, Merge *merge, Context *context);
/* One thread at a time. Aims `merge` at the next range; merge_start then reads it. False after
 * the last and on failure. */
bool sorter_claim(Sorter *sorter, Merge *merge);
double sorter_progress(const Sorter *sorter);
