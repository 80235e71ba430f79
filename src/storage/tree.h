/* tree.h - making and removing folders with all that they hold.
 * Paths are relative to the open folder `base`, or to AT_FDCWD. Each leaves errno on failure. */
#ifndef TROTTER_STORAGE_TREE_H
#define TROTTER_STORAGE_TREE_H

#include <fcntl.h>
#include <stdbool.h>

#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

/* Makes each missing folder that comes before a slash in `path`. */
bool tree_make_parents(int base, const char *path);

/* Removes a file, a link or a whole folder, if it is there. It follows no link inside, and is safe
 * in a signal handler. */
bool tree_remove(int base, const char *path);

#endif
