#include "fs/paths.h"

#include "base/buffer.h"
#include "base/interrupt.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define GLOB_MARKS "*?[{\\"
#define SCHEME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-."

enum {
    MOST_ALTERNATIVES = 1000000, /* That the braces of one glob may spell. */
    DEEPEST_BRACES = 100,
};

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* ---- Resolving ---- */

/* The longest prefix wins, and it must end where a part of the path does. */
static const char *apply_maps(const char *path, const Settings *settings, GuardedArena *arena)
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
    if (!best)
        return path;
    const char *rest = path + longest + strspn(path + longest, "/");
    size_t length = strlen(best->value);
    bool joined = length == 0 || best->value[length - 1] == '/' || !*rest;
    return guarded_printf(arena, "%s%s%s", best->value, joined ? "" : "/", rest);
}

static const char *remove_scheme(const char *path, Error *err)
{
    static const char *const local[] = { "file://localhost/", "file:/", "file:" };
    for (size_t i = 0; i < COUNT_OF(local); i++) {
        size_t length = strlen(local[i]);
        if (strncmp(path, local[i], length) == 0)
            return path + length - (path[length - 1] == '/') + strspn(path + length, "/");
    }
    int scheme = (int)strspn(path, SCHEME_LETTERS);
    if (scheme < 2 || strncmp(path + scheme, ":/", 2) != 0)
        return path;
    int prefix = scheme + 1;
    if (path[scheme + 2] == '/')
        prefix += 2 + (int)strcspn(path + scheme + 3, "/");
    error_run(err, "\"%s\" is not on this machine", path);
    error_hint(err, "Say where its files are, with --map-path %.*s=FOLDER.", prefix, path);
    return NULL;
}

static const char *working_folder(GuardedArena *arena, Error *err)
{
    char folder[PATH_MAX];
    if (getcwd(folder, sizeof folder))
        return guarded_printf(arena, "%s%s", folder, folder[1] ? "/" : "");
    error_system(err, "cannot find the working folder");
    return NULL;
}

const char *path_resolve(const char *location, const Settings *settings, GuardedArena *arena,
                         Error *err)
{
    if (!*location) {
        error_script(err, NOWHERE, "a path is empty");
        return NULL;
    }
    const char *path = remove_scheme(apply_maps(location, settings, arena), err);
    if (!path || path_is_standard_stream(path))
        return path ? "-" : NULL;
    const char *folder = path[0] == '/' ? "" : working_folder(arena, err);
    if (!folder)
        return NULL;
    char *whole = guarded_printf(arena, "%s%s", folder, path);
    for (size_t length = strlen(whole); length > 1 && whole[length - 1] == '/';)
        whole[--length] = '\0';
    return whole;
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
    bool whole = strchr(location, ',') && access(location, F_OK) == 0;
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

/* Spells an absolute path without "." and "..", and with one slash after each part. */
static void normalise(const char *path, char plain[PATH_MAX])
{
    size_t length = 1;
    plain[0] = '/';
    while (*(path += strspn(path, "/"))) {
        size_t part = strcspn(path, "/");
        if (part == 2 && strncmp(path, "..", 2) == 0) {
            while (length > 1 && plain[--length - 1] != '/')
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

bool paths_may_reach(const Paths *paths, const char *folder)
{
    char target[PATH_MAX];
    normalise(folder, target);
    for (size_t i = 0; i < paths->count; i++) {
        char item[PATH_MAX];
        normalise(paths->items[i], item);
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

static bool is_hidden(const char *name)
{
    return name[0] == '_' || (name[0] == '.' && strcmp(name, ".") != 0 && strcmp(name, "..") != 0);
}

static int is_grave(const char *path, int cause)
{
    (void)path;
    return cause != ENOENT && cause != ENOTDIR;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* In any locale, `?` and a class match one UTF-8 character. */
static int glob_characters(const char *pattern, glob_t *matches)
{
    locale_t utf8 = strpbrk(pattern, "?[") ? newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL) : NULL;
    locale_t usual = uselocale(utf8);
    int status = glob(pattern, GLOB_BRACE | GLOB_NOSORT, is_grave, matches);
    uselocale(usual);
    if (utf8)
        freelocale(utf8);
    return status;
}

int paths_match(const Paths *paths, const char *item, glob_t *matches)
{
    size_t literal = (size_t)(shown(paths, item) - item);
    if (access(item, F_OK) == 0)
        literal = strlen(item);
    Buffer pattern = { 0 };
    for (size_t at = 0; item[at]; at++) {
        if (at < literal && strchr(GLOB_MARKS, item[at]))
            buffer_add_byte(&pattern, '\\');
        buffer_add_byte(&pattern, item[at]);
    }
    *matches = (glob_t){ 0 };
    int status = GLOB_NOSPACE;
    if (!pattern.failed)
        status = glob_characters(buffer_text(&pattern), matches);
    if (status == 0)
        qsort(matches->gl_pathv, matches->gl_pathc, sizeof(char *), compare_paths);
    buffer_free(&pattern);
    return status;
}

static void release_matches(void *matches)
{
    globfree(matches);
}

/* As paths_match, where no match is no failure. */
static bool search(const Paths *paths, const char *item, glob_t *matches, Error *err)
{
    int status = paths_match(paths, item, matches);
    if (status == GLOB_NOSPACE)
        return error_no_memory(err);
    return status != GLOB_ABORTED ||
           error_system(err, "cannot search for \"%s\"", shown(paths, item));
}

const char *paths_first(const Paths *paths, GuardedArena *arena, Error *err)
{
    for (size_t i = 0; i < paths->count; i++) {
        glob_t *matches = GUARDED_NEW(arena, glob_t);
        guarded_defer(arena, release_matches, matches);
        if (!path_is_standard_stream(paths->items[i]) &&
            !search(paths, paths->items[i], matches, err))
            return NULL;
        for (size_t m = 0; m < matches->gl_pathc; m++) {
            if (!is_hidden(path_base_name(matches->gl_pathv[m])))
                return matches->gl_pathv[m];
        }
    }
    return NULL;
}

typedef struct Listing {
    const Paths *paths;
    InputFiles *files;
    Error *err;
} Listing;

static bool add_file(Listing *listing, InputFile file)
{
    InputFiles *files = listing->files;
    InputFile *items = arena_grow(&files->arena, files->items, files->count, sizeof file);
    if (!items)
        return error_no_memory(listing->err);
    files->items = items;
    items[files->count++] = file;
    return true;
}

static int is_visible(const struct dirent *entry)
{
    return !strchr("._", entry->d_name[0]);
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Adds a file, or all that a folder holds. The kernel's limits on the length of a path and on links
 * within it bound the recursion. */
static bool add_tree(Listing *listing, const char *path)
{
    if (!path)
        return error_no_memory(listing->err);
    const char *name = shown(listing->paths, path);
    InputFile file = { .path = path, .name = name };
    bool is_folder;
    if (!input_file_stat(&file, &is_folder) || access(path, R_OK) != 0)
        return error_system(listing->err, "cannot read \"%s\"", name);
    if (!is_folder)
        return add_file(listing, file);
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, compare_entries);
    if (count < 0)
        return error_system(listing->err, "cannot list the folder \"%s\"", name);
    bool listed = interrupt_check(listing->err);
    for (int i = 0; i < count; i++) {
        Arena *arena = &listing->files->arena;
        listed =
            listed && add_tree(listing, arena_printf(arena, "%s/%s", path, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return listed;
}

static bool fail_missing(Listing *listing, const char *item, bool hidden)
{
    const char *name = shown(listing->paths, item);
    Error *err = listing->err;
    if (strpbrk(name, GLOB_MARKS))
        error_run(err, "input \"%s\" does not exist: it matches no file", name);
    else if (!hidden && access(item, F_OK) != 0 && is_grave(item, errno))
        return error_system(err, "cannot read \"%s\"", name);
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
    glob_t matches;
    bool listed = search(listing->paths, item, &matches, listing->err);
    bool found = false;
    for (size_t m = 0; listed && m < matches.gl_pathc; m++) {
        const char *path = matches.gl_pathv[m];
        const char *name = path_base_name(path);
        /* ".*" matches "." and "..", and overlapping braces match a path twice. */
        bool named = strcmp(path, item) == 0;
        if (is_hidden(name) || (name[0] == '.' && !named) ||
            (m > 0 && strcmp(path, matches.gl_pathv[m - 1]) == 0))
            continue;
        found = true;
        listed = add_tree(listing, arena_text(&listing->files->arena, path, strlen(path)));
    }
    listed = listed && (found || fail_missing(listing, item, matches.gl_pathc > 0));
    globfree(&matches);
    return listed;
}

bool paths_list(const Paths *paths, InputFiles *files, Error *err)
{
    Listing listing = { paths, files, err };
    for (size_t i = 0; i < paths->count; i++) {
        if (!add_item(&listing, paths->items[i]))
            return false;
    }
    return true;
}

void input_files_free(InputFiles *files)
{
    arena_free(&files->arena);
    *files = (InputFiles){ 0 };
}
