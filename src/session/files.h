/* files.h - copying, moving and removing, for the file commands.
 * All but files_resolve take paths as fs.h does, which messages show as they are. */
#pragma once

#include "fs/fs.h"
#include "session/options.h"

#include <sys/stat.h>

/* The path for what a script wrote, relative if it lies inside the local working folder. */
const char *files_resolve(const char *location, const Settings *settings, Arena *arena, Error *err);
/* Appends what a path or glob matches, in name order; perhaps nothing. */
bool files_match(const char *pattern, Words *matches, Arena *arena, Error *err);
/* Appends the paths of a folder's entries, in name order. */
bool files_list(const char *folder, Words *entries, Arena *arena, Error *err);

bool files_fail(Error *err, const char *verb, const char *path); /* Words errno. */

bool files_save(const char *path, const Buffer *text, Error *err);
bool files_make_folder(const char *path, Error *err); /* And its parents. It may exist. */

/* These three make the parents of `to`, and replace a file there. `to` is whole or as it was. */
bool files_copy(const char *from, const char *to, Error *err);
bool files_move(const char *from, const char *to, Error *err);
/* Writes `ending` after each file. */
bool files_merge(const Words *from, const char *ending, const char *to, Error *err);
/* A local path to the file at a location: if need be, of a copy that lasts as long as `arena`. */
const char *files_fetch(const char *location, const Settings *settings, Arena *arena, Error *err);

/* All of a file, or its last `tail` bytes if that is not 0. `decompressing` may be NULL. */
bool files_print(const char *path, size_t tail, const Settings *decompressing, Error *err);

typedef struct DiskUsage {
    long long folders;
    long long files;
    long long bytes;
} DiskUsage;

/* Adds what a file or tree holds. It follows no link inside a tree. */
bool files_measure(const char *path, DiskUsage *usage, Arena *arena, Error *err);

/* Why this path must not be removed, as in "the home folder"; or NULL. */
const char *files_protection(const char *path);
/* Removes a file, a link or a tree, following no link. It does not consult files_protection. */
bool files_remove(const char *path, Error *err);
