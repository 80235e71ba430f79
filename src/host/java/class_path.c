#include "host/java/java.h"

#include "base/interrupt.h"
#include "base/zip.h"
#include "fs/glob.h"
#include "fs/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

/* Where Apache Pig seeks a name after the packages of udf.import.list. */
#define USUAL_PACKAGES "org.apache.pig.builtin:org.apache.pig.impl.builtin"

/* Puts it ahead of `before`, or last. */
static bool insert_jar(Java *java, const char *path, const Jar *before, Error *err)
{
    Jar **end = &java->jars;
    for (; *end != before; end = &(*end)->next) {
        if (strcmp((*end)->path, path) == 0)
            return true;
    }
    size_t size = strlen(path) + 1;
    Jar *jar = calloc(1, sizeof *jar + size);
    if (!jar)
        return error_no_memory(err);
    memcpy(jar->path, path, size);
    jar->is_remote = path_root_length(path) > 0;
    jar->is_folder = !jar->is_remote && fs_is_folder(path);
    jar->next = *end;
    *end = jar;
    return true;
}

static bool add_jar(Java *java, const char *path, const Jar *before, Error *err)
{
    char whole[PATH_MAX];
    return fs_canonical(path, whole) ? insert_jar(java, whole, before, err)
                                     : error_system(err, "cannot read \"%s\"", path);
}

static bool names_jar(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".jar") == 0;
}

bool class_path_add(Java *java, const char *pattern, HostRequest *request)
{
    Error *err = &request->context.error;
    FileEntries matches = { 0 };
    if (after_prefix(pattern, "file://"))
        pattern += strlen("file://");
    if (path_root_length(pattern))
        return insert_jar(java, pattern, NULL, err);
    const char *folder = pattern[0] == '/' ? NULL : request->script_folder;
    bool listed = glob_match(pattern, 0, &matches, request->arena.plain);
    if (!matches.count && folder && path_root_length(folder))
        return insert_jar(java, guarded_printf(&request->arena, "%s/%s", folder, pattern), NULL,
                          err);
    if (!matches.count && folder && (listed || errno != ENOMEM))
        listed = glob_match(guarded_printf(&request->arena, "%s/%s", folder, pattern),
                            strlen(folder), &matches, request->arena.plain);
    if (!listed && errno == ENOMEM)
        return error_no_memory(err);
    for (size_t i = 0; i < matches.count; i++) {
        const char *path = matches.at[i].path;
        bool is_code = fs_is_folder(path) ? !strpbrk(pattern, GLOB_MARKS) : names_jar(path);
        if (is_code && !add_jar(java, path, NULL, err))
            return false;
    }
    return true;
}

static bool fetch_jars(Java *java, const Jar *remote, HostRequest *request, Error *err)
{
    const Settings *settings = request->context.workspace->settings;
    const char *pattern = path_resolve(remote->path, settings, &request->arena, err);
    FileEntries matches = { 0 };
    if (!pattern || !fs_mount(pattern, err))
        return false;
    if (!glob_match(pattern, 0, &matches, request->arena.plain))
        return fs_fail(err, "list", pattern);
    for (size_t i = 0; i < matches.count; i++) {
        const char *path = matches.at[i].path;
        if (!names_jar(path))
            continue;
        path = client_current()->mounts->fetch(path, settings, &java->fetched, err);
        if (!path || !add_jar(java, path, remote, err))
            return false;
    }
    return matches.count || error_run(err, "it does not exist");
}

bool class_path_fetch(Java *java, HostRequest *request)
{
    Error *err = &request->context.error;
    for (Jar *jar = java->jars; jar; jar = jar->next) {
        if (!jar->is_remote)
            continue;
        if (!jar->failure) {
            Error cause = { 0 };
            fetch_jars(java, jar, request, &cause);
            if (!interrupt_check(err))
                return false;
            jar->failure =
                guarded_check(&request->arena, arena_printf(&java->fetched, "%s", cause.message));
        }
        if (jar->failure[0] && !registry_miss_jar(request->registry, jar->path, jar->failure, err))
            return false;
    }
    return true;
}

static bool add_environment(Java *java, HostRequest *request)
{
    const char *list = java->has_environment ? NULL : getenv("PIG_CLASSPATH");
    while (list && *(list += strspn(list, ":"))) {
        size_t length = strcspn(list, ":");
        if (!class_path_add(java, guarded_text(&request->arena, list, length), request))
            return false;
        list += length;
    }
    java->has_environment = true;
    return true;
}

static bool jar_has(Jar *jar, const char *member, HostRequest *request)
{
    if (jar->is_remote)
        return false;
    if (jar->is_folder)
        return fs_exists(guarded_printf(&request->arena, "%s/%s", jar->path, member));
    if (jar->directory.length || zip_read_directory(jar->path, &jar->directory))
        return zip_find(&jar->directory, member) != NULL;
    /* As in Java, a file that is no jar holds no class. */
    if (errno == ENOEXEC || errno == ENOENT)
        registry_miss_jar(request->registry, jar->path, NULL, &request->context.error);
    else
        error_system(&request->context.error, "cannot read \"%s\"", jar->path);
    buffer_free(&jar->directory);
    return false;
}

static bool has_class(Java *java, const char *name, HostRequest *request)
{
    char *member = guarded_printf(&request->arena, "%s.class", name);
    for (size_t i = 0; name[i]; i++)
        member[i] = name[i] == '.' ? '/' : name[i];
    for (Jar *jar = java->jars; jar; jar = jar->next) {
        if (jar_has(jar, member, request))
            return true;
    }
    return false;
}

const char *class_path_find(Java *java, const char *name, HostRequest *request)
{
    GuardedArena *arena = &request->arena;
    if (!add_environment(java, request) || !java->jars)
        return NULL;
    const char *imports =
        settings_property(request->context.workspace->settings, "udf.import.list");
    const char *list = guarded_printf(arena, "%s:" USUAL_PACKAGES, imports ? imports : "");
    const char *full = guarded_printf(arena, "%s", name);
    while (!has_class(java, full, request)) {
        if (!*(list += strspn(list, ":, ")))
            return NULL;
        int length = (int)strcspn(list, ":, ");
        full = guarded_printf(arena, "%.*s%s%s", length, list, list[length - 1] == '.' ? "" : ".",
                              name);
        list += length;
    }
    return full;
}

/* Without Jython's part, the bridge stands in its place, so that the count is always the same. */
bool class_path_own_jar(const Java *java, size_t index, char path[PATH_MAX])
{
    static const char *const names[OWN_JARS] = { "java/bridge.jar", "java/api.jar",
                                                 "java/hadoop.jar", "java/jython.jar" };
    if (java->shipped)
        return snprintf(path, PATH_MAX, "%s", java->shipped[index]) > 0;
    return bundled_path(names[index], path) || bundled_path(names[0], path);
}

bool class_path_restore(Java *java, ShippedFile *more, size_t more_count, HostRequest *request)
{
    const char *const *files = request->code.files;
    size_t count = 0;
    while (files && files[count])
        count++;
    if (!files || count < OWN_JARS + more_count)
        return true;
    java->shipped = files;
    count -= more_count;
    for (size_t i = 0; i < more_count; i++)
        more[i].path = files[count + i];
    for (size_t i = OWN_JARS; i < count; i++) {
        if (!add_jar(java, files[i], NULL, &request->context.error))
            return false;
    }
    return true;
}

const char *const *class_path_files(const Java *java, const ShippedFile *more, size_t more_count,
                                    GuardedArena *arena)
{
    const char **files = NULL;
    size_t count = 0;
    char own[PATH_MAX];
    while (count < OWN_JARS && class_path_own_jar(java, count, own)) {
        const char *path = guarded_printf(arena, "%s", own);
        GUARDED_PUSH(arena, files, count, path);
    }
    for (const Jar *jar = java->jars; jar && count >= OWN_JARS; jar = jar->next) {
        if (!jar->is_folder && !jar->is_remote)
            GUARDED_PUSH(arena, files, count, jar->path);
    }
    for (size_t i = 0; i < more_count; i++)
        GUARDED_PUSH(arena, files, count, more[i].path);
    GUARDED_PUSH(arena, files, count, NULL);
    return files;
}

void class_path_free(Java *java)
{
    while (java->jars) {
        Jar *jar = java->jars;
        java->jars = jar->next;
        buffer_free(&jar->directory);
        free(jar);
    }
    arena_free(&java->fetched);
}
