#include "storage/tree.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DEEPEST_TREE = 200, /* It bounds the stack, which is small in a signal handler. */
    PASSES = 3,         /* Other threads may still be adding files. */
};

bool tree_make_parents(int base, const char *path)
{
    char parent[PATH_MAX];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        if (faccessat(base, parent, F_OK, 0) != 0 && mkdirat(base, parent, 0777) != 0 &&
            errno != EEXIST)
            return false;
    }
    return true;
}

static int remove_entry(int base, const char *name, int depth);

/* These two return 0, or the errno of the first failure. */
static int empty_folder(int fd, int depth)
{
    int cause = 0;
    _Alignas(struct dirent64) char entries[2 * sizeof(struct dirent64)];
    for (ssize_t length; (length = getdents64(fd, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < length;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            at += entry->d_reclen;
            if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
                continue;
            int failure = remove_entry(fd, entry->d_name, depth + 1);
            cause = cause ? cause : failure;
        }
    }
    return cause;
}

static int remove_entry(int base, const char *name, int depth)
{
    if (unlinkat(base, name, 0) == 0 || errno == ENOENT)
        return 0;
    int refusal = errno;
    if (depth > DEEPEST_TREE)
        return ENAMETOOLONG;
    int fd = openat(base, name, OPEN_FOLDER);
    if (fd < 0 && (errno == ENOTDIR || errno == ELOOP))
        return refusal;
    int cause = fd < 0 ? errno : empty_folder(fd, depth);
    if (fd >= 0)
        close(fd);
    if (unlinkat(base, name, AT_REMOVEDIR) == 0)
        return 0;
    return cause ? cause : errno;
}

bool tree_remove(int base, const char *path)
{
    int cause = ENOTEMPTY;
    for (int pass = 0; pass < PASSES && cause == ENOTEMPTY; pass++)
        cause = remove_entry(base, path, 0);
    errno = cause;
    return cause == 0;
}
