/* store.h - writing the rows of a STORE or DUMP from all threads, in order.
 * Each thread encodes its slice on its own, then waits for its turn. Files grow in a Commit, which
 * the caller publishes. Failures land in the Context. */
#pragma once

#include "format/spec.h"
#include "fs/commit.h"
#include "runtime/context.h"
#include "value/batch.h"

typedef struct Store Store;
typedef struct StoreWriter StoreWriter;

typedef struct StoreLayout {
    bool shuffled; /* part-r-00000 rather than part-m-00000. */
    size_t parts;  /* This many files, empty ones included. */
} StoreLayout;

/* A slice's turn at this store. `await` may be called again, and fails the writer's context. */
typedef struct StoreTurn {
    bool (*await)(void *self);
    void (*end)(void *self);
    void *self;
} StoreTurn;

unsigned store_commit_flags(const StoreSpec *spec); /* All but TR_COMMIT_REPLACE. */

/* `commit` is NULL for standard output. Borrows its arguments. `memory` is for blocks that are
 * being encoded. It bounds their size, so it must not depend on the number of threads. */
Store *store_open(const StoreSpec *spec, StoreLayout layout, size_t memory, Commit *commit,
                  Context *context);
/* Writes the last block and the footers, once every writer is freed. */
bool store_finish(Store *store, Context *context);
void store_close(Store *store); /* Accepts NULL. */

/* One for each thread; a store may see several sets of them, one after another. A writer holds back
 * about `memory` bytes at most before it waits for its turn. */
StoreWriter *store_writer_new(Store *store, size_t memory, StoreTurn turn, Context *context);
void store_writer_free(StoreWriter *writer); /* Accepts NULL. */

/* Every column is live. `part` is the same throughout a slice, and never goes down. */
bool store_write(StoreWriter *writer, const Batch *batch, size_t part);
/* Writes what is held back, and ends the slice's turn. It waits only if there is something. */
bool store_end_slice(StoreWriter *writer);
