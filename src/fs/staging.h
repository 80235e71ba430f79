/* staging.h - an output folder that is whole or absent.
 * It is filled under a hidden name, in the nearest folder above the output that exists, and then
 * renamed. The calls come in this order: open, file (any number of times, one thread at a time),
 * prepare, commit, close. A job prepares all its outputs before it commits the first. */
#ifndef TROTTER_FS_STAGING_H
#define TROTTER_FS_STAGING_H

#include "base/error.h"

typedef struct Staging Staging;

/* Refuses a `path` that exists, unless `overwrite` is set and it is a finished output. Also refuses
 * one that is, holds or lies in another open output, however they are spelled. `name` is for
 * messages, and is borrowed. */
Staging *staging_open(const char *path, const char *name, bool overwrite, Error *err);

/* Opens a file in it for appending, and makes the file and its folders if need be; -1 on failure.
 */
int staging_file(Staging *staging, const char *file, Error *err);
size_t staging_file_count(const Staging *staging); /* How many it has made. */

/* For files that other processes have written: where to move them, and the call that follows. */
const char *staging_folder(const Staging *staging);
bool staging_adopt_files(Staging *staging, Error *err);

/* Fails if a file has vanished, and adds _SUCCESS. If it is to replace an output, it takes that
 * one's permissions and is synced. */
bool staging_prepare(Staging *staging, Error *err);
/* Once prepared: the folder that it will replace, as tree_resolve spells it, or NULL. */
const char *staging_replaces(const Staging *staging);
bool staging_commit(Staging *staging, Error *err);
void staging_close(Staging *staging); /* Accepts NULL. Removes what was not committed. */

/* The failure for an output that has lost files to another process. */
bool staging_fail_vanished(const Staging *staging, Error *err);

#endif
