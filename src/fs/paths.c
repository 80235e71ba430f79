#include "fs/paths.h"

#include "base/interrupt.h"
#include "base/secrets.h"
#include "fs/glob.h"
#include "fs/input_memo.h"
#include "fs/local_commit.h"
#include "fs/mount.h"
#include "fs/partition_path.h"
#include "fs/tree.h"

#include <unistd.h>

enum {
    MOST_ALTERNATIVES = 1000000, /* That the braces of one glob may spell. */
    DEEPEST_BRACES = 100,
};

/* ---- Resolving ---- */

/* The longest prefix wins, and it must end where a part of the path does. */
static const Property *find_map(const char *path, const Settings *settings)
{
    const Property *best = NULL;
    size_t longest = 0;
    for (size_t i = 0; i < settings->path_map_count; i++) {
        const Property *map = &settings->path_maps[i];
        size_t length = strlen(map->key);
        if (length == 0 || length < longest || strncmp(path, map->key, length) != 0)
            continue;
        if (strchr("/:", map->key[length - 1]) || strchr("/", path[length])) {
            best = map;
            longest = length;
        }
    }
    return best;
}

static const char *apply_maps(const char *path, const Settings *settings, GuardedArena *arena)
{
    const Property *best = find_map(path, settings);
    if (!best)
        return path;
    size_t longest = strlen(best->key);
    const char *rest = path + longest + strspn(path + longest, "/");
    size_t length = strlen(best->value);
    bool joined = length == 0 || best->value[length - 1] == '/' || !*rest;
    return guarded_printf(arena, "%s%s%s", best->value, joined ? "" : "/", rest);
}

/* Takes "file:" off, and mounts any other scheme. */
static const char *take_scheme(const char *path, Error *err)
{
    static const char *const local[] = { "file://localhost/", "file:/", "file:" };
    for (size_t i = 0; i < COUNT_OF(local); i++) {
        size_t length = strlen(local[i]);
        if (strncmp(path, local[i], length) == 0)
            return path + length - (path[length - 1] == '/') + strspn(path + length, "/");
    }
    return fs_mount(path, err) ? path : NULL;
}

/* With a slash at its end. Outside a session, it is the process's. */
static const char *working_folder(GuardedArena *arena, Error *err)
{
    char own[PATH_MAX];
    const char *folder = *fs_working_folder() ? fs_working_folder() : getcwd(own, sizeof own);
    if (folder)
        return guarded_printf(arena, "%s%s", folder, folder[1] ? "/" : "");
    error_system(err, "cannot find the working folder");
    return NULL;
}

const char *path_resolve_local(const char *location, const Settings *settings, GuardedArena *arena,
                               Error *err)
{
    if (!*location) {
        error_script(err, NOWHERE, "a path is empty");
        return NULL;
    }
    const char *path = take_scheme(apply_maps(location, settings, arena), err);
    if (!path || path_is_standard_stream(path))
        return path ? "-" : NULL;
    const char *folder = path[0] == '/' || path_root_length(path) ? "" : working_folder(arena, err);
    if (!folder)
        return NULL;
    char *whole = guarded_printf(arena, "%s%s", folder, path);
    size_t root = size_max(path_root_length(whole), 1);
    for (size_t length = strlen(whole); length > root && whole[length - 1] == '/';)
        whole[--length] = '\0';
    return whole;
}

const char *path_qualify(const char *location, const Settings *settings, char room[PATH_MAX],
                         Error *err)
{
    if (!*location || path_root_length(location) || strncmp(location, "file:", 5) == 0 ||
        path_is_standard_stream(location) || find_map(location, settings))
        return location;
    if (!fs_default_folder(room)) {
        fs_fail(err, "find", location);
        return NULL;
    }
    bool is_absolute = location[0] == '/';
    if (!*room || (!is_absolute && path_root_length(fs_working_folder())))
        return location;
    size_t start = is_absolute ? path_root_length(room) : strlen(room);
    if ((size_t)snprintf(room + start, PATH_MAX - start, "/%s", location + is_absolute) <
        PATH_MAX - start)
        return room;
    error_run(err, "a path is longer than the limit of %d bytes", PATH_MAX);
    return NULL;
}

const char *path_resolve(const char *location, const Settings *settings, GuardedArena *arena,
                         Error *err)
{
    char room[PATH_MAX];
    location = path_qualify(location, settings, room, err);
    return location ? path_resolve_local(location, settings, arena, err) : NULL;
}

/* The length up to the first comma outside braces. `*spellings` bounds what the braces spell. */
static size_t item_length(const char *list, double *spellings)
{
    size_t depth = 0;
    size_t choices = 1;
    size_t at = 0;
    *spellings = 1;
    for (; list[at] && (list[at] != ',' || depth > 0); at++) {
        choices += list[at] == ',';
        depth += list[at] == '{';
        if (depth > DEEPEST_BRACES)
            *spellings = 2.0 * MOST_ALTERNATIVES;
        if (list[at] == '}' && depth > 0) {
            depth--;
            *spellings *= (double)size_max(choices, 2);
            choices = 1;
        }
    }
    return at;
}

bool paths_resolve(Paths *paths, const char *location, const Settings *settings,
                   GuardedArena *arena, Error *err)
{
    *paths = (Paths){ .folder = working_folder(arena, err) };
    /* A file whose own name holds a comma is not a list. */
    bool whole = strchr(location, ',') && !path_root_length(location) && fs_exists(location);
    for (const char *rest = location; paths->folder; rest += 1 + strspn(rest + 1, " ")) {
        double spellings = 1;
        size_t length = whole ? strlen(rest) : item_length(rest, &spellings);
        if (spellings > MOST_ALTERNATIVES)
            return error_script(err, NOWHERE, "a glob has more than the limit of %d alternatives",
                                MOST_ALTERNATIVES);
        const char *path = path_resolve(guarded_text(arena, rest, length), settings, arena, err);
        if (!path)
            return false;
        GUARDED_PUSH(arena, paths->items, paths->count, path);
        rest += length;
        if (!*rest)
            return true;
    }
    return false;
}

/* ---- Comparing ---- */

bool paths_may_reach(const Paths *paths, const char *folder)
{
    char target[PATH_MAX];
    path_normalise(folder, target);
    for (size_t i = 0; i < paths->count; i++) {
        char item[PATH_MAX];
        path_normalise(paths->items[i], item);
        size_t certain = size_min(strcspn(item, GLOB_MARKS), strlen(target));
        if (strncmp(item, target, certain) == 0)
            return true;
    }
    return false;
}

/* ---- Listing ---- */

static const char *shown(const Paths *paths, const char *path)
{
    size_t length = strlen(paths->folder);
    return length > 1 && strncmp(path, paths->folder, length) == 0 ? path + length : path;
}

bool entry_is_hidden(FileEntry entry)
{
    const char *name = path_base_name(entry.path);
    return name[0] == '_' || (name[0] == '.' && !name_is_dots(name));
}

bool entry_is_folder(FileEntry entry)
{
    if (entry.info && entry.info->kind != TR_KIND_LINK)
        return entry.info->kind == TR_KIND_FOLDER;
    return fs_is_folder(entry.path);
}

static bool search(const Paths *paths, const char *item, FileEntries *matches, Arena *arena,
                   Error *err)
{
    const char *name = shown(paths, item);
    TrFileInfo info;
    if (input_memo_find(item, &info)) {
        *matches = (FileEntries){ 0 };
        FileEntry entry = { arena_text(arena, item, strlen(item)),
                            arena_copy(arena, &info, sizeof info) };
        return (entry.info && file_entries_add(matches, entry, arena)) || error_no_memory(err);
    }
    if (!glob_match(item, (size_t)(name - item), matches, arena))
        return fs_fail(err, strpbrk(name, GLOB_MARKS) ? "search for" : "read", name);
    if (matches->count > 0 && matches->at->info && matches->at->info->kind != TR_KIND_LINK)
        input_memo_add(matches->at->path, matches->at->info);
    return true;
}

const char *paths_first(const Paths *paths, GuardedArena *arena, Error *err)
{
    for (size_t i = 0; i < paths->count; i++) {
        FileEntries matches = { 0 };
        if (!path_is_standard_stream(paths->items[i]) &&
            !search(paths, paths->items[i], &matches, arena->plain, err))
            return NULL;
        for (size_t m = 0; m < matches.count; m++) {
            if (!entry_is_hidden(matches.at[m]))
                return matches.at[m].path;
        }
    }
    return NULL;
}

typedef struct Listing {
    const Paths *paths;
    FileChoice choice;
    InputFiles *files;
    Error *err;
    bool takes_unfinished;
} Listing;

static bool add_file(Listing *listing, InputFile file)
{
    InputFiles *files = listing->files;
    if (path_root_length(file.name) && strchr(file.name, '?')) {
        char *name = arena_text(&files->arena, file.name, strlen(file.name));
        if (!name)
            return error_no_memory(listing->err);
        file.name = secrets_mask(name);
    }
    return ARENA_PUSH(&files->arena, files->items, files->count, file, listing->err);
}

static bool admits(const Listing *listing, const char *name, bool is_folder)
{
    return !listing->choice.admits || listing->choice.admits(listing->choice.self, name, is_folder);
}

static bool is_partition(FileEntry entry)
{
    return name_is_partition(path_base_name(entry.path)) && !entry_is_hidden(entry) &&
           entry_is_folder(entry);
}

static bool add_tree(Listing *listing, FileEntry entry, unsigned kind);

/* The first partition, and the last, is the first that has files. */
static bool add_entries(Listing *listing, FileEntries entries, unsigned kind)
{
    const size_t *count = &listing->files->count;
    unsigned ends = kind & (FILES_OF_FIRST_PARTITION | FILES_OF_LAST_PARTITION);
    size_t untried = 0; /* Partitions lie from here to `end`. */
    size_t end = ends ? entries.count : 0;
    while (end > 0 && !is_partition(entries.at[end - 1]))
        end--;
    bool seeks_first = kind & FILES_OF_FIRST_PARTITION;
    bool listed = interrupt_check(listing->err);
    for (size_t i = 0; listed && i < entries.count && !(kind == FILES_FIRST && *count > 0); i++) {
        if (i >= end || !is_partition(entries.at[i])) {
            listed = entry_is_hidden(entries.at[i]) || add_tree(listing, entries.at[i], kind);
        } else if (seeks_first) {
            size_t before = *count;
            untried = i + 1;
            listed =
                add_tree(listing, entries.at[i], untried == end ? kind : FILES_OF_FIRST_PARTITION);
            seeks_first = *count == before;
        }
    }
    size_t before = *count;
    for (; listed && (kind & FILES_OF_LAST_PARTITION) && end > untried && *count == before; end--)
        listed = !is_partition(entries.at[end - 1]) ||
                 add_tree(listing, entries.at[end - 1], FILES_OF_LAST_PARTITION);
    return listed;
}

static bool check_finished(const char *folder, FileEntries entries, Error *err)
{
    bool marked = false;
    bool has_old = false;
    for (size_t i = 0; i < entries.count; i++) {
        const char *name = path_base_name(entries.at[i].path);
        if (strcmp(name, SUCCESS_FILE) == 0)
            return true;
        marked |= strcmp(name, TR_UNFINISHED_MARK) == 0;
        has_old |= strcmp(name, TR_OLD_FOLDER) == 0;
    }
    if (!marked)
        return true;
    error_run(err, "input \"%s\" was left unfinished, or is being written", folder);
    if (has_old)
        error_detail(err, "What it held before is whole in \"%s/" TR_OLD_FOLDER "\".", folder);
    return error_hint(err, "Run the script that writes it again, with --overwrite.");
}

/* Adds a file, or all that a folder holds. The limit on a path's length bounds the recursion. */
static bool add_tree(Listing *listing, FileEntry entry, unsigned kind)
{
    const char *path = entry.path;
    InputFile file = { .path = path, .name = shown(listing->paths, path) };
    bool known = entry.info && entry.info->kind != TR_KIND_LINK;
    if (known)
        file.info = *entry.info;
    known = known || fs_stat(path, true, &file.info);
    if (known && !admits(listing, file.name, file.info.kind == TR_KIND_FOLDER))
        return true;
    /* A local file that may not be read is reported before any work is done. */
    if (!known || (!path_root_length(path) && !local_pin(path, &file.info)))
        return fs_fail(listing->err, "read", file.name);
    file.size = file.info.size;
    file.regular = file.info.kind == TR_KIND_FILE;
    if (file.info.kind != TR_KIND_FOLDER)
        return add_file(listing, file);
    FileEntries entries;
    if (!fs_list(path, &entries, &listing->files->arena))
        return fs_fail(listing->err, "list the folder", file.name);
    return (listing->takes_unfinished || check_finished(file.name, entries, listing->err)) &&
           add_entries(listing, entries, kind);
}

static bool fail_missing(Listing *listing, const char *item, bool hidden)
{
    const char *name = shown(listing->paths, item);
    Error *err = listing->err;
    if (strpbrk(name, GLOB_MARKS))
        error_run(err, "input \"%s\" does not exist: it matches no file", name);
    else
        error_run(err, "input \"%s\" does not exist%s", name, hidden ? " for LOAD" : "");
    if (hidden)
        return error_detail(err, "Names that start with \"_\" or \".\" are hidden from LOAD.");
    if (name != item)
        return error_detail(err, "It was sought in %s.", listing->paths->folder);
    return error_hint(err, "If the script was written for another machine, say where its files are "
                           "with --map-path FROM=TO.");
}

static bool add_item(Listing *listing, const char *item)
{
    if (path_is_standard_stream(item))
        return add_file(listing, (InputFile){ .path = item, .name = "standard input" });
    FileEntries matches;
    if (!search(listing->paths, item, &matches, &listing->files->arena, listing->err))
        return false;
    for (size_t m = 0; m < matches.count; m++) {
        if (!entry_is_hidden(matches.at[m]))
            return add_entries(listing, matches, listing->choice.kind);
    }
    return fail_missing(listing, item, matches.count > 0);
}

bool paths_list(const Paths *paths, FileChoice choice, InputFiles *files, Error *err)
{
    Listing listing = { paths, choice, files, .err = err };
    for (size_t i = 0; i < paths->count; i++) {
        if (!add_item(&listing, paths->items[i]))
            return false;
    }
    return true;
}

bool folder_first_file(const char *folder, InputFiles *files, Error *err)
{
    Listing listing = { &(Paths){ .folder = "" }, .files = files, .err = err,
                        .takes_unfinished = true };
    return add_tree(&listing, (FileEntry){ folder, NULL }, FILES_FIRST);
}

void input_files_free(InputFiles *files)
{
    arena_free(&files->arena);
    *files = (InputFiles){ 0 };
}
