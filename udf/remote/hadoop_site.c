#include "hadoop_site.h"

#include "xml.h"

#include <pwd.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BLANKS " \t\r\n"

enum {
    MOST_EXPANSIONS = 20, /* Hadoop's limit, which ends a cycle. */
    DEEPEST_INCLUDE = 8,
};

/* ---- The files ---- */

/* A list may be spread over lines. */
static bool add_property(json_t *site, const XmlNode *node)
{
    char name[256];
    if (sscanf(xml_text(node, "name"), " %255s", name) != 1)
        return true;
    const char *value = xml_text(node, "value");
    value += strspn(value, BLANKS);
    size_t length = strlen(value);
    while (length > 0 && strchr(BLANKS, value[length - 1]))
        length--;
    return !length ||
           json_object_set_new_nocheck(site, name, json_stringn_nocheck(value, length)) == 0;
}

static bool read_file(TrFileCall *call, json_t *site, const char *path, bool may_lack, int depth);

static bool add_children(TrFileCall *call, json_t *site, const XmlNode *parent, const char *path,
                         int depth);

/* An <xi:include> names a local file, and may have an <xi:fallback> for when that is missing. */
static bool include(TrFileCall *call, json_t *site, const XmlNode *node, const char *path,
                    int depth)
{
    const char *name = xml_attribute(node, "href");
    name += starts_with(name, "file:") ? strlen("file:") : 0;
    char other[PATH_MAX];
    snprintf(other, sizeof other, "%.*s%s", *name == '/' ? 0 : (int)(strrchr(path, '/') + 1 - path),
             path, name);
    const XmlNode *fallback = xml_child(node, "fallback");
    if (fallback && access(other, F_OK) != 0)
        return add_children(call, site, fallback, path, depth);
    return depth < DEEPEST_INCLUDE ? read_file(call, site, other, false, depth + 1)
                                   : remote_fail(call, ELOOP, "%s includes itself.", path);
}

static bool add_node(TrFileCall *call, json_t *site, const XmlNode *node, const char *path,
                     int depth)
{
    if (xml_is(node, "property"))
        return add_property(site, node) || fail_plainly(call, ENOMEM);
    if (xml_is(node, "include"))
        return include(call, site, node, path, depth);
    return !xml_is(node, "configuration") || add_children(call, site, node, path, depth);
}

static bool add_children(TrFileCall *call, json_t *site, const XmlNode *parent, const char *path,
                         int depth)
{
    for (const XmlNode *node = parent->children; node; node = node->next) {
        if (!add_node(call, site, node, path, depth))
            return false;
    }
    return true;
}

/* No failure is ENOENT, which would say that an input is missing. */
static bool read_file(TrFileCall *call, json_t *site, const char *path, bool may_lack, int depth)
{
    RemoteText text = { 0 };
    bool loaded = text_load(&text, path);
    int cause = loaded ? EBADMSG : errno;
    XmlNode *root = loaded ? xml_parse(&text) : NULL;
    bool read =
        root ? add_node(call, site, root, path, depth)
             : (cause == ENOENT && may_lack) ||
                   remote_fail(call, cause == ENOENT ? EINVAL : cause, "%s cannot be read.", path);
    xml_free(root);
    text_free(&text);
    return read;
}

bool hadoop_read_site(TrFileCall *call, json_t *site)
{
    static const char *const names[] = { "core-site.xml", "hdfs-site.xml" };
    const char *folder = variable("HADOOP_CONF_DIR");
    for (size_t i = 0; folder && i < sizeof names / sizeof *names; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, names[i]);
        if (!read_file(call, site, path, true, 0))
            return false;
    }
    return true;
}

/* ---- Looking up ---- */

void login_name(char name[256])
{
    struct passwd entry;
    struct passwd *found = NULL;
    char room[4096];
    getpwuid_r(geteuid(), &entry, room, sizeof room, &found);
    copy_text(name, 256, found ? found->pw_name : variable("USER"));
}

static const char *unexpanded(TrFileCall *call, const char *key)
{
    char for_spark[640];
    snprintf(for_spark, sizeof for_spark, "spark.hadoop.%s", key);
    const char *value = tr_file_property(call, key);
    value = value ? value : tr_file_property(call, for_spark);
    return value ? value : json_string_value(json_object_get(((Remote *)call->state)->site, key));
}

/* NAME-DEFAULT is for a variable that is unset, and NAME:-DEFAULT also for one that is empty. */
static const char *from_environment(char *name)
{
    char *dash = strchr(name, '-');
    if (!dash)
        return getenv(name);
    bool has_colon = dash > name && dash[-1] == ':';
    *(dash - has_colon) = '\0';
    const char *value = has_colon ? variable(name) : getenv(name);
    return value ? value : dash + 1;
}

/* Of Java's system properties, it knows the two that name the user. It may write over `name`. */
static const char *value_of(TrFileCall *call, char name[256])
{
    if (starts_with(name, "env."))
        return from_environment(name + strlen("env."));
    if (strcmp(name, "user.home") == 0)
        return variable("HOME");
    if (strcmp(name, "user.name") != 0)
        return unexpanded(call, name);
    login_name(name);
    return name;
}

/* Expands the first ${NAME} that holds no other. False if there is none, or it has no value. */
static bool expand_first(TrFileCall *call, const char *text, RemoteText *expanded)
{
    for (const char *at = text; (at = strstr(at, "${")); at += 2) {
        char name[256];
        size_t length = strcspn(at + 2, "}$ ");
        if (length == 0 || length >= sizeof name || at[2 + length] != '}')
            continue;
        copy_text(name, length + 1, at + 2);
        const char *value = value_of(call, name);
        if (value)
            text_printf(expanded, "%.*s%s%s", (int)(at - text), text, value, at + length + 3);
        return value && !expanded->failed;
    }
    return false;
}

/* Keeps one copy of a text for the session. NULL when memory runs out. */
static const char *keep(Remote *remote, const char *text)
{
    pthread_mutex_lock(&remote->lock);
    if (!json_object_get(remote->expansions, text))
        json_object_set_new_nocheck(remote->expansions, text, json_string_nocheck(text));
    const char *kept = json_string_value(json_object_get(remote->expansions, text));
    pthread_mutex_unlock(&remote->lock);
    return kept;
}

const char *hadoop_setting(TrFileCall *call, const char *format, ...)
{
    char key[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(key, sizeof key, format, arguments);
    va_end(arguments);
    const char *value = unexpanded(call, key);
    for (int i = 0; value && i < MOST_EXPANSIONS; i++) {
        RemoteText expanded = { 0 };
        const char *kept =
            expand_first(call, value, &expanded) ? keep(call->state, text_of(&expanded)) : NULL;
        text_free(&expanded);
        if (!kept)
            break;
        value = kept;
    }
    return value && *value ? value : NULL;
}
