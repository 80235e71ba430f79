/* run.h - a sorted sequence of records, in memory or in a spill file.
 *
 *     | size:4 | records | size:4 | records | ... | 0:4 |
 *
 * Blocks of about RUN_BLOCK bytes let a reader start part of the way in. A finished run never
 * changes, and any number of threads may read it. */
#pragma once

#include "runtime/context.h"
#include "sort/record.h"

/* 64 KiB was up to a tenth faster, but a budget then merges a quarter as many runs at once. */
#define RUN_BLOCK (16 * KIB)
#define BLOCK_HEAD_SIZE sizeof(uint32_t)

typedef struct Run {
    char *memory;      /* NULL when it is in */
    SpillFile *spill;  /* this file, */
    uint64_t offset;   /* at this place. */
    uint64_t room;     /* Bytes set aside for it. */
    uint64_t size;     /* Up to the closing zero. */
    uint64_t released; /* Bytes at its start that are gone. */
    size_t largest_block;
} Run;

void run_free(Run *run, Workspace *workspace);
/* Nothing before `offset` will be read again. One thread at a time, while others read the rest. */
void run_release_before(Run *run, uint64_t offset);

/* Lends `size` bytes from `offset` on, with RECORD_SLACK after them. They are read into `window` if
 * the run is on disk. NULL on failure. */
const char *run_view(const Run *run, uint64_t offset, size_t size, Buffer *window,
                     Context *context);

typedef struct RunWriter {
    Run run;
    Context *context;
    Buffer staged;    /* What is not yet written, or a window on the run's own memory. */
    uint64_t written; /* Bytes before `staged`. */
    size_t block;     /* Where in `staged` the open block starts. */
    size_t block_size;
} RunWriter;

/* `bytes` bounds the records to come. The run stays in memory if the workspace has room. */
bool run_begin(RunWriter *writer, uint64_t bytes, Context *context);
bool run_next_block(RunWriter *writer);
/* Must follow run_begin whatever happened. If the context has failed, the run is freed. */
bool run_end(RunWriter *writer, Run *run);

/* Copies a record with its slice number, after which RECORD_SLACK bytes can be read. */
static inline bool run_add(RunWriter *writer, const char *record, size_t size)
{
    Buffer *staged = &writer->staged;
    if (staged->length - writer->block >= writer->block_size && !run_next_block(writer))
        return false;
    char *room = buffer_reserve(staged, size);
    if (!room)
        return error_no_memory(&writer->context->error);
    bytes_copy_padded(room, record, size);
    staged->length += size;
    return true;
}
