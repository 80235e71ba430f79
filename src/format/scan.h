/* scan.h - reading the files of a LOAD on all threads.
 * The input is cut into slices, at places that depend on the data alone. Threads take turns to
 * claim the next slice, then read their slices side by side. Cells come as the source gives them;
 * the plan casts them to the declared types. */
#pragma once

#include "format/spec.h"
#include "runtime/context.h"
#include "value/batch.h"

typedef struct Scan Scan;
typedef struct ScanReader ScanReader;

/* With a known `schema`, rows are padded or cut to its width and only the columns marked in `live`
 * are filled. Otherwise each row is one tuple. */
typedef struct ScanRequest {
    const Field *schema;
    const bool *live;
    const TrPredicate *predicates;
    const TrWanted *nested;
    bool whole_rows;
    InputFiles files; /* What to read, unless the LOAD has a share; */
    int pipe;         /* or this, if load_reads_command. */
} ScanRequest;

/* It takes over the files, even if it fails, and borrows the rest. It opens no file. */
Scan *scan_open(const LoadSpec *spec, ScanRequest request, const Settings *settings, Error *err);
void scan_close(Scan *scan); /* Accepts NULL. Free the readers first. */

/* Replaces the request's, before there is a reader. */
void scan_set_predicates(Scan *scan, const TrPredicate *predicates);

/* Whether a share of the input may hold just a range of this file. */
bool scan_can_split(const LoadSpec *spec, const InputFile *file, const Settings *settings);

/* An estimate of the bytes once decompressed, from sizes alone; very large for a pipe. */
uint64_t scan_size(const Scan *scan);
/* The share claimed so far, from 0 to 1. Call it where scan_claim could be called. */
double scan_progress(const Scan *scan);

/* One for each thread. Failures land in `context`. */
ScanReader *scan_reader_new(Scan *scan, Context *context);
void scan_reader_free(ScanReader *reader); /* Accepts NULL. */

/* One thread at a time. False at the end of the input and on failure. */
bool scan_claim(ScanReader *reader);
/* Where the claimed slice starts, in all the files laid end to end. A file that cannot be split
 * lies wholly at its start. Call it before another thread claims. */
uint64_t scan_position(const ScanReader *reader);
/* Pushes the claimed slice, rewinding the arena after each batch. False if it failed or if the sink
 * stopped it. */
bool scan_read(ScanReader *reader, BatchSink sink);
