/* part_files.h - the files of one STORE or DUMP: their names, and their bytes from header to
 * footer. A file is only ever appended to, and is made when its first bytes come. */
#pragma once

#include "format/encode.h"
#include "format/store.h"

typedef struct PartFiles PartFiles;
typedef struct PartFile PartFile;

/* Borrows its arguments. It runs the sink's header, and fails `context`. */
PartFiles *part_files_open(const StoreSpec *spec, StoreLayout layout, Commit *commit,
                           const EncoderSetup *setup, Context *context);
void part_files_close(PartFiles *files); /* Accepts NULL. */

/* The file of a part; with `keys`, the one that they route its rows to, or that of their partition.
 * NULL after failing the
 * context. Any thread may ask at any time. */
PartFile *part_file(PartFiles *files, size_t part, const Value *keys, Context *context);

/* One thread at a time. The bytes have been through the codec, if there is one. `block` is NULL,
 * or has the rows and the note of the block that they are. Partitions come one after another, so
 * the first bytes of one may end the file before, and free it. */
bool part_file_append(PartFiles *files, PartFile *file, const char *bytes, size_t length,
                      const TrStoredBlock *block, Context *context);

/* Writes the footers, the parts that got no rows and the stored schema. */
bool part_files_finish(PartFiles *files, Context *context);
