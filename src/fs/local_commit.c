/* local_commit.c - an output is written in a hidden folder, made in its nearest ancestor that
 * exists, and a rename publishes it, so that it is whole or absent. An old output is exchanged for
 * the new one in one step where the file system can do that.
 *
 * On a cluster each attempt of a task writes in a folder of its own, and only the accepted ones'
 * files are moved in. A task may run as another user, so those folders are open to all. They lie
 * behind a second hidden folder that no one else can list, under a name that only tasks are told.
 */
#include "fs/local_commit.h"

#include "base/child.h"
#include "base/file.h"
#include "fs/leftovers.h"
#include "fs/mount.h"
#include "fs/tree.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* A file or a copy is this entry of the hidden folder; any other output is the folder itself. */
#define ITEM "item"

enum {
    NAME_TRIES = 100,
    RANDOM_NAME_SIZE = 40,
};

typedef struct Staging {
    int fd;        /* The hidden folder. */
    int mirrored;  /* A file of a copy, kept open as its mode may forbid writing; or -1. */
    size_t files;  /* Made in it. One that vanishes and is made again counts twice. */
    size_t above;  /* The length of the start of the output's path that holds the hidden folder. */
    char *hidden;  /* NULL until it is made. */
    char *doomed;  /* Its name while it is being removed. */
    char *text;    /* The ticket or the token. */
    char *gate;    /* The hidden folder that holds the ticket's, or NULL. */
    bool is_guest; /* It is a task of another user than the submitter. */
} Staging;

/* Functions here leave errno, and word only the failures that errno cannot. */

static bool replaces_output(const TrCommit *commit)
{
    return (commit->flags & TR_COMMIT_REPLACE) && !(commit->flags & TR_COMMIT_COPY);
}

static bool joins_folder(const TrCommit *commit)
{
    return (commit->flags & TR_COMMIT_PARTITIONS) && fs_is_folder(commit->path);
}

static bool fail_vanished(TrFileCall *call, const TrCommit *commit)
{
    Error *err = ((FileCall *)call)->err;
    error_run(err, "files of output \"%s\" vanished before it was finished", commit->name);
    return error_detail(err, "Something else has removed them from %s.",
                        ((const Staging *)commit->state)->hidden);
}

static bool keep_text(char **kept, const char *start, const char *end)
{
    size_t size = strlen(start) + strlen(end) + 1;
    return (*kept = malloc(size)) && snprintf(*kept, size, "%s%s", start, end) >= 0;
}

/* ---- Beginning and ending ---- */

static void copy_attribute(const char *from, int to, const char *attribute)
{
    char value[4096];
    ssize_t length = getxattr(from, attribute, value, sizeof value);
    if (length >= 0)
        fsetxattr(to, attribute, value, (size_t)length, 0);
    else if (errno == ENODATA)
        fremovexattr(to, attribute);
}

/* Gives `fd` the group, access lists and mode of the output that it replaces. If the group cannot
 * be kept, the new group gets no more than everyone had. */
bool local_take_permissions(const char *path, int fd, mode_t added)
{
    struct stat old;
    struct stat ours;
    if (stat(path, &old) != 0 || fstat(fd, &ours) != 0)
        return false;
    mode_t mode = (old.st_mode & ALLPERMS) | added;
    if (old.st_gid != ours.st_gid && fchown(fd, (uid_t)-1, old.st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    copy_attribute(path, fd, "system.posix_acl_access");
    copy_attribute(path, fd, "system.posix_acl_default");
    return fchmod(fd, mode) == 0 || (ours.st_mode & ALLPERMS) == mode;
}

static void name_folder_above(const TrCommit *commit, char above[PATH_MAX])
{
    snprintf(above, PATH_MAX, "%.*s/", (int)((const Staging *)commit->state)->above, commit->path);
}

static Staging *staging_new(TrCommit *commit)
{
    Staging *staging = commit->state = malloc(sizeof *staging);
    if (staging)
        *staging = (Staging){ .fd = -1, .mirrored = -1 };
    return staging;
}

static bool make_hidden(Staging *staging, const char *folder, const char *name)
{
    if (keep_text(&staging->hidden, folder, name) &&
        keep_text(&staging->doomed, staging->hidden, "-old") && mkdir(staging->hidden, 0777) == 0)
        return (staging->fd = open(staging->hidden, OPEN_FOLDER)) >= 0;
    free(staging->hidden);
    free(staging->doomed);
    staging->hidden = staging->doomed = NULL;
    return false;
}

static bool begin(TrFileCall *call, TrCommit *commit)
{
    (void)call;
    char above[PATH_MAX];
    Staging *staging = staging_new(commit);
    int existing = staging ? tree_resolve(commit->path, above) : -1;
    if (existing < 0)
        return false;
    staging->above = above[existing] ? (size_t)existing : (size_t)(strrchr(above, '/') - above);
    name_folder_above(commit, above);
    leftovers_sweep(above);
    for (int tries = 1;; tries++) {
        char name[LEFTOVER_NAME_SIZE];
        leftover_name(name);
        if (make_hidden(staging, above, name))
            break;
        if (errno != EEXIST || tries == NAME_TRIES)
            return false;
    }
    if (!replaces_output(commit) && !joins_folder(commit))
        return true;
    return is_item(commit) ? fchmod(staging->fd, S_IRWXU) == 0 || errno == EPERM
                           : local_take_permissions(commit->path, staging->fd, S_IRWXU);
}

/* Renaming comes first, so that no task can add to a folder that is half removed. */
static void close_gate(Staging *staging)
{
    if (!staging->gate)
        return;
    char closed[PATH_MAX];
    snprintf(closed, sizeof closed, "%s/closed", staging->gate);
    if (staging->text)
        rename(staging->text, closed);
    tree_remove(AT_FDCWD, staging->gate);
    free(staging->gate);
    staging->gate = NULL;
}

static void end(TrFileCall *call, TrCommit *commit)
{
    (void)call;
    Staging *staging = commit->state;
    if (!staging)
        return;
    descriptor_close(&staging->fd); /* First, in case removing needs the last descriptor. */
    descriptor_close(&staging->mirrored);
    close_gate(staging);
    if (staging->hidden && !commit->token) {
        if (replaces_output(commit)) { /* Either may have the mode of a read-only output. */
            chmod(staging->hidden, S_IRWXU);
            chmod(staging->doomed, S_IRWXU);
        }
        if (rename(staging->hidden, staging->doomed) != 0)
            tree_remove(AT_FDCWD, staging->hidden);
        tree_remove(AT_FDCWD, staging->doomed);
    }
    free(staging->hidden);
    free(staging->doomed);
    free(staging->text);
    free(staging);
}

/* ---- Filling ---- */

static const char *name_part(const TrCommit *commit, const char *part, char room[PATH_MAX + 8])
{
    if (is_item(commit))
        snprintf(room, PATH_MAX + 8, ITEM "%s%s", *part ? "/" : "", part);
    return is_item(commit) ? room : part;
}

/* Lets the submitter read a new file, and move it out of its folders. */
static bool open_to_submitter(const Staging *staging, const char *file)
{
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s", file);
    bool opened = fchmodat(staging->fd, path, 0644, 0) == 0;
    for (char *slash; opened && (slash = strrchr(path, '/'));) {
        *slash = '\0';
        opened = fchmodat(staging->fd, path, ACCESSPERMS, 0) == 0;
    }
    return opened;
}

/* A part is opened for each write, as an output may have more parts than we have descriptors. */
static bool append(TrFileCall *call, TrCommit *commit, const char *part, const void *bytes,
                   size_t length)
{
    Staging *staging = commit->state;
    if (staging->mirrored >= 0)
        return file_write(staging->mirrored, bytes, length);
    char room[PATH_MAX + 8];
    const char *file = name_part(commit, part, room);
    const int flags = O_WRONLY | O_APPEND | O_CLOEXEC;
    int fd = openat(staging->fd, file, flags);
    if (fd < 0 && errno == ENOENT && tree_make_parents(staging->fd, file)) {
        fd = openat(staging->fd, file, flags | O_CREAT, 0666);
        staging->files += fd >= 0 && file[0] != '_';
        if (fd >= 0 && staging->is_guest && !open_to_submitter(staging, file))
            descriptor_close(&fd);
    }
    if (fd < 0)
        return errno == ENOENT && fail_vanished(call, commit);
    if (file_write(fd, bytes, length))
        return close(fd) == 0;
    descriptor_close(&fd);
    return false;
}

static bool finish(TrFileCall *call, TrCommit *commit, const char *part)
{
    (void)call;
    (void)part;
    Staging *staging = commit->state;
    int fd = staging->mirrored;
    staging->mirrored = -1;
    return fd < 0 || close(fd) == 0;
}

bool local_commit_mirror(TrCommit *commit, const char *part, const char *origin, bool follow)
{
    Staging *staging = commit->state;
    char room[PATH_MAX + 8];
    const char *name = name_part(commit, part, room);
    struct stat status;
    if ((follow ? stat : lstat)(origin, &status) != 0)
        return false;
    mode_t mode = status.st_mode & ACCESSPERMS;
    if (S_ISDIR(status.st_mode))
        return mkdirat(staging->fd, name, mode | S_IRWXU) == 0;
    if (S_ISLNK(status.st_mode)) {
        char target[PATH_MAX] = "";
        return readlink(origin, target, sizeof target - 1) >= 0 &&
               symlinkat(target, staging->fd, name) == 0;
    }
    staging->mirrored = openat(staging->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return staging->mirrored >= 0;
}

/* ---- On a cluster. A token is the number of files, then the attempt's name. ---- */

static bool random_name(char name[RANDOM_NAME_SIZE])
{
    unsigned long long marks[2];
    return getrandom(marks, sizeof marks, 0) == sizeof marks &&
           snprintf(name, RANDOM_NAME_SIZE, "/%llx%llx", marks[0], marks[1]) > 0;
}

/* A file system without modes refuses them, and needs none. */
static bool set_mode(const char *path, mode_t mode)
{
    struct stat status;
    return stat(path, &status) == 0 && (chmod(path, mode | (status.st_mode & S_ISGID)) == 0 ||
                                        errno == EPERM || errno == ENOTSUP);
}

static bool share(TrFileCall *call, TrCommit *commit)
{
    (void)call;
    Staging *staging = commit->state;
    char above[PATH_MAX];
    char gate[LEFTOVER_NAME_SIZE];
    char name[RANDOM_NAME_SIZE];
    name_folder_above(commit, above);
    leftover_name(gate);
    bool made = random_name(name) && keep_text(&staging->gate, above, gate) &&
                mkdir(staging->gate, 0711) == 0;
    if (!made) {
        free(staging->gate);
        staging->gate = NULL;
    }
    made = made && set_mode(staging->gate, 0711) && keep_text(&staging->text, staging->gate, name);
    commit->ticket = staging->text;
    return made && mkdir(commit->ticket, ACCESSPERMS) == 0 && set_mode(commit->ticket, ACCESSPERMS);
}

static bool join(TrFileCall *call, TrCommit *commit)
{
    (void)call;
    char name[RANDOM_NAME_SIZE];
    Staging *staging = staging_new(commit);
    struct stat theirs;
    struct stat ours;
    if (!staging || !random_name(name) || !make_hidden(staging, commit->ticket, name) ||
        stat(commit->ticket, &theirs) != 0 || fstat(staging->fd, &ours) != 0)
        return false;
    staging->is_guest = theirs.st_uid != ours.st_uid;
    return !staging->is_guest || set_mode(staging->hidden, ACCESSPERMS);
}

static bool seal(TrFileCall *call, TrCommit *commit)
{
    (void)call;
    Staging *staging = commit->state;
    char count[32];
    snprintf(count, sizeof count, "%zu", staging->files);
    bool kept = keep_text(&staging->text, count, strrchr(staging->hidden, '/'));
    commit->token = staging->text;
    return kept;
}

static bool move_contents(int from_base, const char *from, int to_base, const char *to);

/* An output of one file has no folder to guard it, so it must be the submitter's own. */
static bool copy_item(int from, int to)
{
    int source = openat(from, ITEM, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    int target = source < 0 ? -1 : openat(to, ITEM, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    ssize_t sent = target < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(target, source, NULL, INT_MAX);
    descriptor_close(&source);
    if (sent == 0)
        return close(target) == 0;
    descriptor_close(&target);
    return false;
}

/* Tasks may have subfolders in common. A file in common, such as .pig_schema, is the same in all.
 * Folders are made anew, as a task's may be open to all. */
static bool move_entry(int from, const char *name, int to)
{
    struct stat status;
    if (name_is_dots(name) || fstatat(from, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return name_is_dots(name);
    if (S_ISDIR(status.st_mode))
        return (mkdirat(to, name, 0777) == 0 || errno == EEXIST) &&
               move_contents(from, name, to, name);
    return status.st_uid != geteuid() && strcmp(name, ITEM) == 0
               ? copy_item(from, to)
               : renameat(from, name, to, name) == 0;
}

static bool move_contents(int from_base, const char *from, int to_base, const char *to)
{
    int source = openat(from_base, from, OPEN_FOLDER);
    int target = source < 0 ? -1 : openat(to_base, to, OPEN_FOLDER);
    struct dirent **entries = NULL;
    int count = target < 0 ? -1 : scandirat(source, ".", &entries, NULL, NULL);
    bool moved = count >= 0;
    for (int i = 0; i < count; i++) {
        moved = moved && move_entry(source, entries[i]->d_name, target);
        free(entries[i]);
    }
    free(entries);
    descriptor_close(&source);
    descriptor_close(&target);
    return moved;
}

static bool check_files(TrFileCall *call, const TrCommit *commit, const char *folder, bool sync,
                        size_t expected)
{
    size_t found = 0;
    bool counted = tree_count_files(AT_FDCWD, folder, sync, &found);
    return (counted ? found < expected : errno == ENOENT) ? fail_vanished(call, commit) : counted;
}

static bool accept_attempt(TrFileCall *call, TrCommit *commit, const char *token)
{
    Staging *staging = commit->state;
    char *name;
    size_t files = strtoul(token, &name, 10);
    char attempt[PATH_MAX];
    snprintf(attempt, sizeof attempt, "%s%s", commit->ticket, name);
    return check_files(call, commit, attempt, false, files) &&
           move_contents(AT_FDCWD, attempt, AT_FDCWD, staging->hidden);
}

/* ---- Publishing ---- */

/* All sessions share the local mount, so it has no properties of its own. */
static bool wants_sync(void)
{
    const Mounts *mounts = client_current()->mounts;
    return mounts && property_is(mounts->settings, "trotter.store.sync", "true");
}

/* An output that replaces another takes its permissions, and is synced before the old one goes. */
static bool prepare(TrFileCall *call, TrCommit *commit)
{
    Staging *staging = commit->state;
    if (commit->flags & TR_COMMIT_COPY)
        return true;
    close_gate(staging);
    if (!is_item(commit) && !append(call, commit, SUCCESS_FILE, "", 0))
        return false;
    if (joins_folder(commit)) {
        if (!local_merge_partitions(commit, staging->hidden, false, ((FileCall *)call)->err))
            return false;
    } else if (replaces_output(commit)) {
        int fd = openat(staging->fd, is_item(commit) ? ITEM : ".", O_RDONLY | O_CLOEXEC);
        bool taken = fd >= 0 && local_take_permissions(commit->path, fd, 0);
        descriptor_close(&fd);
        if (!taken)
            return errno == ENOENT && fail_vanished(call, commit);
    }
    bool sync = replaces_output(commit) || wants_sync();
    return check_files(call, commit, staging->hidden, sync, staging->files);
}

/* NFS knows neither of renameat2's flags. There, making an empty one reserves the name. */
bool local_move_in(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL || (fs_is_folder(from) ? mkdir(to, 0777) : mknod(to, S_IFREG, 0)) != 0)
        return false;
    if (rename(from, to) == 0)
        return true;
    int cause = errno;
    remove(to);
    errno = cause;
    return false;
}

/* A folder that may be written but not read cannot be synced. */
static bool sync_folder_above(const TrCommit *commit)
{
    char above[PATH_MAX];
    name_folder_above(commit, above);
    int fd = open(above, OPEN_FOLDER);
    bool synced = fd < 0 ? errno == EACCES : tree_sync(fd);
    descriptor_close(&fd);
    return synced;
}

/* Overlayfs renames no folder of a lower layer, so there the old output is removed where it is.
 * _SUCCESS goes first, so that what is left never passes for whole. */
static bool clear_path(const char *path, const char *doomed)
{
    if (rename(path, doomed) == 0)
        return true;
    int fd = errno == EXDEV ? open(path, OPEN_FOLDER) : -1;
    bool unmarked = fd >= 0 && unlinkat(fd, SUCCESS_FILE, 0) == 0;
    descriptor_close(&fd);
    return unmarked && tree_remove(AT_FDCWD, path);
}

void local_name_waiting(const TrCommit *commit, char waiting[PATH_MAX + LEFTOVER_NAME_SIZE])
{
    const Staging *staging = commit->state;
    const char *owner = strrchr(staging->hidden, '/') + strlen("/" UNFINISHED_PREFIX);
    snprintf(waiting, PATH_MAX + LEFTOVER_NAME_SIZE, "%.*s/.trotter-finished-%s",
             (int)staging->above, commit->path, owner);
}

/* For a moment neither output is at the path. The new one spends it under a name that no run
 * removes, and stays there if the old one is lost. */
static bool replace_in_steps(const TrCommit *commit, Error *err)
{
    const Staging *staging = commit->state;
    char waiting[PATH_MAX + LEFTOVER_NAME_SIZE];
    local_name_waiting(commit, waiting);
    if (rename(staging->hidden, waiting) != 0)
        return false;
    if (sync_folder_above(commit) && clear_path(commit->path, staging->doomed) &&
        local_move_in(waiting, commit->path))
        return true;
    error_system(err, "cannot create output \"%s\"", commit->name);
    rename(staging->doomed, commit->path);
    char mark[PATH_MAX + sizeof SUCCESS_FILE];
    snprintf(mark, sizeof mark, "%s/" SUCCESS_FILE, commit->path);
    if (access(mark, F_OK) != 0)
        return error_detail(err, "The new output is whole, and is kept in %s.", waiting);
    tree_remove(AT_FDCWD, waiting);
    return false;
}

/* An old folder ends up under one of our hidden names, for `end` to remove. */
static bool replace(const TrCommit *commit, const char *from, Error *err)
{
    if (is_item(commit))
        return rename(from, commit->path) == 0;
    return renameat2(AT_FDCWD, from, AT_FDCWD, commit->path, RENAME_EXCHANGE) == 0 ||
           ((errno == EINVAL || errno == EXDEV) && replace_in_steps(commit, err));
}

static bool put_in_place(TrFileCall *call, const TrCommit *commit)
{
    Error *err = ((FileCall *)call)->err;
    char from[PATH_MAX];
    snprintf(from, sizeof from, "%s%s", ((Staging *)commit->state)->hidden,
             is_item(commit) ? "/" ITEM : "");
    if (joins_folder(commit))
        return local_merge_partitions(commit, from, true, err);
    if ((commit->flags & TR_COMMIT_REPLACE) && !(commit->flags & TR_COMMIT_PARTITIONS))
        return replace(commit, from, err);
    if (!fs_stat(from, false, &(TrFileInfo){ 0 }) && errno == ENOENT)
        return fail_vanished(call, commit);
    return tree_make_parents(AT_FDCWD, commit->path) && local_move_in(from, commit->path);
}

static bool publish(TrFileCall *call, TrCommit *commit)
{
    bool swaps = replaces_output(commit) && !(commit->flags & TR_COMMIT_PARTITIONS);
    return put_in_place(call, commit) &&
           (!(swaps || wants_sync()) || sync_folder_above(commit) ||
            error_system(((FileCall *)call)->err, "output \"%s\" is in place, but cannot be synced",
                         commit->name));
}

const TrCommitter local_committer = {
    .begin = begin,
    .append = append,
    .prepare = prepare,
    .publish = publish,
    .end = end,
    .finish = finish,
    .share = share,
    .join = join,
    .seal = seal,
    .accept = accept_attempt,
};
