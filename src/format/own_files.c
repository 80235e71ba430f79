#include "format/own_files.h"

#include "base/interrupt.h"
#include "fs/leftovers.h"
#include "fs/tree.h"

#include <sys/stat.h>

#define COPY_SIZE MIB

bool own_files_excuse(unsigned flags, Error *err)
{
    if (!(flags & TR_OWN_FILES) || err->kind != ERROR_RUN || errno != EPROTONOSUPPORT)
        return false;
    error_clear(err);
    return true;
}

/* ---- Reading ---- */

/* The location may be no file at all, so what cannot be listed only adds nothing to the size. */
static uint64_t size_of(const Paths *paths)
{
    InputFiles files = { 0 };
    uint64_t size = 0;
    paths_list(paths, (FileChoice){ 0 }, &files, &(Error){ 0 });
    for (size_t i = 0; i < files.count; i++)
        size += files.items[i].size;
    input_files_free(&files);
    return size;
}

bool own_files_list(const LoadSpec *spec, InputFiles *files, Error *err)
{
    const Paths *paths = &spec->paths;
    const char *path = paths->count ? paths->items[0] : spec->location;
    for (size_t i = 1; path && i < paths->count; i++)
        path = arena_printf(&files->arena, "%s,%s", path, paths->items[i]);
    InputFile whole = { path, spec->location, size_of(paths), .regular = true };
    files->items = path ? arena_copy(&files->arena, &whole, sizeof whole) : NULL;
    files->count = files->items != NULL;
    return files->items || error_no_memory(err);
}

/* ---- Writing ---- */

bool sink_folder_begin(SinkFolder *staging, const char *output, const Settings *settings,
                       Error *err)
{
    char name[LEFTOVER_NAME_SIZE];
    char temp[PATH_MAX];
    leftovers_sweep(settings->temp_dir);
    leftover_name(name);
    errno = ENAMETOOLONG;
    if (fs_canonical(settings->temp_dir, temp) &&
        snprintf(staging->folder, PATH_MAX, "%s/%s/%s", temp, name, path_base_name(output)) <
            PATH_MAX &&
        snprintf(staging->parent, PATH_MAX, "%s/%s", temp, name) < PATH_MAX &&
        mkdir(staging->parent, S_IRWXU) == 0)
        return true;
    staging->parent[0] = '\0';
    return error_system(err, "cannot make a folder in \"%s\"", settings->temp_dir);
}

typedef struct FolderCopy {
    Commit *commit;
    size_t prefix; /* What comes before a part's name in its path. */
    Arena arena;
    char *bytes;
    Error *err;
} FolderCopy;

static bool copy_file(FolderCopy *copy, const char *path, const TrFileInfo *info)
{
    OpenFile file;
    if (!fs_open(path, info, &file))
        return fs_fail(copy->err, "open", path);
    const char *part = path + copy->prefix;
    bool copied = true;
    ssize_t got = COPY_SIZE;
    for (uint64_t offset = 0; copied && got == COPY_SIZE; offset += COPY_SIZE) {
        got = fs_read(&file, copy->bytes, COPY_SIZE, offset);
        copied = (got >= 0 || fs_fail(copy->err, "read", path)) && interrupt_check(copy->err) &&
                 commit_append(copy->commit, part, copy->bytes, (size_t)got, copy->err);
    }
    fs_close(&file);
    return copied && commit_finish(copy->commit, part, copy->err);
}

static bool copy_folder(FolderCopy *copy, const char *folder)
{
    FileEntries entries = { 0 };
    if (!fs_list(folder, &entries, &copy->arena))
        return fs_fail(copy->err, "list", folder);
    for (size_t i = 0; i < entries.count; i++) {
        const char *path = entries.at[i].path;
        TrFileInfo info = { 0 };
        if (!fs_stat(path, true, &info))
            return fs_fail(copy->err, "read", path);
        if (!(info.kind == TR_KIND_FOLDER ? copy_folder(copy, path) : copy_file(copy, path, &info)))
            return false;
    }
    return true;
}

bool sink_folder_commit(const SinkFolder *staging, Commit *commit, Error *err)
{
    if (!fs_make_folder(staging->folder))
        return fs_fail(err, "make", staging->folder);
    FolderCopy copy = { commit, strlen(staging->folder) + 1, .err = err };
    copy.bytes = arena_alloc(&copy.arena, COPY_SIZE);
    bool copied = copy.bytes ? copy_folder(&copy, staging->folder) : error_no_memory(err);
    arena_free(&copy.arena);
    return copied;
}

void sink_folder_end(SinkFolder *staging)
{
    if (*staging->parent)
        tree_remove(AT_FDCWD, staging->parent);
    staging->parent[0] = '\0';
}
