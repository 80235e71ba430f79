/* plugin.c - REGISTER: finding a shared object and loading its tables. */
#include "base/buffer.h"
#include "fs/glob.h"
#include "function/call.h"
#include "function/catalog.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct PluginSearch {
    char path[PATH_MAX]; /* The last place tried. */
    bool found;
    Buffer tried; /* All of them, for the message. */
} PluginSearch;

static bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

/* ---- Searching ---- */

PRINTF_LIKE(2, 3) static void try_path(PluginSearch *search, const char *format, ...)
{
    if (search->found)
        return;
    va_list args;
    va_start(args, format);
    int length = vsnprintf(search->path, sizeof search->path, format, args);
    va_end(args);
    search->found = length < PATH_MAX && !path_root_length(search->path) && fs_exists(search->path);
    buffer_printf(&search->tried, "%s%s", search->tried.length ? ", " : "", search->path);
}

static void try_plugin_path(PluginSearch *search, const char *file)
{
    const char *folders = getenv("TROTTER_PLUGIN_PATH");
    while (folders && *folders) {
        size_t length = strcspn(folders, ":");
        if (length)
            try_path(search, "%.*s/%s", (int)length, folders, file);
        folders += length + (folders[length] == ':');
    }
}

/* Only the installed static library defines it: see packaging/archive. */
extern const char installed_plugins[] __attribute__((weak));

/* The file that holds this code: the shared library, or else the program. */
static bool find_own_file(char path[PATH_MAX])
{
    static const char anchor = 0;
    Dl_info info;
    struct link_map *object;
    bool is_library = dladdr1(&anchor, &info, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name;
    if (is_library)
        return realpath(object->l_name, path) != NULL;
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static void try_bundled(PluginSearch *search, const char *file)
{
    char own[PATH_MAX];
    if (installed_plugins) {
        try_path(search, "%s/%s", installed_plugins, file);
    } else if (find_own_file(own)) {
        int folder = (int)(path_base_name(own) - own);
        try_path(search, "%.*splugins/%s", folder, own, file);
        try_path(search, "%.*s../lib/trotter/%s", folder, own, file);
    }
}

static void search_everywhere(PluginSearch *search, const char *path, const char *script_folder)
{
    char file[PATH_MAX];
    size_t stem = strlen(path) - (ends_with(path, ".jar") ? strlen(".jar") : 0);
    snprintf(file, sizeof file, "%.*s%s", (int)stem, path, ends_with(path, ".so") ? "" : ".so");
    if (file[0] != '/' && script_folder && script_folder[0] && strcmp(script_folder, ".") != 0)
        try_path(search, "%s/%s", script_folder, file);
    try_path(search, "%s%s", strchr(file, '/') ? "" : "./", file);

    /* A jar stands for its plugin wherever it is said to be; a plugin's own folder is binding. */
    const char *name = path_base_name(file);
    if (file[0] == '/' && !ends_with(path, ".jar"))
        return;
    if (ends_with(path, ".jar") && strncmp(name, "piggybank", strlen("piggybank")) == 0)
        name = "piggybank.so";
    try_plugin_path(search, name);
    try_bundled(search, name);
}

/* ---- Loading ---- */

static void unload(void *library)
{
    dlclose(library);
}

static bool add_library(Registry *registry, Entry entry, Span where, Error *err)
{
    for (Entry *other = registry->entries; other < registry->entries + registry->count; other++) {
        if (other->handle == entry.handle) {
            other->automatic &= entry.automatic;
            return true;
        }
    }
    const TrSizes *(*sizes)(void) = dlsym(entry.handle, "trotter_sizes");
    entry.tables = tables_copy(&registry->arena, entry.tables,
                               sizes && entry.tables->version > 1 ? sizes() : NULL);
    return entry.tables ? registry_add_checked(registry, entry, where, err) : error_no_memory(err);
}

static bool open_library(Registry *registry, const char *path, bool automatic, Span where,
                         Error *err)
{
    char room[PATH_MAX];
    void *library = dlopen(client_path(path, room), RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        error_script(err, where, "cannot load plugin \"%s\"", path);
        return error_detail(err, "%s.", dlerror());
    }
    const TrPlugin *(*entry_point)(void) = dlsym(library, "trotter_plugin");
    const TrPlugin *tables = entry_point ? entry_point() : NULL;
    if (!tables) {
        error_script(err, where, "library \"%s\" is not a Trotter plugin", path);
        error_hint(err, "A plugin lists its tables with TR_PLUGIN, which exports trotter_plugin.");
    } else if (tables->version == 0 || tables->version > TR_VERSION) {
        error_script(err, where,
                     "plugin \"%s\" was built for version %u of the interface, but this Trotter "
                     "has version %d",
                     path, tables->version, TR_VERSION);
        error_hint(err, "Rebuild it against this Trotter's udf.h, or upgrade Trotter.");
    } else {
        /* A library that is refused is unloaded now, so that a rebuilt one can take its place. */
        ArenaMark mark = arena_mark(&registry->arena);
        if (!arena_defer(&registry->arena, unload, library))
            return error_no_memory(err);
        Entry entry = {
            .tables = tables, .origin = path, .handle = library, .automatic = automatic
        };
        if (add_library(registry, entry, where, err))
            return true;
        arena_rewind(&registry->arena, mark);
        return false;
    }
    unload(library);
    return false;
}

static bool load_library(Registry *registry, const char *path, bool automatic, Span where,
                         Error *err)
{
    /* Its constructors run now, and its tables are read: either may crash. */
    Call loading = { .callee = { .name = path, .where = where } };
    const Call *outer = call_enter(&loading);
    bool loaded = open_library(registry, path, automatic, where, err);
    call_leave(outer);
    return loaded;
}

bool registry_miss_jar(Registry *registry, const char *path, const char *why, Error *err)
{
    const char *earlier = registry->missing_jars ? registry->missing_jars : "";
    if (!strstr(earlier, path))
        registry->missing_jars =
            arena_printf(&registry->arena, "%s%s\"%s\"%s%s%s", earlier, *earlier ? ", " : "", path,
                         why ? " (" : "", why ? why : "", why ? ")" : "");
    return registry->missing_jars || error_no_memory(err);
}

static bool is_at_hand(const char *path, const char *script_folder)
{
    PluginSearch search = { .found = false };
    try_path(&search, "%s", path);
    if (script_folder)
        try_path(&search, "%s/%s", script_folder, path);
    buffer_free(&search.tried);
    return search.found;
}

static bool load_one(Registry *registry, const char *path, const char *script_folder, Span where,
                     Error *err)
{
    PluginSearch search = { .found = false };
    search_everywhere(&search, path, script_folder);
    bool loaded = false;
    if (search.found) {
        loaded = load_library(registry, search.path, false, where, err);
    } else if (ends_with(path, ".jar") || (strstr(path, "://") && !ends_with(path, ".so"))) {
        bool is_fetched_later = ends_with(path, ".jar") &&
                                (path_root_length(path) || (path[0] != '/' && script_folder &&
                                                            path_root_length(script_folder)));
        loaded = is_fetched_later || is_at_hand(path, script_folder) ||
                 registry_miss_jar(registry, path, NULL, err);
    } else {
        error_script(err, where, "plugin \"%s\" does not exist", path);
        error_detail(err, "These were tried: %s.", buffer_text(&search.tried));
        error_hint(err, "Put it beside the script, or its folder on TROTTER_PLUGIN_PATH.");
    }
    buffer_free(&search.tried);
    return loaded;
}

bool bundled_path(const char *file, char path[PATH_MAX])
{
    PluginSearch search = { .found = false };
    try_bundled(&search, file);
    buffer_free(&search.tried);
    memcpy(path, search.path, PATH_MAX);
    return search.found;
}

bool registry_load_bundled(Registry *registry, const char *file, Span where, Error *err)
{
    char path[PATH_MAX];
    if (bundled_path(file, path))
        return load_library(registry, path, true, where, err);
    error_script(err, where, "the bundled plugin \"%s\" is missing", file);
    return error_hint(err, "Install Trotter again.");
}

bool registry_load(Registry *registry, const char *path, const char *script_folder, Span where,
                   Error *err)
{
    if (strncmp(path, "file://", strlen("file://")) == 0)
        path += strlen("file://");
    if (!strpbrk(path, "*?[{"))
        return load_one(registry, path, script_folder, where, err);
    Arena arena = { 0 };
    FileEntries matches = { 0 };
    bool loaded = path_root_length(path) || glob_match(path, 0, &matches, &arena) ||
                  errno != ENOMEM || error_no_memory(err);
    for (size_t i = 0; loaded && i < size_max(matches.count, 1); i++)
        loaded = load_one(registry, matches.count ? matches.at[i].path : path, script_folder, where,
                          err);
    arena_free(&arena);
    return loaded;
}
