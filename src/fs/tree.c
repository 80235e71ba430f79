#include "fs/tree.h"

#include "base/child.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DEEPEST_TREE = 200, /* It bounds the stack and the open descriptors. */
    PASSES = 3,         /* A task of a cluster may still be adding files. */
};

bool name_is_dots(const char *name)
{
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

/* Replaces a link at the end of the path with where it leads, and says whether the path exists. */
static bool follow_link(char path[PATH_MAX], bool *exists)
{
    struct stat status;
    *exists = lstat(path, &status) == 0;
    if (!*exists || !S_ISLNK(status.st_mode))
        return *exists || errno == ENOENT;
    char target[PATH_MAX];
    if (!realpath(path, target))
        return false;
    snprintf(path, PATH_MAX, "%s", target[1] ? target : "");
    return true;
}

int tree_resolve(const char *path, char resolved[PATH_MAX])
{
    size_t existing = 0;
    resolved[0] = '\0';
    for (size_t part; *(path += strspn(path, "/")); path += part) {
        part = strcspn(path, "/");
        size_t length = strlen(resolved);
        bool exists = length == existing;
        if (part == 2 && strncmp(path, "..", 2) == 0) {
            length = length ? (size_t)(strrchr(resolved, '/') - resolved) : 0;
            resolved[length] = '\0';
            exists = length <= existing;
        } else if (length + 1 + part >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        } else if (part != 1 || *path != '.') {
            snprintf(resolved + length, PATH_MAX - length, "/%.*s", (int)part, path);
            if (exists && !follow_link(resolved, &exists))
                return -1;
        }
        existing = exists ? strlen(resolved) : existing;
    }
    if (!resolved[0])
        memcpy(resolved, "/", sizeof "/");
    return (int)existing;
}

bool tree_holds(const char *folder, const char *path)
{
    size_t length = folder[1] ? strlen(folder) : 0;
    return strncmp(folder, path, length) == 0 && (path[length] == '/' || !path[length]);
}

bool tree_sync(int fd)
{
    return fsync(fd) == 0 || errno == EINVAL || errno == ENOTSUP;
}

static bool count_entry(int base, const struct dirent *entry, bool sync, size_t *count)
{
    const char *name = entry->d_name;
    if (name[0] == '_' || name_is_dots(name))
        return true;
    if (entry->d_type != DT_REG && tree_count_files(base, name, sync, count))
        return true;
    if (entry->d_type != DT_REG && errno != ENOTDIR)
        return false;
    ++*count;
    if (!sync)
        return true;
    int fd = openat(base, name, O_RDONLY | O_CLOEXEC);
    bool synced = fd >= 0 && tree_sync(fd);
    descriptor_close(&fd);
    return synced;
}

bool tree_count_files(int base, const char *path, bool sync, size_t *count)
{
    int fd = openat(base, path, OPEN_FOLDER);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing) {
        descriptor_close(&fd);
        return false;
    }
    const struct dirent *entry;
    do {
        errno = 0;
    } while ((entry = readdir(listing)) && count_entry(fd, entry, sync, count));
    bool counted = !entry && errno == 0 && (!sync || tree_sync(fd));
    int cause = errno;
    closedir(listing);
    errno = cause;
    return counted;
}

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
            if (name_is_dots(entry->d_name))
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
