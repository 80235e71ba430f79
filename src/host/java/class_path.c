#include "host/java/java.h"

#include "base/zip.h"
#include "fs/glob.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

/* Where Apache Pig seeks a name after the packages of udf.import.list. */
#define USUAL_PACKAGES "org.apache.pig.builtin:org.apache.pig.impl.builtin"

static bool add_jar(Java *java, const char *path, Error *err)
{
    char whole[PATH_MAX];
    if (!fs_canonical(path, whole))
        return error_system(err, "cannot read \"%s\"", path);
    Jar **end = &java->jars;
    for (; *end; end = &(*end)->next) {
        if (strcmp((*end)->path, whole) == 0)
            return true;
    }
    size_t size = strlen(whole) + 1;
    if (!(*end = calloc(1, sizeof **end + size)))
        return error_no_memory(err);
    memcpy((*end)->path, whole, size);
    (*end)->is_folder = fs_is_folder(whole);
    return true;
}

bool class_path_add(Java *java, const char *pattern, HostRequest *request)
{
    Error *err = &request->context.error;
    FileEntries matches = { 0 };
    if (after_prefix(pattern, "file://"))
        pattern += strlen("file://");
    if (path_root_length(pattern))
        return true;
    const char *folder = pattern[0] == '/' ? NULL : request->script_folder;
    bool listed = glob_match(pattern, 0, &matches, request->arena.plain);
    if (!matches.count && folder && (listed || errno != ENOMEM))
        listed = glob_match(guarded_printf(&request->arena, "%s/%s", folder, pattern),
                            strlen(folder), &matches, request->arena.plain);
    if (!listed && errno == ENOMEM)
        return error_no_memory(err);
    for (size_t i = 0; i < matches.count; i++) {
        const char *path = matches.at[i].path;
        const char *extension = strrchr(path, '.');
        bool is_code = fs_is_folder(path) ? !strpbrk(pattern, GLOB_MARKS)
                                          : extension && strcasecmp(extension, ".jar") == 0;
        if (is_code && !add_jar(java, path, err))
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
    if (jar->is_folder)
        return fs_exists(guarded_printf(&request->arena, "%s/%s", jar->path, member));
    if (jar->directory.length || zip_read_directory(jar->path, &jar->directory))
        return zip_find(&jar->directory, member) != NULL;
    /* As in Java, a file that is no jar holds no class. */
    if (errno == ENOEXEC || errno == ENOENT)
        registry_miss_jar(request->registry, jar->path, &request->context.error);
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

bool class_path_restore(Java *java, HostRequest *request)
{
    const char *const *files = request->code.files;
    java->shipped = files && *files ? files : java->shipped;
    for (size_t i = OWN_JARS; files && *files && files[i]; i++) {
        if (!add_jar(java, files[i], &request->context.error))
            return false;
    }
    return true;
}

const char *const *class_path_files(const Java *java, GuardedArena *arena)
{
    const char **files = NULL;
    size_t count = 0;
    char own[PATH_MAX];
    while (count < OWN_JARS && class_path_own_jar(java, count, own)) {
        const char *path = guarded_printf(arena, "%s", own);
        GUARDED_PUSH(arena, files, count, path);
    }
    for (const Jar *jar = java->jars; jar && count >= OWN_JARS; jar = jar->next) {
        if (!jar->is_folder)
            GUARDED_PUSH(arena, files, count, jar->path);
    }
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
}
