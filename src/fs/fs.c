#include "fs/mount.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "fs/tree.h"

#include <stdlib.h>
#include <unistd.h>

#define SCHEME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-."

/* What a file system has said of its last failure. Like errno, each thread has its own. */
static _Thread_local char explanation[512];

static bool fail_with(int cause)
{
    errno = cause;
    return false;
}

/* ---- Mounting ---- */

static const char *give_property(TrFileCall *call, const char *key)
{
    return settings_property(((FileCall *)call)->mount->mounts->settings, key);
}

static void explain(TrFileCall *call, const char *reason)
{
    (void)call;
    snprintf(explanation, sizeof explanation, "%s", reason ? reason : "");
}

static bool is_cancelled(TrFileCall *call)
{
    const atomic_bool *abandoned = ((FileCall *)call)->abandoned;
    return interrupt_signal() != 0 || (abandoned && *abandoned);
}

FileCall file_call(Mount *mount)
{
    explanation[0] = '\0';
    const char *temp_folder = mount->mounts ? mount->mounts->settings->temp_dir : NULL;
    return (FileCall){ { mount->state, mount->system->data, give_property, explain, is_cancelled,
                         temp_folder },
                       .mount = mount };
}

static Mount *add_mount(Mounts *mounts, const char *scheme)
{
    Error err = { 0 };
    const TrFileSystem *system = mounts->find(mounts->owner, scheme, &err);
    if (!system || !system->stat || !system->list || !system->read) {
        explain(NULL,
                system ? "Its file system lacks a stat, list or read callback." : err.message);
        errno = system || error_failed(&err) ? ELIBBAD : EPROTONOSUPPORT;
        return NULL;
    }
    Mount *mount = malloc(sizeof *mount + MEMO_SIZE * sizeof(MemoEntry));
    if (!mount)
        return NULL;
    *mount = (Mount){ mounts->first, system, NULL, mounts, .memo = (MemoEntry *)(mount + 1) };
    FileCall call = file_call(mount);
    if (system->mount && !system->mount(&call.public)) {
        free(mount);
        return NULL;
    }
    mount->state = call.public.state;
    return mounts->first = mount;
}

Mount *mount_of(const char *path)
{
    static Mount local = { .system = &local_file_system };
    if (!path_root_length(path))
        return &local;
    Client *client = client_current();
    char scheme[64];
    snprintf(scheme, sizeof scheme, "%.*s", (int)strcspn(path, ":"), path);
    errno = EPROTONOSUPPORT;
    if (!client->mounts)
        return NULL;
    pthread_mutex_lock(&client->mounts_lock);
    Mount *mount = client->mounts->first;
    while (mount && strcasecmp(mount->system->name, scheme) != 0)
        mount = mount->next;
    mount = mount ? mount : add_mount(client->mounts, scheme);
    pthread_mutex_unlock(&client->mounts_lock);
    return mount;
}

bool fs_mount(const char *path, Error *err)
{
    if (mount_of(path))
        return true;
    if (errno != EPROTONOSUPPORT)
        return fs_fail(err, "reach", path);
    error_run(err, "\"%s\" is not on this machine", path);
    return error_hint(err, "Say where its files are, with --map-path %.*s=FOLDER.",
                      (int)path_root_length(path), path);
}

void mounts_clear(Mounts *mounts)
{
    for (Mount *mount; (mount = mounts->first); free(mount)) {
        mounts->first = mount->next;
        FileCall call = file_call(mount);
        if (mount->system->unmount)
            mount->system->unmount(&call.public);
    }
}

/* A call on one path, as its file system wants it spelled. */
typedef struct PathCall {
    FileCall call;
    const TrFileSystem *system;
    const char *path;
    char room[PATH_MAX];
} PathCall;

static bool start_call(PathCall *on, const char *path)
{
    Mount *mount = mount_of(path);
    if (!mount)
        return false;
    if (path_root_length(path) && strlen(path) >= PATH_MAX)
        return fail_with(ENAMETOOLONG);
    on->call = file_call(mount);
    on->system = mount->system;
    on->path = path_root_length(path) ? path : client_path(path, on->room);
    return true;
}

/* ---- Paths ---- */

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t path_root_length(const char *path)
{
    size_t scheme = strspn(path, SCHEME_LETTERS);
    if (scheme < 2 || strncmp(path + scheme, ":/", 2) != 0)
        return 0;
    return path[scheme + 2] == '/' ? scheme + 3 + strcspn(path + scheme + 3, "/") : scheme + 1;
}

static size_t spell_root(const char *path, char root[PATH_MAX])
{
    PathCall on;
    size_t length = path_root_length(path);
    if (!length || !start_call(&on, path) || !on.system->spell_root ||
        !on.system->spell_root(&on.call.public, path, root, PATH_MAX - 2))
        snprintf(root, PATH_MAX - 2, "%.*s", (int)length, path);
    return strlen(root);
}

void path_normalise(const char *path, char plain[PATH_MAX])
{
    size_t root = spell_root(path, plain);
    size_t length = root + 1;
    plain[root] = '/';
    for (path += path_root_length(path); *(path += strspn(path, "/"));) {
        size_t part = strcspn(path, "/");
        if (part == 2 && strncmp(path, "..", 2) == 0) {
            while (length > root + 1 && plain[--length - 1] != '/')
                continue;
        } else if ((part != 1 || *path != '.') && length + part + 2 < PATH_MAX) {
            memcpy(plain + length, path, part);
            length += part;
            plain[length++] = '/';
        }
        path += part;
    }
    plain[length] = '\0';
}

bool fs_canonical(const char *path, char canonical[PATH_MAX])
{
    char room[PATH_MAX];
    if (!path_root_length(path))
        return tree_resolve(client_path(path, room), canonical) >= 0;
    if (strlen(path) + 3 >= PATH_MAX)
        return fail_with(ENAMETOOLONG);
    path_normalise(path, canonical);
    canonical[strlen(canonical) - 1] = '\0';
    return true;
}

const char *fs_working_folder(void)
{
    const Client *client = client_current();
    return client->mounts && client->mounts->folder[0] ? client->mounts->folder : client->folder;
}

bool fs_change_folder(const char *path)
{
    Mounts *mounts = client_current()->mounts;
    TrFileInfo info;
    if (path_root_length(path))
        return fs_stat(path, true, &info) && (info.kind == TR_KIND_FOLDER || fail_with(ENOTDIR)) &&
               fs_canonical(path, mounts->folder);
    if (!client_change_folder(path))
        return false;
    if (mounts)
        mounts->folder[0] = '\0';
    return true;
}

/* The plugin is loaded only if something may name a default. */
bool fs_default_folder(char folder[PATH_MAX])
{
    static const char *const keys[] = { "fs.defaultFS", "fs.default.name",
                                        "spark.hadoop.fs.defaultFS" };
    const Mounts *mounts = client_current()->mounts;
    folder[0] = '\0';
    if (!mounts || !mounts->obeys_default)
        return true;
    bool named = getenv("HADOOP_CONF_DIR") != NULL;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        named |= settings_property(mounts->settings, keys[i]) != NULL;
    PathCall on;
    return !named || (start_call(&on, "hdfs://") &&
                      (!on.system->default_folder ||
                       on.system->default_folder(&on.call.public, folder, PATH_MAX)));
}

/* ---- Looking ---- */

bool fs_stat(const char *path, bool follow, TrFileInfo *info)
{
    PathCall on;
    *info = (TrFileInfo){ 0 };
    return start_call(&on, path) && on.system->stat(&on.call.public, on.path, follow, info);
}

bool fs_exists(const char *path)
{
    return fs_stat(path, true, &(TrFileInfo){ 0 });
}

bool fs_is_folder(const char *path)
{
    TrFileInfo info;
    return fs_stat(path, true, &info) && info.kind == TR_KIND_FOLDER;
}

typedef struct FolderListing {
    const char *prefix;
    const char *slash;
    FileEntries *entries;
    Arena *arena;
} FolderListing;

bool file_entries_add(FileEntries *entries, FileEntry entry, Arena *arena)
{
    if (!entry.path || !arena_make_room(arena, &entries->at, entries->count, sizeof entry))
        return fail_with(ENOMEM);
    entries->at[entries->count++] = entry;
    return true;
}

static bool add_entry(void *self, const char *name, const TrFileInfo *info)
{
    FolderListing *listing = self;
    /* An object store can hold such names, and following one would leave the folder. */
    if (!*name || strchr(name, '/') || name_is_dots(name))
        return fail_with(EBADMSG);
    FileEntry entry = {
        arena_printf(listing->arena, "%s%s%s", listing->prefix, listing->slash, name),
        info ? arena_copy(listing->arena, info, sizeof *info) : NULL,
    };
    return (!info || entry.info) && file_entries_add(listing->entries, entry, listing->arena);
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const FileEntry *)a)->path, ((const FileEntry *)b)->path);
}

void file_entries_sort(FileEntries *entries)
{
    if (entries->count > 1)
        qsort(entries->at, entries->count, sizeof *entries->at, compare_entries);
}

bool fs_list(const char *folder, FileEntries *entries, Arena *arena)
{
    PathCall on;
    const char *prefix = strcmp(folder, ".") == 0 ? "" : folder;
    const char *slash = *prefix && prefix[strlen(prefix) - 1] != '/' ? "/" : "";
    FolderListing listing = { prefix, slash, entries, arena };
    *entries = (FileEntries){ 0 };
    if (!start_call(&on, folder) || !on.system->list(&on.call.public, on.path, add_entry, &listing))
        return false;
    file_entries_sort(entries);
    return true;
}

size_t fs_split_size(const char *path)
{
    const Mount *mount = mount_of(path);
    return mount ? mount->system->split_size : 0;
}

/* ---- Reading ---- */

bool fs_open(const char *path, const TrFileInfo *info, OpenFile *file)
{
    PathCall on;
    *file = open_file_of(-1);
    if (!start_call(&on, path))
        return false;
    TrOpenFile opened = { on.path, info, NULL, -1 };
    if (on.system->open && !on.system->open(&on.call.public, &opened))
        return false;
    opened.path = path;
    *file = (OpenFile){ opened, on.call.mount, NULL };
    return true;
}

ssize_t fs_read(const OpenFile *file, void *bytes, size_t length, uint64_t offset)
{
    if (!file->mount || !length)
        return file_read_at(file->public.descriptor, bytes, length, offset);
    FileCall call = file_call(file->mount);
    call.abandoned = file->abandoned;
    return file->mount->system->read(&call.public, &file->public, bytes, length, offset);
}

bool fs_verify(const OpenFile *file)
{
    if (!file->mount || !file->mount->system->verify)
        return true;
    FileCall call = file_call(file->mount);
    return file->mount->system->verify(&call.public, &file->public);
}

/* It keeps errno and the explanation, so that a failure can be worded after it. */
void fs_close(OpenFile *file)
{
    if (file->mount && file->mount->system->close) {
        int cause = errno;
        char first = explanation[0];
        FileCall call = file_call(file->mount);
        file->mount->system->close(&call.public, &file->public);
        explanation[0] = first;
        errno = cause;
    }
    *file = open_file_of(-1);
}

bool fs_load(const char *path, size_t limit, Buffer *out)
{
    TrFileInfo info;
    OpenFile file;
    explanation[0] = '\0';
    if (!path_root_length(path)) /* It may be a pipe. */
        return file_load(path, limit, out);
    if (!fs_stat(path, true, &info))
        return false;
    if (info.kind == TR_KIND_FOLDER || info.size > limit)
        return fail_with(info.kind == TR_KIND_FOLDER ? EISDIR : EFBIG);
    char *room = buffer_reserve(out, info.size + 1);
    if (!room || !fs_open(path, &info, &file))
        return room ? false : fail_with(ENOMEM);
    ssize_t got = fs_read(&file, room, info.size, 0);
    bool loaded = got >= 0 && ((size_t)got == info.size ? fs_verify(&file) : fail_with(ESTALE));
    out->length += loaded ? info.size : 0;
    fs_close(&file);
    return loaded;
}

/* ---- Changing ---- */

bool fs_remove(const char *path, bool recursive)
{
    PathCall on;
    return start_call(&on, path) && (on.system->remove || fail_with(EROFS)) &&
           on.system->remove(&on.call.public, on.path, recursive);
}

bool fs_make_folder(const char *path)
{
    PathCall on;
    return start_call(&on, path) && (on.system->make_folder || fail_with(EROFS)) &&
           on.system->make_folder(&on.call.public, on.path);
}

bool fs_rename(const char *from, const char *to)
{
    PathCall on;
    PathCall goal;
    if (!start_call(&on, from) || !start_call(&goal, to))
        return false;
    if (on.system != goal.system || !on.system->rename)
        return fail_with(on.system->remove ? EXDEV : EROFS);
    return on.system->rename(&on.call.public, on.path, goal.path);
}

/* ---- Wording ---- */

bool fs_fail(Error *err, const char *verb, const char *name)
{
    if (!interrupt_check(err) || error_failed(err))
        return false;
    if (errno == ENOMEM)
        return error_no_memory(err);
    error_system(err, "cannot %s \"%s\"", verb, name);
    return explanation[0] && error_detail(err, "%s", explanation);
}

bool fs_fail_reading(Error *err, const char *verb, const char *name)
{
    if (errno != ESTALE)
        return fs_fail(err, verb, name);
    const char *change = path_root_length(name) || !explanation[0] ? "replaced" : explanation;
    return error_run(err, "\"%s\" was %s while it was being read", name, change);
}
