/* staging.h - an output folder that is whole or absent.
 * It is filled under a hidden name, in the nearest folder above the output that exists, and then
 * renamed. Its owner holds a lock on it, so a later run can tell one whose owner has died. */
#ifndef TROTTER_STORAGE_STAGING_H
#define TROTTER_STORAGE_STAGING_H

#include "base/error.h"

typedef struct Staging Staging;

/* Refuses a `path` that exists, unless `overwrite` is set and it is a finished output. `name` is
 * for messages. Both are borrowed. */
Staging *staging_open(const char *path, const char *name, bool overwrite, Error *err);

/* Opens a file in it for appending, and makes the file and its folders if need be; -1 on failure.
 */
int staging_file(Staging *staging, const char *file, Error *err);

const char *staging_folder(const Staging *staging); /* Where it is while it is filled. */

bool staging_commit(Staging *staging, Error *err); /* Adds _SUCCESS. */
void staging_close(Staging *staging); /* Accepts NULL. Removes what was not committed. */

#endif
