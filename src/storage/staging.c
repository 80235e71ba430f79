#include "storage/staging.h"

#include "base/bytes.h"
#include "storage/store.h"
#include "storage/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define HIDDEN_PREFIX ".trotter-unfinished-"

enum {
    ATTEMPTS = 100
};

struct Staging {
    _Atomic(Staging *) next;
    const char *path;
    const char *name;
    bool overwrite;
    int fd;                     /* The hidden folder, locked. */
    char hidden[PATH_MAX + 64]; /* Empty until it is made. */
    char doomed[PATH_MAX + 72]; /* Its name while it is being removed. */
};

/* Those that are open. The lock guards changes; a signal handler reads without it, and sets `dying`
 * first so that nothing is freed under it. */
static _Atomic(Staging *) stagings;
static pthread_mutex_t stagings_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool dying;
static atomic_uint next_number;

/* ---- Removing ---- */

/* Renaming comes first, so that no thread can commit a folder that is half removed. */
static void discard(const Staging *staging)
{
    if (staging->hidden[0] && rename(staging->hidden, staging->doomed) != 0 && !dying)
        tree_remove(AT_FDCWD, staging->hidden);
    if (staging->hidden[0])
        tree_remove(AT_FDCWD, staging->doomed);
}

void stores_abandon(void)
{
    dying = true;
    for (const Staging *staging = stagings; staging; staging = staging->next)
        discard(staging);
}

/* Removes what dead runs have left in a folder. */
static void sweep(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strncmp(entry->d_name, HIDDEN_PREFIX, strlen(HIDDEN_PREFIX)) != 0)
            continue;
        int fd = openat(dirfd(listing), entry->d_name, OPEN_FOLDER);
        if (fd < 0)
            continue;
        if (flock(fd, LOCK_EX | LOCK_NB) == 0)
            tree_remove(dirfd(listing), entry->d_name);
        close(fd);
    }
    closedir(listing);
}

/* ---- Opening ---- */

static bool is_finished_output(const char *path)
{
    int fd = open(path, OPEN_FOLDER);
    bool finished = fd >= 0 && faccessat(fd, "_SUCCESS", F_OK, 0) == 0;
    if (fd >= 0)
        close(fd);
    return finished;
}

static bool fail_exists(const Staging *staging, Error *err)
{
    error_run(err, "output \"%s\" already exists", staging->name);
    if (is_finished_output(staging->path))
        return error_hint(err, "Remove it first with rmf, or run with --overwrite.");
    error_detail(err,
                 "It is not a folder that holds _SUCCESS, so --overwrite does not replace it.");
    return error_hint(err, "Choose another name, or remove it first with rmf.");
}

static bool fail_creating(const Staging *staging, Error *err)
{
    return error_system(err, "cannot create output \"%s\"", staging->name);
}

static bool check_target(const Staging *staging, Error *err)
{
    struct stat status;
    if (lstat(staging->path, &status) != 0)
        return errno == ENOENT || fail_creating(staging, err);
    return (staging->overwrite && is_finished_output(staging->path)) || fail_exists(staging, err);
}

/* Another run's sweep may take the folder before it is locked; then we make another. */
static bool make_hidden(Staging *staging, Error *err)
{
    char above[PATH_MAX];
    snprintf(above, sizeof above, "%s", staging->path);
    do {
        *strrchr(above, '/') = '\0';
    } while (above[0] && access(above, F_OK) != 0);
    sweep(above[0] ? above : "/");

    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        char hidden[sizeof staging->hidden];
        snprintf(hidden, sizeof hidden, "%s/" HIDDEN_PREFIX "%d-%u", above, (int)getpid(),
                 next_number++);
        if (mkdir(hidden, 0777) != 0) {
            if (errno == EEXIST)
                continue;
            break;
        }
        snprintf(staging->doomed, sizeof staging->doomed, "%s-old", hidden);
        memcpy(staging->hidden, hidden, sizeof hidden);
        staging->fd = open(hidden, OPEN_FOLDER);
        if (staging->fd < 0 && errno != ENOENT)
            break;
        if (staging->fd < 0)
            continue;
        bool taken = flock(staging->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (!taken && access(hidden, F_OK) == 0)
            return true;
        close(staging->fd);
        staging->fd = -1;
    }
    return fail_creating(staging, err);
}

static bool enlist(Staging *staging, Error *err)
{
    pthread_mutex_lock(&stagings_lock);
    bool repeated = false;
    for (const Staging *other = stagings; other; other = other->next)
        repeated |= strcmp(other->path, staging->path) == 0;
    staging->next = stagings;
    stagings = staging;
    pthread_mutex_unlock(&stagings_lock);
    return !repeated || error_run(err, "output \"%s\" is stored twice", staging->name);
}

Staging *staging_open(const char *path, const char *name, bool overwrite, Error *err)
{
    Staging *staging = malloc(sizeof *staging);
    if (!staging) {
        error_no_memory(err);
        return NULL;
    }
    *staging = (Staging){ .path = path, .name = name, .overwrite = overwrite, .fd = -1 };
    if (enlist(staging, err) && check_target(staging, err) && make_hidden(staging, err))
        return staging;
    staging_close(staging);
    return NULL;
}

void staging_close(Staging *staging)
{
    if (!staging)
        return;
    if (staging->fd >= 0)
        close(staging->fd); /* First, in case removing needs the last descriptor. */
    discard(staging);
    pthread_mutex_lock(&stagings_lock);
    _Atomic(Staging *) *link = &stagings;
    while (*link != staging)
        link = &(*link)->next;
    *link = staging->next;
    pthread_mutex_unlock(&stagings_lock);
    if (!dying)
        free(staging);
}

/* ---- Filling and committing ---- */

const char *staging_folder(const Staging *staging)
{
    return staging->hidden;
}

int staging_file(Staging *staging, const char *file, Error *err)
{
    const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
    int fd = openat(staging->fd, file, flags, 0666);
    if (fd < 0 && errno == ENOENT && tree_make_parents(staging->fd, file))
        fd = openat(staging->fd, file, flags, 0666);
    if (fd < 0)
        error_system(err, "cannot create \"%s/%s\"", staging->name, file);
    return fd;
}

/* NFS knows neither of renameat2's flags. There, making the folder reserves its name. */
static bool move_in(const Staging *staging)
{
    if (renameat2(AT_FDCWD, staging->hidden, AT_FDCWD, staging->path, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL || mkdir(staging->path, 0777) != 0)
        return false;
    if (rename(staging->hidden, staging->path) == 0)
        return true;
    int cause = errno;
    rmdir(staging->path);
    errno = cause;
    return false;
}

/* The old folder ends up under one of our hidden names, for staging_close to remove. */
static bool swap_in(const Staging *staging)
{
    if (renameat2(AT_FDCWD, staging->hidden, AT_FDCWD, staging->path, RENAME_EXCHANGE) == 0)
        return true;
    if (errno != EINVAL || rename(staging->path, staging->doomed) != 0)
        return false;
    if (move_in(staging))
        return true;
    int cause = errno;
    rename(staging->doomed, staging->path);
    errno = cause;
    return false;
}

bool staging_commit(Staging *staging, Error *err)
{
    int fd = staging_file(staging, "_SUCCESS", err);
    if (fd < 0)
        return false;
    if (close(fd) != 0 || !tree_make_parents(AT_FDCWD, staging->path))
        return fail_creating(staging, err);
    bool replaces = staging->overwrite && is_finished_output(staging->path);
    if (replaces ? swap_in(staging) : move_in(staging))
        return true;
    return errno == EEXIST ? fail_exists(staging, err) : fail_creating(staging, err);
}
