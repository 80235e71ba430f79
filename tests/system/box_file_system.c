/* A file system for tests. "box://NAME" is the file $BOX/NAME. As in an object store there is no
 * rename, and parts are uploaded unseen and shown one by one. Each call adds a line to $BOX.log.
 * The property box.fail names a call that is to fail. */
#include <trotter/io.h>

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* Logs the call, and gives the real path; NULL if the call is to fail. */
static char *enter(TrFileCall *call, const char *verb, const char *path, char real[PATH_MAX])
{
    snprintf(real, PATH_MAX, "%s.log", (const char *)call->state);
    int log = open(real, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    dprintf(log, "%s %s\n", verb, path);
    close(log);
    snprintf(real, PATH_MAX, "%s/%s", (const char *)call->state, path + strlen("box://"));
    const char *failing = tr_file_property(call, "box.fail");
    if (!failing || strcmp(failing, verb) != 0)
        return real;
    tr_file_fail(call, EIO, "The box is shut.");
    return NULL;
}

static bool describe(int base, const char *path, TrFileInfo *info)
{
    struct stat status;
    if (fstatat(base, path, &status, 0) != 0)
        return false;
    info->kind = S_ISDIR(status.st_mode) ? TR_KIND_FOLDER : TR_KIND_FILE;
    info->size = (uint64_t)status.st_size;
    snprintf(info->version, sizeof info->version, "%ju", (uintmax_t)status.st_ino);
    return true;
}

static bool box_stat(TrFileCall *call, const char *path, bool follow, TrFileInfo *info)
{
    char real[PATH_MAX];
    (void)follow;
    return enter(call, "stat", path, real) && describe(AT_FDCWD, real, info);
}

static bool box_list(TrFileCall *call, const char *path, TrEntryVisit *visit, void *self)
{
    char real[PATH_MAX];
    DIR *folder = enter(call, "list", path, real) ? opendir(real) : NULL;
    bool going = folder != NULL;
    for (struct dirent *entry; going && (entry = readdir(folder));) {
        TrFileInfo info = { 0 };
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            going =
                describe(dirfd(folder), entry->d_name, &info) && visit(self, entry->d_name, &info);
    }
    if (folder)
        closedir(folder);
    return going;
}

static int64_t box_read(TrFileCall *call, const TrOpenFile *file, void *bytes, size_t length,
                        uint64_t offset)
{
    char real[PATH_MAX];
    TrFileInfo now = { 0 };
    if (!enter(call, "read", file->path, real) || !describe(AT_FDCWD, real, &now))
        return -1;
    if (strcmp(now.version, file->info->version) != 0 || tr_file_property(call, "box.stale")) {
        errno = ESTALE;
        return -1;
    }
    int fd = open(real, O_RDONLY | O_CLOEXEC);
    ssize_t got = pread(fd, bytes, length, (off_t)offset);
    close(fd);
    return got;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static bool remove_tree(const char *path)
{
    return nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS) == 0;
}

static bool box_remove(TrFileCall *call, const char *path, bool recursive)
{
    char real[PATH_MAX];
    return enter(call, "remove", path, real) && (recursive ? remove_tree(real) : remove(real) == 0);
}

static void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
}

static bool box_make_folder(TrFileCall *call, const char *path)
{
    char real[PATH_MAX];
    if (!enter(call, "make_folder", path, real))
        return false;
    make_parents(real);
    return mkdir(real, 0777) == 0 || errno == EEXIST;
}

/* ---- A commit's state is a folder of uploads, in which part "a/b" is the file "+a|b" ---- */

static bool start_uploads(TrFileCall *call, const char *verb, TrCommit *commit, const char *prefix)
{
    char real[PATH_MAX];
    char *folder;
    if (!enter(call, verb, commit->path, real) || asprintf(&folder, "%s-XXXXXX", prefix) < 0)
        return false;
    commit->state = folder;
    return mkdtemp(folder) != NULL;
}

static bool begin(TrFileCall *call, TrCommit *commit)
{
    return start_uploads(call, "begin", commit, call->state);
}

static bool join(TrFileCall *call, TrCommit *commit)
{
    char prefix[PATH_MAX];
    snprintf(prefix, sizeof prefix, "%s/attempt", commit->ticket);
    return start_uploads(call, "join", commit, prefix);
}

static void swap_bytes(char *text, char from, char to)
{
    while ((text = strchr(text, from)))
        *text = to;
}

static bool append(TrFileCall *call, TrCommit *commit, const char *part, const void *bytes,
                   size_t length)
{
    char real[PATH_MAX];
    if (!enter(call, "append", commit->path, real))
        return false;
    snprintf(real, sizeof real, "%s/+%s", (const char *)commit->state, part);
    swap_bytes(real + strlen(commit->state) + 1, '/', '|');
    int fd = open(real, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    bool written = fd >= 0 && (!length || write(fd, bytes, length) == (ssize_t)length);
    close(fd);
    return written;
}

/* With `shown`, they take the names of their parts. */
static bool move_uploads(const char *from, const char *to, bool shown)
{
    DIR *folder = opendir(from);
    bool going = folder != NULL;
    for (struct dirent *entry; going && (entry = readdir(folder));) {
        char path[2 * PATH_MAX];
        const char *name = entry->d_name + shown;
        if (entry->d_name[0] != '+')
            continue;
        snprintf(path, sizeof path, "%s%s%s", to, *name ? "/" : "", name);
        if (shown)
            swap_bytes(path, '|', '/');
        make_parents(path);
        going = renameat(dirfd(folder), entry->d_name, AT_FDCWD, path) == 0;
    }
    if (folder)
        closedir(folder);
    return going;
}

static bool prepare(TrFileCall *call, TrCommit *commit)
{
    char real[PATH_MAX];
    return enter(call, "prepare", commit->path, real) != NULL;
}

static bool publish(TrFileCall *call, TrCommit *commit)
{
    char real[PATH_MAX];
    char mark[PATH_MAX + 16];
    if (!enter(call, "publish", commit->path, real))
        return false;
    if (access(real, F_OK) == 0 && !((commit->flags & TR_COMMIT_REPLACE) && remove_tree(real)))
        return tr_file_fail(call, EEXIST, NULL);
    if (!move_uploads(commit->state, real, true))
        return false;
    snprintf(mark, sizeof mark, "%s/_SUCCESS", real);
    if (commit->flags & (TR_COMMIT_ONE_FILE | TR_COMMIT_COPY))
        return true;
    make_parents(mark);
    return close(open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) == 0;
}

static void end(TrFileCall *call, TrCommit *commit)
{
    (void)call;
    if (commit->state && !commit->token)
        remove_tree(commit->state);
    free(commit->state);
}

static bool share(TrFileCall *call, TrCommit *commit)
{
    (void)call;
    commit->ticket = commit->state;
    return true;
}

static bool seal(TrFileCall *call, TrCommit *commit)
{
    (void)call;
    commit->token = commit->state;
    return true;
}

static bool accept_parts(TrFileCall *call, TrCommit *commit, const char *token)
{
    char real[PATH_MAX];
    return enter(call, "accept", commit->path, real) && move_uploads(token, commit->state, false);
}

static bool box_mount(TrFileCall *call)
{
    const char *root = getenv("BOX");
    return root ? (call->state = strdup(root)) != NULL
                : tr_file_fail(call, EACCES, "BOX is not set.");
}

static void box_unmount(TrFileCall *call)
{
    free(call->state);
}

static const TrCommitter committer = {
    .begin = begin,
    .append = append,
    .prepare = prepare,
    .publish = publish,
    .end = end,
    .share = share,
    .join = join,
    .seal = seal,
    .accept = accept_parts,
};

static const TrFileSystem file_systems[] = {
    { .name = "box",
      .summary = "Keeps files in the folder $BOX.",
      .stat = box_stat,
      .list = box_list,
      .read = box_read,
      .commit = &committer,
      .remove = box_remove,
      .make_folder = box_make_folder,
      .mount = box_mount,
      .unmount = box_unmount },
    { .name = "glass", .summary = "Has no callbacks." },
    { 0 },
};

TR_PLUGIN(.file_systems = file_systems)
