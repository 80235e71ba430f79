#include "fs/staging.h"

#include "base/child.h"
#include "format/store.h"
#include "fs/leftovers.h"
#include "fs/tree.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define SUCCESS_FILE "_SUCCESS"

enum {
    ATTEMPTS = 100
};

struct Staging {
    _Atomic(Staging *) next;
    const char *name;
    bool overwrite;
    bool replaces;
    int fd;       /* The hidden folder. */
    size_t files; /* Made in it. One that vanishes and is made again counts twice. */
    size_t above; /* The length of the start of `path` that holds the hidden folder. */
    char *path;   /* Resolved. */
    char *hidden; /* Empty until it is made. */
    char *doomed; /* Its name while it is being removed. */
    char names[]; /* Room for those three. */
};

/* Those that are open. The lock guards changes; a signal handler reads without it, and sets `dying`
 * first so that nothing is freed under it. */
static _Atomic(Staging *) stagings;
static pthread_mutex_t stagings_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool dying;

/* ---- Removing ---- */

/* Renaming comes first, so that no thread can commit a folder that is half removed. */
static void discard(const Staging *staging)
{
    if (!staging->hidden[0])
        return;
    if (staging->replaces) { /* Either may have the mode of a read-only output. */
        chmod(staging->hidden, S_IRWXU);
        chmod(staging->doomed, S_IRWXU);
    }
    if (rename(staging->hidden, staging->doomed) != 0 && !dying)
        tree_remove(AT_FDCWD, staging->hidden);
    tree_remove(AT_FDCWD, staging->doomed);
}

void stores_abandon(void)
{
    dying = true;
    for (const Staging *staging = stagings; staging; staging = staging->next)
        discard(staging);
}

/* ---- Opening ---- */

static bool is_finished_output(const char *path)
{
    int fd = open(path, OPEN_FOLDER);
    bool finished = fd >= 0 && faccessat(fd, SUCCESS_FILE, F_OK, 0) == 0;
    descriptor_close(&fd);
    return finished;
}

static bool fail_exists(const char *path, const char *name, Error *err)
{
    error_run(err, "output \"%s\" already exists", name);
    if (is_finished_output(path))
        return error_hint(err, "Remove it first with rmf, or run with --overwrite.");
    error_detail(err,
                 "It is not a folder that holds _SUCCESS, so --overwrite does not replace it.");
    return error_hint(err, "Choose another name, or remove it first with rmf.");
}

static bool fail_creating(const char *name, Error *err)
{
    return error_system(err, "cannot create output \"%s\"", name);
}

static bool check_target(const char *path, const char *name, bool overwrite, Error *err)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT || fail_creating(name, err);
    return (overwrite && is_finished_output(path)) || fail_exists(path, name, err);
}

static void copy_attribute(const char *from, int to, const char *attribute)
{
    char value[4096];
    ssize_t length = getxattr(from, attribute, value, sizeof value);
    if (length >= 0)
        fsetxattr(to, attribute, value, (size_t)length, 0);
    else if (errno == ENODATA)
        fremovexattr(to, attribute);
}

/* Gives the hidden folder the group, access lists and mode of the output that it replaces. If the
 * group cannot be kept, the new group gets no more than everyone had. */
static bool take_permissions(const Staging *staging, mode_t added)
{
    struct stat old;
    struct stat ours;
    if (stat(staging->path, &old) != 0 || fstat(staging->fd, &ours) != 0)
        return false;
    mode_t mode = (old.st_mode & ALLPERMS) | added;
    if (old.st_gid != ours.st_gid && fchown(staging->fd, (uid_t)-1, old.st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    copy_attribute(staging->path, staging->fd, "system.posix_acl_access");
    copy_attribute(staging->path, staging->fd, "system.posix_acl_default");
    return fchmod(staging->fd, mode) == 0 || (ours.st_mode & ALLPERMS) == mode;
}

static size_t hidden_size(size_t above)
{
    return above + LEFTOVER_NAME_SIZE + sizeof "/-old";
}

static void name_folder_above(const Staging *staging, char above[PATH_MAX])
{
    snprintf(above, PATH_MAX, "%.*s/", (int)staging->above, staging->path);
}

static bool make_hidden(Staging *staging)
{
    char above[PATH_MAX];
    name_folder_above(staging, above);
    leftovers_sweep(above);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        char name[LEFTOVER_NAME_SIZE];
        char hidden[PATH_MAX + LEFTOVER_NAME_SIZE];
        leftover_name(name);
        int length = snprintf(hidden, sizeof hidden, "%s%s", above, name);
        if (mkdir(hidden, 0777) != 0) {
            if (errno == EEXIST)
                continue;
            break;
        }
        snprintf(staging->doomed, hidden_size(staging->above), "%s-old", hidden);
        memcpy(staging->hidden, hidden, (size_t)length + 1);
        staging->fd = open(hidden, OPEN_FOLDER);
        if (staging->fd < 0)
            break;
        flock(staging->fd, LOCK_EX | LOCK_NB); /* Version 0.1 removes one that is not locked. */
        return !is_finished_output(staging->path) || take_permissions(staging, S_IRWXU);
    }
    return false;
}

static bool check_apart(const Staging *staging, const Staging *other, Error *err)
{
    bool inside = tree_holds(other->path, staging->path);
    bool around = tree_holds(staging->path, other->path);
    if (!inside && !around)
        return true;
    if (inside && around)
        error_run(err, "output \"%s\" is stored twice", staging->name);
    else
        error_run(err, "output \"%s\" lies inside output \"%s\"", (inside ? staging : other)->name,
                  (inside ? other : staging)->name);
    if (inside && around && strcmp(staging->name, other->name) != 0)
        error_detail(err, "\"%s\" is the same folder.", other->name);
    return error_hint(err, "Give each STORE a folder of its own, side by side.");
}

static bool enlist(Staging *staging, Error *err)
{
    pthread_mutex_lock(&stagings_lock);
    const Staging *other = stagings;
    while (other && check_apart(staging, other, err))
        other = other->next;
    staging->next = stagings;
    stagings = staging;
    pthread_mutex_unlock(&stagings_lock);
    return !other;
}

static Staging *staging_new(const char *path, const char *name, bool overwrite, Error *err)
{
    char resolved[PATH_MAX];
    int existing = tree_resolve(path, resolved);
    if (existing < 0) {
        fail_creating(name, err);
        return NULL;
    }
    size_t above =
        (size_t)((resolved[existing] ? resolved + existing : strrchr(resolved, '/')) - resolved);
    size_t path_size = strlen(resolved) + 1;
    Staging *staging = calloc(1, sizeof *staging + path_size + 2 * hidden_size(above));
    if (!staging) {
        error_no_memory(err);
        return NULL;
    }
    *staging = (Staging){ .name = name, .overwrite = overwrite, .fd = -1, .above = above };
    staging->path = memcpy(staging->names, resolved, path_size);
    staging->hidden = staging->path + path_size;
    staging->doomed = staging->hidden + hidden_size(above);
    return staging;
}

Staging *staging_open(const char *path, const char *name, bool overwrite, Error *err)
{
    /* The path as it is spelled is checked too, as a link to an output is not replaced. */
    Staging *staging =
        check_target(path, name, overwrite, err) ? staging_new(path, name, overwrite, err) : NULL;
    if (staging && enlist(staging, err) && check_target(staging->path, name, overwrite, err) &&
        (make_hidden(staging) || fail_creating(name, err)))
        return staging;
    staging_close(staging);
    return NULL;
}

void staging_close(Staging *staging)
{
    if (!staging)
        return;
    descriptor_close(&staging->fd); /* First, in case removing needs the last descriptor. */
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

/* ---- Filling ---- */

bool staging_fail_vanished(const Staging *staging, Error *err)
{
    error_run(err, "files of output \"%s\" vanished before it was finished", staging->name);
    return error_detail(err, "Something else has removed them from %s.", staging->hidden);
}

int staging_file(Staging *staging, const char *file, Error *err)
{
    const int flags = O_RDWR | O_APPEND | O_CLOEXEC;
    int fd = openat(staging->fd, file, flags);
    if (fd < 0 && errno == ENOENT && tree_make_parents(staging->fd, file)) {
        fd = openat(staging->fd, file, flags | O_CREAT, 0666);
        staging->files += fd >= 0 && file[0] != '_';
    }
    if (fd < 0 && errno == ENOENT)
        staging_fail_vanished(staging, err);
    else if (fd < 0)
        error_system(err, "cannot create \"%s/%s\"", staging->name, file);
    return fd;
}

size_t staging_file_count(const Staging *staging)
{
    return staging->files;
}

const char *staging_folder(const Staging *staging)
{
    return staging->hidden;
}

bool staging_adopt_files(Staging *staging, Error *err)
{
    return tree_count_files(AT_FDCWD, staging->hidden, false, &staging->files) ||
           fail_creating(staging->name, err);
}

/* ---- Committing. The helpers leave errno. ---- */

bool staging_prepare(Staging *staging, Error *err)
{
    staging->replaces = staging->overwrite && is_finished_output(staging->path);
    int fd = staging_file(staging, SUCCESS_FILE, err);
    if (fd < 0)
        return false;
    if (close(fd) != 0 || (staging->replaces && !take_permissions(staging, 0)))
        return fail_creating(staging->name, err);
    size_t found = 0;
    bool counted = tree_count_files(AT_FDCWD, staging->hidden, staging->replaces, &found);
    if (counted ? found < staging->files : errno == ENOENT)
        return staging_fail_vanished(staging, err);
    return counted || fail_creating(staging->name, err);
}

const char *staging_replaces(const Staging *staging)
{
    return staging->replaces ? staging->path : NULL;
}

/* NFS knows neither of renameat2's flags. There, making the folder reserves its name. */
static bool move_in(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL || mkdir(to, 0777) != 0)
        return false;
    if (rename(from, to) == 0)
        return true;
    int cause = errno;
    rmdir(to);
    errno = cause;
    return false;
}

/* A folder that may be written but not read cannot be synced. */
static bool sync_folder_above(const Staging *staging)
{
    char above[PATH_MAX];
    name_folder_above(staging, above);
    int fd = open(above, OPEN_FOLDER);
    bool synced = fd < 0 ? errno == EACCES : tree_sync(fd);
    descriptor_close(&fd);
    return synced;
}

/* Overlayfs renames no folder of a lower layer, so there the old output is removed where it is.
 * _SUCCESS goes first, so that what is left never passes for whole. */
static bool clear_path(const Staging *staging)
{
    if (rename(staging->path, staging->doomed) == 0)
        return true;
    int fd = errno == EXDEV ? open(staging->path, OPEN_FOLDER) : -1;
    bool unmarked = fd >= 0 && unlinkat(fd, SUCCESS_FILE, 0) == 0;
    descriptor_close(&fd);
    return unmarked && tree_remove(AT_FDCWD, staging->path);
}

/* For a moment neither output is at the path. The new one spends it under a name that no run
 * removes, and stays there if the old one is lost. */
static bool replace_in_steps(const Staging *staging, Error *err)
{
    char waiting[PATH_MAX + LEFTOVER_NAME_SIZE];
    const char *owner = strrchr(staging->hidden, '/') + strlen("/" UNFINISHED_PREFIX);
    snprintf(waiting, sizeof waiting, "%.*s/.trotter-finished-%s", (int)staging->above,
             staging->path, owner);
    if (rename(staging->hidden, waiting) != 0)
        return fail_creating(staging->name, err);
    if (sync_folder_above(staging) && clear_path(staging) && move_in(waiting, staging->path))
        return true;
    fail_creating(staging->name, err);
    rename(staging->doomed, staging->path);
    if (!is_finished_output(staging->path))
        return error_detail(err, "The new output is whole, and is kept in %s.", waiting);
    tree_remove(AT_FDCWD, waiting);
    return false;
}

/* The old folder ends up under one of our hidden names, for staging_close to remove. */
static bool replace(Staging *staging, Error *err)
{
    if (renameat2(AT_FDCWD, staging->hidden, AT_FDCWD, staging->path, RENAME_EXCHANGE) != 0) {
        if (errno != EINVAL && errno != EXDEV)
            return fail_creating(staging->name, err);
        if (!replace_in_steps(staging, err))
            return false;
    }
    return sync_folder_above(staging) ||
           error_system(err, "output \"%s\" is in place, but cannot be synced", staging->name);
}

bool staging_commit(Staging *staging, Error *err)
{
    if (staging->replaces)
        return replace(staging, err);
    if (access(staging->hidden, F_OK) != 0 && errno == ENOENT)
        return staging_fail_vanished(staging, err);
    if (tree_make_parents(AT_FDCWD, staging->path) && move_in(staging->hidden, staging->path))
        return true;
    return errno == EEXIST ? fail_exists(staging->path, staging->name, err)
                           : fail_creating(staging->name, err);
}
