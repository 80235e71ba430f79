#include "s3.h"

#include "digest.h"
#include "errands.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

/* ---- Listing ---- */

/* Keys are asked for URL-encoded, as XML cannot hold every character. */
bool s3_decode(TrFileCall *call, const XmlNode *page, const char *listed, char key[PATH_MAX])
{
    if (!copy_text(key, PATH_MAX, listed))
        return fail_plainly(call, ENAMETOOLONG);
    if (strcmp(xml_text(page, "EncodingType"), "url") != 0)
        return true;
    for (char *plus = key; (plus = strchr(plus, '+'));)
        *plus = ' ';
    char *plain = curl_easy_unescape(NULL, key, 0, NULL);
    copy_text(key, PATH_MAX, plain);
    curl_free(plain);
    return plain || fail_plainly(call, ENOMEM);
}

static bool ask_for_page(TrFileCall *call, const S3Bucket *bucket, S3Request *request,
                         const char *prefix, bool shallow, const char *most)
{
    RemoteText query = { 0 };
    const char *token = xml_text(request->answer, "NextContinuationToken");
    if (request->answer && !*token)
        return remote_fail(call, EPROTO, "The server's listing stops short.");
    if (*token)
        text_add_query(&query, "continuation-token", token);
    if (shallow)
        text_add_query(&query, "delimiter", "/");
    text_add_query(&query, "encoding-type", "url");
    text_add_query(&query, "list-type", "2");
    text_add_query(&query, "max-keys", most);
    text_add_query(&query, "prefix", prefix);
    s3_request_free(request);
    *request = (S3Request){ .query = query, .http.method = "GET" };
    return s3_send(call, bucket, request) &&
           (xml_is(request->answer, "ListBucketResult") ||
            remote_fail(call, EPROTO, "The server's reply is not a listing."));
}

static bool has_more(const S3Request *request)
{
    return strcmp(xml_text(request->answer, "IsTruncated"), "true") == 0;
}

static bool visit_page(TrFileCall *call, const XmlNode *page, const char *prefix,
                       TrEntryVisit *visit, void *self)
{
    char key[PATH_MAX];
    for (const XmlNode *node = page->children; node; node = node->next) {
        bool is_file = xml_is(node, "Contents");
        if (!is_file && !xml_is(node, "CommonPrefixes"))
            continue;
        TrFileInfo info = { .kind = is_file ? TR_KIND_FILE : TR_KIND_FOLDER,
                            .size = strtoull(xml_text(node, "Size"), NULL, 10) };
        if (!s3_decode(call, page, xml_text(node, is_file ? "Key" : "Prefix"), key) ||
            (is_file && !version_from_tag(&info, xml_text(node, "ETag"))))
            return false;
        if (!starts_with(key, prefix))
            return remote_fail(call, EPROTO, "The server lists a key that was not asked for.");
        if (!visit(self, key, &info))
            return false;
    }
    return true;
}

bool s3_list(TrFileCall *call, const S3Bucket *bucket, const char *prefix, bool shallow,
             TrEntryVisit *visit, void *self)
{
    S3Request request = { 0 };
    bool going;
    do {
        going = ask_for_page(call, bucket, &request, prefix, shallow, "1000") &&
                visit_page(call, request.answer, prefix, visit, self);
    } while (going && has_more(&request));
    s3_request_free(&request);
    return going;
}

typedef struct S3Folder {
    char prefix[PATH_MAX + 1];
    TrFileCall *call;
    TrEntryVisit *visit;
    void *self;
    bool exists;
} S3Folder;

static const char *folder_prefix(const S3Bucket *bucket, char prefix[PATH_MAX + 1])
{
    snprintf(prefix, PATH_MAX + 1, "%s%s", bucket->at.path, bucket->at.path[0] ? "/" : "");
    return prefix;
}

/* Empty objects named "NAME/" or "NAME_$folder$" only mark folders. */
static bool visit_entry(void *self, const char *key, const TrFileInfo *info)
{
    S3Folder *folder = self;
    const char *rest = key + strlen(folder->prefix);
    const char *mark = strstr(rest, "_$folder$");
    folder->exists = true;
    if (info->size == 0 && (!*rest || (mark && !mark[strlen("_$folder$")])))
        return true;
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, "/"), rest);
    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return remote_fail(folder->call, EBADMSG, "No path can name the key \"%s\".", key);
    return folder->visit(folder->self, name, info);
}

bool s3_list_folder(TrFileCall *call, const char *path, TrEntryVisit *visit, void *self)
{
    S3Bucket bucket;
    S3Folder folder = { .call = call, .visit = visit, .self = self };
    bool listed =
        s3_open(call, path, &bucket) &&
        s3_list(call, &bucket, folder_prefix(&bucket, folder.prefix), true, visit_entry, &folder) &&
        (folder.exists || !bucket.at.path[0] || fail_plainly(call, ENOENT));
    s3_close(&bucket);
    return listed;
}

/* ---- Looking and reading ---- */

/* A page may be empty and yet not the last, where many keys have been deleted. */
static bool stat_folder(TrFileCall *call, const S3Bucket *bucket)
{
    char prefix[PATH_MAX + 1];
    S3Request request = { 0 };
    bool going;
    bool found;
    do {
        going = ask_for_page(call, bucket, &request, folder_prefix(bucket, prefix), false, "1");
        found = going && (!*prefix || xml_child(request.answer, "Contents"));
    } while (going && !found && has_more(&request));
    s3_request_free(&request);
    return found || (going && fail_plainly(call, ENOENT));
}

static bool stat_object(TrFileCall *call, const S3Bucket *bucket, TrFileInfo *info)
{
    S3Request request = { .key = bucket->at.path, .http.method = "HEAD" };
    bool found = s3_send(call, bucket, &request) &&
                 version_from_tag(info, http_header(&request.reply, "ETag"));
    info->size = found ? strtoull(http_header(&request.reply, "Content-Length"), NULL, 10) : 0;
    /* The refusal of a HEAD has no body to say why, so a listing is left to word it. */
    errno = request.reply.status == 400 ? EACCES : errno;
    s3_request_free(&request);
    return found;
}

static bool is_listed(TrFileCall *call, const S3Bucket *bucket)
{
    S3Request request = { 0 };
    char first[PATH_MAX];
    bool listed = ask_for_page(call, bucket, &request, bucket->at.path, true, "1") &&
                  s3_decode(call, request.answer,
                            xml_text(xml_child(request.answer, "Contents"), "Key"), first);
    s3_request_free(&request);
    return listed && strcmp(first, bucket->at.path) == 0;
}

/* An empty object may be the mark of a folder. Whoever may list only some of a bucket, or none, is
 * told 403 both of a key that is missing and of one that is forbidden. */
static bool stat_key(TrFileCall *call, const S3Bucket *bucket, TrFileInfo *info)
{
    errno = ENOENT;
    bool is_object = bucket->at.path[0] && stat_object(call, bucket, info);
    bool refused = !is_object && errno == EACCES;
    if (is_object ? info->size > 0 : !refused && errno != ENOENT)
        return is_object;
    if (!refused && is_side_file(bucket->at.path))
        return is_object;
    if (stat_folder(call, bucket)) {
        *info = (TrFileInfo){ .kind = TR_KIND_FOLDER };
        return true;
    }
    if (errno == EACCES)
        return is_object || (is_side_file(bucket->at.path) && fail_plainly(call, ENOENT));
    if (errno != ENOENT || !refused)
        return errno == ENOENT && is_object;
    return fail_plainly(call, is_listed(call, bucket) ? EACCES : ENOENT);
}

bool s3_stat(TrFileCall *call, const char *path, bool follow, TrFileInfo *info)
{
    (void)follow;
    S3Bucket bucket;
    bool found = s3_open(call, path, &bucket) && stat_key(call, &bucket, info);
    s3_close(&bucket);
    return found;
}

int64_t s3_read(TrFileCall *call, const TrOpenFile *file, void *bytes, size_t length,
                uint64_t offset)
{
    length = length_within(file->info, length, offset);
    if (length == 0)
        return 0;
    S3Bucket bucket;
    S3Request request = { .key = bucket.at.path, .http.method = "GET" };
    http_ask_range(&request.http, bytes, length, offset);
    bool read = s3_open(call, file->path, &bucket) && s3_send(call, &bucket, &request) &&
                http_check_range(call, &request.reply, file->info,
                                 http_header(&request.reply, "ETag"), length, offset);
    s3_request_free(&request);
    s3_close(&bucket);
    return read ? (int64_t)length : -1;
}

/* ---- Changing ---- */

bool s3_delete(TrFileCall *call, const S3Bucket *bucket, const char *key)
{
    S3Request request = { .key = key, .http.method = "DELETE" };
    bool deleted = s3_send(call, bucket, &request) || errno == ENOENT;
    s3_request_free(&request);
    return deleted;
}

typedef struct S3Deletion {
    TrFileCall *call;
    const S3Bucket *bucket;
    bool (*keep)(void *self, const char *key);
    void *self;
    Errands errands;
} S3Deletion;

static bool delete_listed(TrFileCall *call, void *deletion, void *key)
{
    bool deleted = s3_delete(call, ((S3Deletion *)deletion)->bucket, key);
    free(key);
    return deleted;
}

static bool start_deleting(void *self, const char *key, const TrFileInfo *info)
{
    (void)info;
    S3Deletion *deletion = self;
    if (deletion->keep && deletion->keep(deletion->self, key))
        return true;
    char *own = strdup(key);
    if (own && errands_start(&deletion->errands, deletion->call, delete_listed, deletion, own))
        return true;
    free(own);
    return false;
}

bool s3_delete_all(TrFileCall *call, const S3Bucket *bucket, const char *prefix,
                   bool (*keep)(void *self, const char *key), void *self)
{
    S3Deletion deletion = { .call = call, .bucket = bucket, .keep = keep, .self = self };
    bool listed = s3_list(call, bucket, prefix, false, start_deleting, &deletion);
    int cause = errno;
    if (!errands_finish(&deletion.errands, call))
        return false;
    errno = cause;
    return listed;
}

static bool refuse_entry(void *prefix, const char *key, const TrFileInfo *info)
{
    (void)info;
    errno = ENOTEMPTY;
    return strcmp(key, prefix) == 0;
}

/* _SUCCESS goes first, so that what a failure leaves never passes for whole. */
static bool remove_folder(TrFileCall *call, const S3Bucket *bucket, bool recursive)
{
    char prefix[PATH_MAX + 1];
    char mark[sizeof prefix + sizeof SUCCESS_MARK];
    snprintf(mark, sizeof mark, "%s" SUCCESS_MARK, folder_prefix(bucket, prefix));
    return (recursive ? s3_delete(call, bucket, mark)
                      : s3_list(call, bucket, prefix, true, refuse_entry, prefix)) &&
           s3_delete_all(call, bucket, prefix, NULL, NULL);
}

bool s3_remove(TrFileCall *call, const char *path, bool recursive)
{
    S3Bucket bucket;
    TrFileInfo info = { 0 };
    bool removed = s3_open(call, path, &bucket) &&
                   (bucket.at.path[0] || fail_plainly(call, EPERM)) &&
                   stat_key(call, &bucket, &info) &&
                   (info.kind != TR_KIND_FOLDER || remove_folder(call, &bucket, recursive)) &&
                   s3_delete(call, &bucket, bucket.at.path);
    s3_close(&bucket);
    return removed;
}

bool s3_make_folder(TrFileCall *call, const char *path)
{
    S3Bucket bucket;
    TrFileInfo info = { 0 };
    char prefix[PATH_MAX + 1];
    S3Request request = { .key = prefix, .http.method = "PUT" };
    bool made = s3_open(call, path, &bucket);
    text_printf(&request.http.headers, "%s", text_of(&bucket.encryption));
    if (made && stat_key(call, &bucket, &info))
        made = info.kind == TR_KIND_FOLDER || fail_plainly(call, EEXIST);
    else
        made = made && errno == ENOENT && *folder_prefix(&bucket, prefix) &&
               s3_send(call, &bucket, &request);
    s3_request_free(&request);
    s3_close(&bucket);
    return made;
}

bool s3_spell_root(TrFileCall *call, const char *path, char *root, size_t size)
{
    RemoteLocation location;
    return location_parse(call, path, &location) &&
           (size_t)snprintf(root, size, "s3://%s", location.host) < size;
}
