/* web.c - a file is looked at by asking for its first byte, as a signed URL allows no HEAD. A
 * server without ranges answers with the whole file. That is kept in a temporary file for the
 * session, under a version that is the digest of its bytes. */
#include "web.h"

#include "digest.h"
#include "http.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COPY_MARK '=' /* Starts the version of a copy. */

enum {
    MOST_REDIRECTS = 10
};

typedef struct WebCopy {
    struct WebCopy *next; /* An older one. */
    FILE *file;
    TrFileInfo info;
    char condition[320]; /* A header that asks for the file only if it has changed, or "". */
    char url[];
} WebCopy;

/* A weak ETag does not promise the same bytes. */
static const char *tag_of(const HttpReply *reply)
{
    const char *tag = http_header(reply, "ETag");
    return *tag && !starts_with(tag, "W/") ? tag : http_header(reply, "Last-Modified");
}

static bool try_once(TrFileCall *call, const char *url, HttpRequest *request, HttpReply *reply)
{
    request->url.length = 0;
    text_encode(&request->url, url, "!#$%&'()*+,/:;=?@[]");
    for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
        if (request->file &&
            (fseek(request->file, 0, SEEK_SET) != 0 || ftruncate(fileno(request->file), 0) != 0))
            return false;
        if (!http_send(call, http_limits(call), request, reply))
            return false;
        if (reply->status / 100 != 3 || !reply->redirect.length)
            return http_succeeded(reply) || reply->status == 304 || reply->status == 416 ||
                   remote_fail(call, http_cause(reply), "The server answered %ld.", reply->status);
        if (!http_follow(call, request, reply))
            return false;
    }
    return remote_fail(call, ELOOP, "The server redirects more than %d times.", MOST_REDIRECTS);
}

/* Frees the request. */
static bool get(TrFileCall *call, const char *url, HttpRequest *request, HttpReply *reply)
{
    bool got;
    int tries = 0;
    do {
        got = try_once(call, url, request, reply);
    } while (!got && http_again(call, http_limits(call), reply, &tries));
    http_request_free(request);
    return got;
}

/* ---- Copies. The caller holds `fetching`. ---- */

/* The newest, or with `version`, the one that has it. */
static WebCopy *find_copy(const Remote *remote, const char *url, const char *version)
{
    WebCopy *copy = remote->copies;
    while (copy &&
           (strcmp(copy->url, url) != 0 ||
            (version && memcmp(copy->info.version, version, sizeof copy->info.version) != 0)))
        copy = copy->next;
    return copy;
}

static bool keep_copy(Remote *remote, const char *url, FILE **file, const HttpReply *reply,
                      TrFileInfo *info)
{
    BodyExtent all = { 0, (uint64_t)ftello(*file) };
    HttpBody body = { NULL, all.length, fileno(*file), &all, all.length > 0 };
    char digest[HEX_DIGEST_SIZE];
    if (fflush(*file) != 0 || !digest_body(&body, digest))
        return false;
    *info = (TrFileInfo){ .size = all.length, .version = { COPY_MARK } };
    memcpy(info->version + 1, digest, sizeof info->version - 1);
    if (find_copy(remote, url, info->version))
        return true;
    WebCopy *copy = malloc(sizeof *copy + strlen(url) + 1);
    if (!copy)
        return false;
    *copy = (WebCopy){ .next = remote->copies, .file = *file, .info = *info };
    memcpy(copy->url, url, strlen(url) + 1);
    const char *tag = tag_of(reply);
    if (*tag && strlen(tag) < 256)
        snprintf(copy->condition, sizeof copy->condition, "%s:%s\n",
                 *tag == '"' ? "if-none-match" : "if-modified-since", tag);
    remote->copies = copy;
    *file = NULL;
    return true;
}

static bool download(TrFileCall *call, const char *url, TrFileInfo *info)
{
    const WebCopy *known = find_copy(call->state, url, NULL);
    int fd = temporary_file(call);
    HttpRequest request = { .method = "GET", .file = fd < 0 ? NULL : fdopen(fd, "w+") };
    if (!request.file) {
        if (fd >= 0)
            close(fd);
        return false;
    }
    HttpReply reply = { 0 };
    text_printf(&request.headers, "%s", known ? known->condition : "");
    bool got = get(call, url, &request, &reply);
    if (got && known && reply.status == 304)
        *info = known->info;
    else
        got = got && (reply.status == 200 || reply.status == 204
                          ? keep_copy(call->state, url, &request.file, &reply, info)
                          : remote_fail(call, EPROTO, "The server answered %ld.", reply.status));
    int cause = errno;
    if (request.file)
        fclose(request.file);
    http_reply_free(&reply);
    errno = cause;
    return got;
}

void web_unmount(TrFileCall *call)
{
    Remote *remote = call->state;
    for (WebCopy *copy; (copy = remote->copies); free(copy)) {
        remote->copies = copy->next;
        fclose(copy->file);
    }
    remote_unmount(call);
}

/* ---- The file system ---- */

bool web_stat(TrFileCall *call, const char *path, bool follow, TrFileInfo *info)
{
    (void)follow;
    if (is_side_file(path))
        return fail_plainly(call, ENOENT);
    char first;
    HttpRequest request = { .method = "GET" };
    HttpReply reply = { 0 };
    http_ask_range(&request, &first, 1, 0);
    bool found = get(call, path, &request, &reply);
    const char *total = strchr(http_header(&reply, "Content-Range"), '/');
    if (found && reply.status == 206 && total && total[1] != '*' && *tag_of(&reply)) {
        info->size = strtoull(total + 1, NULL, 10);
        found = version_from_tag(info, tag_of(&reply));
    } else if (found) {
        pthread_mutex_lock(&((Remote *)call->state)->fetching);
        found = download(call, path, info);
        pthread_mutex_unlock(&((Remote *)call->state)->fetching);
    }
    http_reply_free(&reply);
    return found;
}

bool web_list(TrFileCall *call, const char *path, TrEntryVisit *visit, void *self)
{
    (void)path;
    (void)visit;
    (void)self;
    return fail_plainly(call, ENOTDIR);
}

/* A cluster's task has no copy yet. */
static int64_t read_copy(TrFileCall *call, const TrOpenFile *file, void *bytes, size_t length,
                         uint64_t offset)
{
    Remote *remote = call->state;
    pthread_mutex_lock(&remote->fetching);
    const WebCopy *copy = find_copy(remote, file->path, file->info->version);
    if (!copy && download(call, file->path, &(TrFileInfo){ 0 }) &&
        !(copy = find_copy(remote, file->path, file->info->version)))
        fail_plainly(call, ESTALE);
    pthread_mutex_unlock(&remote->fetching);
    return copy ? pread(fileno(copy->file), bytes, length, (off_t)offset) : -1;
}

int64_t web_read(TrFileCall *call, const TrOpenFile *file, void *bytes, size_t length,
                 uint64_t offset)
{
    length = length_within(file->info, length, offset);
    if (length == 0 || file->info->version[0] == COPY_MARK)
        return length ? read_copy(call, file, bytes, length, offset) : 0;
    HttpRequest request = { .method = "GET" };
    HttpReply reply = { 0 };
    http_ask_range(&request, bytes, length, offset);
    bool read = get(call, file->path, &request, &reply) &&
                (reply.status != 416 || fail_plainly(call, ESTALE)) &&
                http_check_range(call, &reply, file->info, tag_of(&reply), length, offset);
    http_reply_free(&reply);
    return read ? (int64_t)length : -1;
}
