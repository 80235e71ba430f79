#include "remote.h"

#include "digest.h"
#include "hadoop_site.h"
#include "xml.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define HOST_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._:[]"

bool remote_fail(TrFileCall *call, int cause, const char *format, ...)
{
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    for (char *at = reason; *at; at++) { /* Some of it is a server's. */
        if ((unsigned char)*at < ' ')
            *at = ' ';
    }
    return tr_file_fail(call, cause, reason);
}

bool fail_plainly(TrFileCall *call, int cause)
{
    return tr_file_fail(call, cause, "");
}

double number_setting(TrFileCall *call, const char *key, double otherwise)
{
    const char *text = tr_file_property(call, key);
    double number = text ? strtod(text, NULL) : 0;
    return number > 0 && number <= INT_MAX ? number : otherwise;
}

/* ---- The session's state ---- */

/* They are never shut down, as the process may use them too. */
static void start_libraries(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    xmlInitParser();
}

bool remote_mount(TrFileCall *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libraries);
    Remote *remote = call->state = malloc(sizeof *remote);
    if (!remote)
        return false;
    *remote = (Remote){ .site = json_object(),
                        .learned = json_object(),
                        .expansions = json_object(),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .fetching = PTHREAD_MUTEX_INITIALIZER };
    if (((remote->site && remote->learned && remote->expansions) || fail_plainly(call, ENOMEM)) &&
        hadoop_read_site(call, remote->site))
        return true;
    remote_unmount(call);
    return false;
}

void remote_unmount(TrFileCall *call)
{
    Remote *remote = call->state;
    while (remote->idle_count > 0)
        curl_easy_cleanup(remote->idle[--remote->idle_count]);
    json_decref(remote->site);
    json_decref(remote->learned);
    json_decref(remote->expansions);
    free(remote->roles);
    free(remote);
}

void remote_learn(TrFileCall *call, const char *key, const char *value)
{
    Remote *remote = call->state;
    pthread_mutex_lock(&remote->lock);
    json_object_set_new_nocheck(remote->learned, key, json_string_nocheck(value));
    pthread_mutex_unlock(&remote->lock);
}

bool remote_recall(TrFileCall *call, const char *key, char *value, size_t size)
{
    Remote *remote = call->state;
    pthread_mutex_lock(&remote->lock);
    const char *known = json_string_value(json_object_get(remote->learned, key));
    bool recalled = known && copy_text(value, size, known);
    pthread_mutex_unlock(&remote->lock);
    return recalled;
}

/* ---- Locations ---- */

bool location_parse(TrFileCall *call, const char *text, RemoteLocation *location)
{
    const char *at = strchr(text, ':') + 1;
    bool has_host = starts_with(at, "//");
    at += has_host ? 2 : 0;
    size_t host = has_host ? strcspn(at, "/") : 0;
    if (strspn(at, HOST_LETTERS) < host || host >= sizeof location->host)
        return remote_fail(call, EINVAL,
                           "What follows \"//\" is not the name of a host or a bucket. "
                           "Credentials go in properties or the environment.");
    snprintf(location->host, sizeof location->host, "%.*s", (int)host, at);
    char *path = location->path;
    size_t length = 0;
    for (at += host; *(at += strspn(at, "/"));) {
        size_t part = strcspn(at, "/");
        if (length + part + 2 > sizeof location->path)
            return fail_plainly(call, ENAMETOOLONG);
        if (part == 2 && starts_with(at, "..")) {
            const char *slash = memrchr(path, '/', length);
            length = slash ? (size_t)(slash - path) : 0;
        } else if (part != 1 || *at != '.') {
            length += (size_t)sprintf(path + length, "%s%.*s", length ? "/" : "", (int)part, at);
        }
        at += part;
    }
    path[length] = '\0';
    return true;
}

const char *path_join(char joined[PATH_MAX], const char *first, const char *second,
                      const char *third)
{
    snprintf(joined, PATH_MAX, "%s%s%s%s%s", first, *first && *second ? "/" : "", second,
             (*first || *second) && *third ? "/" : "", third);
    return joined;
}

bool is_side_file(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    return strcmp(name, ".pig_schema") == 0 || strcmp(name, ".pig_header") == 0;
}

bool random_id(char id[ID_SIZE])
{
    unsigned char bytes[ID_SIZE / 2];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return false;
    hex_encode(bytes, sizeof bytes, id);
    return true;
}

int temporary_file(TrFileCall *call)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/trotter-remote-XXXXXX", call->temp_folder);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    else
        remote_fail(call, errno == ENOENT ? EIO : errno, "No temporary file can be made in %s.",
                    call->temp_folder);
    return fd;
}
