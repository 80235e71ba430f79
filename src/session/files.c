#include "session/files.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "format/codec/codec.h"
#include "fs/commit.h"
#include "fs/glob.h"
#include "fs/paths.h"
#include "fs/tree.h"

#include <stdlib.h>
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
    work->path = path_resolve_local(work->path, work->settings, work->arena, work->err);
    return work->path != NULL;
}

const char *files_resolve(const char *location, const Settings *settings, Arena *arena, Error *err)
{
    GuardedArena guarded = { .plain = arena };
    Resolving work = { location, settings, &guarded, err };
    if (!guarded_run(&guarded, resolve, &work, err))
        return NULL;
    const char *here = client_current()->folder;
    if (!*here || !tree_holds(here, work.path))
        return work.path;
    const char *rest = work.path + strlen(here);
    rest += strspn(rest, "/");
    return *rest && !path_root_length(rest) ? rest : work.path;
}

static bool add_paths(Words *list, FileEntries entries, Arena *arena, Error *err)
{
    bool added = true;
    for (size_t i = 0; added && i < entries.count; i++)
        added = ARENA_PUSH(arena, list->at, list->count, entries.at[i].path, err);
    return added;
}

bool files_match(const char *pattern, Words *matches, Arena *arena, Error *err)
{
    FileEntries found;
    return glob_match(pattern, 0, &found, arena) ? add_paths(matches, found, arena, err)
                                                 : files_fail(err, "find", pattern);
}

bool files_list(const char *folder, Words *entries, Arena *arena, Error *err)
{
    FileEntries found;
    return fs_list(folder, &found, arena) ? add_paths(entries, found, arena, err)
                                          : files_fail(err, "list", folder);
}

/* The limit on a path's length bounds the recursion. */
static bool measure(const char *path, bool follow, DiskUsage *usage, Arena *arena, Error *err)
{
    TrFileInfo info;
    if (!fs_stat(path, follow, &info))
        return files_fail(err, "measure", path);
    if (info.kind != TR_KIND_FOLDER) {
        usage->files++;
        usage->bytes += (long long)info.size;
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

bool files_fail(Error *err, const char *verb, const char *path)
{
    if (errno == ENOENT)
        return error_run(err, "cannot %s \"%s\": it does not exist", verb, path);
    return fs_fail_reading(err, verb, path);
}

/* ---- Making ---- */

static Commit *begin_copy(const char *to, bool one_file, Error *err)
{
    unsigned flags = TR_COMMIT_COPY | TR_COMMIT_REPLACE | (one_file ? TR_COMMIT_ONE_FILE : 0);
    return commit_begin(to, to, flags, err);
}

static bool end_copy(Commit *copy, bool whole, Error *err)
{
    bool published = whole && commit_prepare(copy, err) && commit_publish(copy, err);
    commit_end(copy);
    return published;
}

/* A local file is written in place, as it may be a pipe or a device. */
bool files_save(const char *path, const Buffer *text, Error *err)
{
    if (text->failed)
        return error_no_memory(err);
    if (path_root_length(path)) {
        Commit *copy = begin_copy(path, true, err);
        return copy && end_copy(copy, commit_append(copy, "", text->bytes, text->length, err), err);
    }
    char room[PATH_MAX];
    int fd = open(client_path(path, room), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool written =
        (fd >= 0 && file_write(fd, text->bytes, text->length)) || fs_fail(err, "write", path);
    return fd >= 0 && (close(fd) == 0 || fs_fail(err, "write", path)) && written;
}

bool files_make_folder(const char *path, Error *err)
{
    return fs_make_folder(path) || fs_fail(err, "make the folder", path);
}

/* ---- Removing ---- */

/* Local folders are compared by inode, which also sees through a bind mount. */
static bool is_or_holds(const char *folder, const char *inner, bool *same)
{
    char path[PATH_MAX];
    char room[PATH_MAX];
    struct stat outer;
    if (!inner || !fs_canonical(inner, path))
        return false;
    if (path_root_length(folder) || path_root_length(inner)) {
        bool known = fs_canonical(folder, room);
        *same = known && strcmp(room, path) == 0;
        return known && tree_holds(room, path);
    }
    if (stat(client_path(folder, room), &outer) != 0)
        return false;
    *same = true;
    for (char *slash; (slash = strrchr(path, '/')); *slash = '\0') {
        struct stat status;
        if (stat(path, &status) == 0 && status.st_dev == outer.st_dev &&
            status.st_ino == outer.st_ino)
            return true;
        *same = false;
    }
    return false;
}

const char *files_protection(const char *path)
{
    TrFileInfo info;
    bool same;
    if (!fs_stat(path, false, &info) || info.kind != TR_KIND_FOLDER)
        return NULL;
    char root[PATH_MAX];
    snprintf(root, sizeof root, "%.*s/", (int)path_root_length(path), path);
    if (is_or_holds(path, root, &same))
        return "the root folder";
    if (is_or_holds(path, path_root_length(path) ? fs_working_folder() : ".", &same))
        return same ? "the working folder" : "above the working folder";
    if (is_or_holds(path, getenv("HOME"), &same))
        return same ? "the home folder" : "above the home folder";
    return name_is_dots(path_base_name(path)) ? "named by \".\" or \"..\"" : NULL;
}

bool files_remove(const char *path, Error *err)
{
    return fs_remove(path, true) || files_fail(err, "remove", path);
}

/* ---- Copying ---- */

/* Where a file's bytes go, and which of them. */
typedef struct Transfer {
    Commit *copy; /* NULL for the session's results. */
    const char *part;
    size_t tail;              /* If not 0, only this many from the end. */
    const Settings *settings; /* If not NULL, the file is decompressed. */
} Transfer;

static bool transfer_stream(InputStream *in, const Transfer *to, Error *err)
{
    size_t size = size_max(fs_split_size(in->name), 64 * KIB);
    char *bytes = malloc(size);
    bool going = bytes || error_no_memory(err);
    for (ssize_t got = 1; going && got > 0;) {
        got = input_stream_read(in, bytes, size, err);
        going = got >= 0 && (to->copy ? commit_append(to->copy, to->part, bytes, (size_t)got, err)
                                      : client_write(bytes, (size_t)got, err));
    }
    free(bytes);
    return going;
}

static bool transfer(const char *from, Transfer to, Error *err)
{
    TrFileInfo info;
    OpenFile file;
    if (!fs_stat(from, true, &info) || !fs_open(from, &info, &file))
        return files_fail(err, "read", from);
    /* A local file is read to its end: those in /proc and /sys do not know their size. */
    InputStream in = { .file = file, .name = from, .end = info.size };
    in.bounded = path_root_length(from) || (to.tail && info.size > to.tail);
    in.offset = to.tail && info.size > to.tail ? info.size - to.tail : 0;
    const Codec *codec = to.settings ? codec_for_path(from) : NULL;
    bool done = (!codec || input_stream_decompress(&in, codec, to.settings, err)) &&
                transfer_stream(&in, &to, err) &&
                (fs_verify(&file) || files_fail(err, "read", from));
    input_stream_close(&in);
    fs_close(&file);
    return done;
}

bool files_print(const char *path, size_t tail, const Settings *decompressing, Error *err)
{
    return transfer(path, (Transfer){ .tail = tail, .settings = decompressing }, err);
}

typedef struct Copying {
    Commit *copy;
    bool mirrors; /* Both ends are local, so links, modes and empty folders are kept. */
    Arena arena;
    Error *err;
} Copying;

/* The limit on a path's length bounds the recursion. */
static bool copy_entry(Copying *copying, const char *from, const char *part, bool follow)
{
    Error *err = copying->err;
    TrFileInfo info;
    if (!fs_stat(from, follow || !copying->mirrors, &info))
        return files_fail(err, "copy", from);
    if (info.kind == TR_KIND_STREAM)
        return error_run(err, "cannot copy \"%s\": it is not a file, a folder or a link", from);
    if (copying->mirrors && !commit_mirror(copying->copy, part, from, follow, err))
        return false;
    if (info.kind == TR_KIND_LINK)
        return true;
    if (info.kind == TR_KIND_FILE)
        return transfer(from, (Transfer){ .copy = copying->copy, .part = part }, err) &&
               commit_finish(copying->copy, part, err);

    ArenaMark mark = arena_mark(&copying->arena);
    Words entries = { 0 };
    bool copied = files_list(from, &entries, &copying->arena, err);
    for (size_t i = 0; copied && i < entries.count; i++) {
        const char *inner = arena_printf(&copying->arena, "%s%s%s", part, *part ? "/" : "",
                                         path_base_name(entries.at[i]));
        copied = inner ? interrupt_check(err) && copy_entry(copying, entries.at[i], inner, false)
                       : error_no_memory(err);
    }
    arena_rewind(&copying->arena, mark);
    return copied;
}

static bool copy_tree(const char *from, const char *to, bool follow, Error *err)
{
    bool is_folder = fs_is_folder(from);
    bool same;
    if (is_folder && (strcmp(from, "/") == 0 || is_or_holds(from, to, &same)))
        return error_run(err, "cannot copy \"%s\" into itself", from);
    Copying copying = { .copy = begin_copy(to, !is_folder, err),
                        .mirrors = !path_root_length(from) && !path_root_length(to),
                        .err = err };
    bool copied =
        copying.copy && end_copy(copying.copy, copy_entry(&copying, from, "", follow), err);
    arena_free(&copying.arena);
    return copied;
}

bool files_copy(const char *from, const char *to, Error *err)
{
    return copy_tree(from, to, true, err);
}

static void remove_fetched(void *folder)
{
    tree_remove(AT_FDCWD, folder);
}

const char *files_fetch(const char *location, const Settings *settings, Arena *arena, Error *err)
{
    const char *path = files_resolve(location, settings, arena, err);
    if (!path || !path_root_length(path))
        return path;
    char room[PATH_MAX];
    const char *above = client_path(settings->temp_dir, room);
    char *folder = arena_printf(arena, "%s/trotter-fetched-XXXXXX", above);
    bool made = folder && mkdtemp(folder) && arena_defer(arena, remove_fetched, folder);
    const char *copy = made ? arena_printf(arena, "%s/%s", folder, path_base_name(path)) : NULL;
    return (copy ? files_copy(path, copy, err) : fs_fail(err, "fetch", path)) ? copy : NULL;
}

bool files_merge(const Words *from, const char *ending, const char *to, Error *err)
{
    Commit *copy = begin_copy(to, true, err);
    bool whole = copy && commit_append(copy, "", "", 0, err);
    for (size_t i = 0; whole && i < from->count; i++)
        whole = transfer(from->at[i], (Transfer){ .copy = copy, .part = "" }, err) &&
                commit_append(copy, "", ending, strlen(ending), err);
    return end_copy(copy, whole, err);
}

/* Two addresses may lead to one server. The copy has then replaced the file, which must stay. */
static bool move_by_copying(const char *from, const char *to, Error *err)
{
    TrFileInfo before;
    TrFileInfo after;
    bool may_be_one = path_root_length(from) && path_root_length(to) && fs_exists(to);
    if (may_be_one && !fs_stat(from, false, &before))
        return fs_fail(err, "move", from);
    if (!copy_tree(from, to, false, err))
        return false;
    if (may_be_one && !fs_stat(from, false, &after))
        return fs_fail(err, "move", from);
    if (may_be_one && memcmp(before.version, after.version, sizeof after.version) != 0)
        return error_run(err, "\"%s\" is kept, as it changed or is the same file as \"%s\"", from,
                         to);
    return files_remove(from, err);
}

bool files_move(const char *from, const char *to, Error *err)
{
    TrFileInfo info;
    if (fs_stat(to, false, &info) && info.kind != TR_KIND_FILE)
        return error_run(err, "\"%s\" already exists, and is not a plain file", to);
    bool same = false;
    if (path_root_length(from) && is_or_holds(from, to, &same) && same)
        return true; /* Copying it and then removing it would lose it. */
    if (fs_rename(from, to))
        return true;
    if (errno == EXDEV)
        return move_by_copying(from, to, err);
    if (errno == EINVAL)
        return error_run(err, "cannot move \"%s\" into itself", from);
    int cause = errno;
    char verb[sizeof err->message];
    snprintf(verb, sizeof verb, "move \"%s\" to", from);
    errno = cause;
    return fs_fail(err, verb, to);
}
