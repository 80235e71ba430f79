/* store.h - writing the rows of a STORE or DUMP from all threads, in order.
 * Each thread formats and compresses its slice on its own, then waits for its turn to write. Files
 * grow in a Staging, which the caller commits. */
#ifndef TROTTER_FORMAT_STORE_H
#define TROTTER_FORMAT_STORE_H

#include "format/spec.h"
#include "fs/staging.h"
#include "runtime/context.h"
#include "value/batch.h"

typedef struct Store Store;
typedef struct StoreWriter StoreWriter;

typedef struct StoreLayout {
    bool shuffled; /* part-r-00000 rather than part-m-00000. */
    size_t parts;  /* This many files, empty ones included. */
} StoreLayout;

/* `staging` is NULL for standard output. Borrows its arguments. */
Store *store_open(const StoreSpec *spec, StoreLayout layout, Staging *staging,
                  const Settings *settings, Error *err);
/* Writes the last files, once every writer is freed. */
bool store_finish(Store *store, Context *context);
void store_close(Store *store); /* Accepts NULL. */

/* Removes every unfinished output, for a process that is about to die. Safe in a signal handler. */
void stores_abandon(void);

/* Whether the rows go to standard output, where two stores must not write at once. */
bool store_is_stdout(const Store *store);

/* One for each thread; a store may see several sets of them, one after another. A writer holds back
 * about `memory` bytes at most before it waits for its turn. Failures land in `context`. */
StoreWriter *store_writer_new(Store *store, size_t memory, Context *context);
void store_writer_free(StoreWriter *writer); /* Accepts NULL. */

/* Every column is live. `part` is the same throughout a slice, and never goes down. */
bool store_write(StoreWriter *writer, const Batch *batch, size_t part);
/* Writes what is held back. It waits for the slice's turn only if there is something. */
bool store_end_slice(StoreWriter *writer);

#endif
