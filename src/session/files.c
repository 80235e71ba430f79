#include "session/files.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "format/codec/codec.h"
#include "fs/paths.h"
#include "fs/tree.h"
#include "session/display/console.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

/* ---- Finding ---- */

typedef struct Resolving {
    const char *path;
    const Settings *settings;
    GuardedArena *arena;
    Error *err;
} Resolving;

static bool resolve(void *argument)
{
    Resolving *work = argument;
    work->path = path_resolve(work->path, work->settings, work->arena, work->err);
    return work->path != NULL;
}

/* What follows `folder` in `path`, without its slashes; NULL if the path lies elsewhere. */
static const char *path_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    if (strncmp(path, folder, length) != 0 || !strchr("/", path[length]))
        return NULL;
    return path + length + strspn(path + length, "/");
}

const char *files_resolve(const char *location, const Settings *settings, Arena *arena, Error *err)
{
    GuardedArena guarded = { .plain = arena };
    Resolving work = { location, settings, &guarded, err };
    if (!guarded_run(&guarded, resolve, &work, err))
        return NULL;
    char here[PATH_MAX];
    const char *rest = getcwd(here, sizeof here) ? path_within(work.path, here) : NULL;
    return rest && *rest ? rest : work.path;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* `path` is NULL if making it ran out of memory. */
static bool add_path(Words *list, const char *path, Arena *arena, Error *err)
{
    return path ? ARENA_PUSH(arena, list->at, list->count, path, err) : error_no_memory(err);
}

bool files_match(const char *pattern, Words *matches, Arena *arena, Error *err)
{
    struct stat status;
    if (lstat(pattern, &status) == 0)
        return add_path(matches, pattern, arena, err);
    if (errno != ENOENT && errno != ENOTDIR)
        return files_fail(err, "find", pattern);
    glob_t found;
    int outcome = paths_match(&(Paths){ .folder = "/" }, pattern, &found);
    bool listed =
        outcome == 0 || outcome == GLOB_NOMATCH ||
        (outcome == GLOB_NOSPACE ? error_no_memory(err) : files_fail(err, "find", pattern));
    for (size_t i = 0; listed && i < found.gl_pathc; i++)
        listed = add_path(matches, arena_printf(arena, "%s", found.gl_pathv[i]), arena, err);
    globfree(&found);
    return listed;
}

static bool is_dots(const char *name)
{
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

bool files_list(const char *folder, Words *entries, Arena *arena, Error *err)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return files_fail(err, "list", folder);
    const char *prefix = strcmp(folder, ".") == 0 ? "" : folder;
    const char *slash = *prefix && strcmp(prefix, "/") != 0 ? "/" : "";
    size_t first = entries->count;
    bool listed = true;
    while (listed) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry) {
            listed = !errno || files_fail(err, "list", folder);
            break;
        }
        if (!is_dots(entry->d_name))
            listed = add_path(entries, arena_printf(arena, "%s%s%s", prefix, slash, entry->d_name),
                              arena, err);
    }
    closedir(listing);
    if (entries->count > first)
        qsort(entries->at + first, entries->count - first, sizeof *entries->at, compare_texts);
    return listed;
}

/* The limit on a path's length bounds the recursion. */
static bool measure(const char *path, bool follow, DiskUsage *usage, Arena *arena, Error *err)
{
    struct stat status;
    if ((follow ? stat : lstat)(path, &status) != 0)
        return files_fail(err, "measure", path);
    if (!S_ISDIR(status.st_mode)) {
        usage->files++;
        usage->bytes += status.st_size;
        return true;
    }
    usage->folders++;
    ArenaMark mark = arena_mark(arena);
    Words entries = { 0 };
    bool measured = files_list(path, &entries, arena, err);
    for (size_t i = 0; measured && i < entries.count; i++)
        measured = interrupt_check(err) && measure(entries.at[i], false, usage, arena, err);
    arena_rewind(arena, mark);
    return measured;
}

bool files_measure(const char *path, DiskUsage *usage, Arena *arena, Error *err)
{
    return measure(path, true, usage, arena, err);
}

bool files_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool files_fail(Error *err, const char *verb, const char *path)
{
    if (errno == ENOENT)
        return error_run(err, "cannot %s \"%s\": it does not exist", verb, path);
    return interrupt_check(err) && error_system(err, "cannot %s \"%s\"", verb, path);
}

/* ---- Making ---- */

static bool fail_writing(Error *err, const char *path)
{
    return interrupt_check(err) && error_system(err, "cannot write \"%s\"", path);
}

static bool close_written(int fd, bool written, const char *path, Error *err)
{
    return (close(fd) == 0 || fail_writing(err, path)) && written;
}

bool files_save(const char *path, const Buffer *text, Error *err)
{
    if (text->failed)
        return error_no_memory(err);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_writing(err, path);
    bool written = file_write(fd, text->bytes, text->length) || fail_writing(err, path);
    return close_written(fd, written, path, err);
}

static bool make_parents(const char *path, Error *err)
{
    return tree_make_parents(AT_FDCWD, path) ||
           error_system(err, "cannot make the folders above \"%s\"", path);
}

bool files_make_folder(const char *path, Error *err)
{
    return make_parents(path, err) && (files_is_folder(path) || mkdir(path, 0777) == 0 ||
                                       error_system(err, "cannot make the folder \"%s\"", path));
}

/* ---- Removing ---- */

static bool is_or_holds(const struct stat *folder, const char *inner, bool *same)
{
    char path[PATH_MAX];
    if (!inner || !realpath(inner, path))
        return false;
    *same = true;
    for (char *slash; (slash = strrchr(path, '/')); *slash = '\0') {
        struct stat status;
        if (stat(path, &status) == 0 && status.st_dev == folder->st_dev &&
            status.st_ino == folder->st_ino)
            return true;
        *same = false;
    }
    return false;
}

const char *files_protection(const char *path)
{
    struct stat status;
    bool same;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return NULL;
    if (is_or_holds(&status, "/", &same))
        return "the root folder";
    if (is_or_holds(&status, ".", &same))
        return same ? "the working folder" : "above the working folder";
    if (is_or_holds(&status, getenv("HOME"), &same))
        return same ? "the home folder" : "above the home folder";
    return is_dots(path_base_name(path)) ? "named by \".\" or \"..\"" : NULL;
}

bool files_remove(const char *path, Error *err)
{
    return tree_remove(AT_FDCWD, path) || files_fail(err, "remove", path);
}

/* ---- Copying ---- */

/* `to` is NULL for standard output. */
static bool pour_flow(InputStream *in, int out, const char *to, Error *err)
{
    char bytes[64 * KIB];
    for (ssize_t got; (got = input_stream_read(in, bytes, sizeof bytes, err)) != 0;) {
        bool poured = got > 0 && (to ? file_write(out, bytes, (size_t)got) || fail_writing(err, to)
                                     : client_write(bytes, (size_t)got, err));
        if (!poured || !interrupt_check(err))
            return false;
    }
    return true;
}

static bool open_flow(InputStream *in, const char *path, Error *err)
{
    *in = (InputStream){ .fd = open(path, O_RDONLY | O_CLOEXEC), .name = path };
    return in->fd >= 0 || files_fail(err, "read", path);
}

static bool close_flow(InputStream *in, bool outcome)
{
    input_stream_close(in);
    close(in->fd);
    return outcome;
}

static bool pour(const char *from, int out, const char *to, Error *err)
{
    InputStream in;
    return open_flow(&in, from, err) && close_flow(&in, pour_flow(&in, out, to, err));
}

bool files_print(const char *path, Error *err)
{
    return pour(path, -1, NULL, err);
}

bool files_print_end(const char *path, size_t length, Error *err)
{
    InputStream in;
    if (!open_flow(&in, path, err))
        return false;
    /* A shorter file refuses the move, and so is read from its start. */
    bool placed = lseek(in.fd, -(off_t)length, SEEK_END) >= 0 || errno == EINVAL ||
                  files_fail(err, "read", path);
    return close_flow(&in, placed && pour_flow(&in, -1, NULL, err));
}

bool files_print_decompressed(const char *path, const Settings *settings, Error *err)
{
    InputStream in;
    if (!open_flow(&in, path, err))
        return false;
    const Codec *codec = codec_for_path(path);
    bool ready = !codec || input_stream_decompress(&in, codec, settings, err);
    return close_flow(&in, ready && pour_flow(&in, -1, NULL, err));
}

/* A copy grows under a hidden name, beside the place that it is to take. */
typedef struct Draft {
    const char *name; /* For messages. */
    char target[PATH_MAX];
    char path[PATH_MAX + 64];
} Draft;

static bool draft_start(Draft *draft, const char *to, Error *err)
{
    struct stat status;
    draft->name = to;
    if (!make_parents(to, err))
        return false;
    if (stat(to, &status) != 0)
        snprintf(draft->target, sizeof draft->target, "%s", to);
    else if (!S_ISREG(status.st_mode))
        return error_run(err, "\"%s\" already exists, and is not a plain file", to);
    else if (!realpath(to, draft->target))
        return fail_writing(err, to);
    unsigned long long mark;
    if (getrandom(&mark, sizeof mark, 0) != sizeof mark)
        return fail_writing(err, to);
    int folder_length = (int)(path_base_name(draft->target) - draft->target);
    snprintf(draft->path, sizeof draft->path, "%.*s.copy-%llx", folder_length, draft->target, mark);
    return true;
}

static bool draft_finish(const Draft *draft, bool whole, Error *err)
{
    if (whole && (rename(draft->path, draft->target) == 0 || fail_writing(err, draft->name)))
        return true;
    tree_remove(AT_FDCWD, draft->path);
    return false;
}

static bool write_joined(const Words *from, const char *ending, const char *path, mode_t mode,
                         const char *name, Error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return fail_writing(err, name);
    bool written = true;
    for (size_t i = 0; written && i < from->count; i++)
        written = pour(from->at[i], fd, name, err) &&
                  (file_write(fd, ending, strlen(ending)) || fail_writing(err, name));
    return close_written(fd, written, name, err);
}

static bool copy_link(const char *from, const char *to, const char *name, Error *err)
{
    char target[PATH_MAX];
    ssize_t length = readlink(from, target, sizeof target - 1);
    if (length < 0)
        return files_fail(err, "read", from);
    target[length] = '\0';
    return symlink(target, to) == 0 || fail_writing(err, name);
}

typedef struct Copying {
    const char *name; /* Of the whole copy, for messages. */
    Arena arena;
    Error *err;
} Copying;

/* Links in a tree are copied as links. The limit on a path's length bounds the recursion. */
static bool copy_entry(Copying *copying, const char *from, const char *to, bool follow)
{
    Error *err = copying->err;
    struct stat status;
    if ((follow ? stat : lstat)(from, &status) != 0)
        return files_fail(err, "copy", from);
    mode_t mode = status.st_mode & ACCESSPERMS;
    if (S_ISREG(status.st_mode))
        return write_joined(&(Words){ &from, 1 }, "", to, mode, copying->name, err);
    if (S_ISLNK(status.st_mode))
        return copy_link(from, to, copying->name, err);
    if (!S_ISDIR(status.st_mode))
        return error_run(err, "cannot copy \"%s\": it is not a file, a folder or a link", from);

    ArenaMark mark = arena_mark(&copying->arena);
    Words entries = { 0 };
    bool copied = (mkdir(to, mode | S_IRWXU) == 0 || fail_writing(err, copying->name)) &&
                  files_list(from, &entries, &copying->arena, err);
    for (size_t i = 0; copied && i < entries.count; i++) {
        const char *inner =
            arena_printf(&copying->arena, "%s/%s", to, path_base_name(entries.at[i]));
        copied = inner ? interrupt_check(err) && copy_entry(copying, entries.at[i], inner, false)
                       : error_no_memory(err);
    }
    arena_rewind(&copying->arena, mark);
    return copied;
}

static bool lies_inside(const char *path, const char *folder)
{
    char above[PATH_MAX];
    struct stat status;
    bool same;
    snprintf(above, sizeof above, "%.*s.", (int)(path_base_name(path) - path), path);
    return stat(folder, &status) == 0 &&
           (strcmp(folder, "/") == 0 || is_or_holds(&status, above, &same));
}

static bool copy_tree(const char *from, const char *to, bool follow, Error *err)
{
    Draft draft;
    if (!draft_start(&draft, to, err))
        return false;
    if (lies_inside(draft.path, from))
        return error_run(err, "cannot copy \"%s\" into itself", from);
    Copying copying = { .name = to, .err = err };
    bool whole = copy_entry(&copying, from, draft.path, follow);
    arena_free(&copying.arena);
    return draft_finish(&draft, whole, err);
}

bool files_copy(const char *from, const char *to, Error *err)
{
    return copy_tree(from, to, true, err);
}

bool files_merge(const Words *from, const char *ending, const char *to, Error *err)
{
    Draft draft = { 0 };
    return draft_start(&draft, to, err) &&
           draft_finish(&draft, write_joined(from, ending, draft.path, 0666, to, err), err);
}

bool files_move(const char *from, const char *to, Error *err)
{
    struct stat status;
    if (lstat(to, &status) == 0 && !S_ISREG(status.st_mode))
        return error_run(err, "\"%s\" already exists, and is not a plain file", to);
    if (!make_parents(to, err))
        return false;
    if (rename(from, to) == 0)
        return true;
    if (errno == EXDEV)
        return copy_tree(from, to, false, err) && files_remove(from, err);
    if (errno == EINVAL)
        return error_run(err, "cannot move \"%s\" into itself", from);
    return error_system(err, "cannot move \"%s\" to \"%s\"", from, to);
}
