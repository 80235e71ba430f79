/* tree.h - finding, making, syncing and removing folders with all that they hold.
 * Paths are relative to the open folder `base`, or to AT_FDCWD. Each leaves errno on failure. */
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

bool name_is_dots(const char *name); /* "." or ".." */

/* Spells an absolute path without links, ".", ".." or spare slashes. Its end need not exist.
 * Returns the length of the start that does, which is 0 for the root alone; or -1, as for a link
 * that leads nowhere. */
int tree_resolve(const char *path, char resolved[PATH_MAX]);
/* Whether `path` is `folder` or lies inside it. Both are as tree_resolve spells them. */
bool tree_holds(const char *folder, const char *path);

/* Adds the files in a folder and below to `*count`, and if asked syncs them and their folders. It
 * passes over names that start with "_". */
bool tree_count_files(int base, const char *path, bool sync, size_t *count);
bool tree_sync(int fd); /* Accepts a file system that cannot. */

/* Makes each missing folder that comes before a slash in `path`. */
bool tree_make_parents(int base, const char *path);

/* Removes a file, a link or a whole folder, if it is there. It follows no link inside. */
bool tree_remove(int base, const char *path);
