#include "hdfs.h"

#include "errands.h"

#include <inttypes.h>
#include <string.h>

/* ---- Looking and reading ---- */

/* A file's bytes never change but by appending or truncating, so its inode is its version. */
static bool take_status(TrFileCall *call, json_t *status, TrFileInfo *info)
{
    const char *type;
    json_int_t length;
    json_int_t modified;
    json_int_t inode = 0;
    if (json_unpack(status, "{s:s,s:I,s:I,s?I}", "type", &type, "length", &length,
                    "modificationTime", &modified, "fileId", &inode) != 0)
        return remote_fail(call, EPROTO, "The server's reply is not WebHDFS's.");
    *info = (TrFileInfo){ .kind = strcmp(type, "DIRECTORY") == 0 ? TR_KIND_FOLDER : TR_KIND_FILE,
                          .size = (uint64_t)length };
    snprintf(info->version, sizeof info->version, "%lld", inode ? inode : modified);
    return true;
}

bool hdfs_status(TrFileCall *call, const HdfsCluster *cluster, const char *path, TrFileInfo *info)
{
    HdfsRequest request = { "GETFILESTATUS", path, .http.method = "GET" };
    bool found = hdfs_send(call, cluster, &request) &&
                 take_status(call, json_object_get(request.answer, "FileStatus"), info);
    hdfs_request_free(&request);
    return found;
}

bool hdfs_stat(TrFileCall *call, const char *path, bool follow, TrFileInfo *info)
{
    (void)follow;
    HdfsCluster cluster;
    return hdfs_open(call, path, &cluster) && hdfs_status(call, &cluster, cluster.at.path, info);
}

bool hdfs_list(TrFileCall *call, const char *path, TrEntryVisit *visit, void *self)
{
    HdfsCluster cluster;
    HdfsRequest request = { "LISTSTATUS", cluster.at.path, .http.method = "GET" };
    bool going = hdfs_open(call, path, &cluster) && hdfs_send(call, &cluster, &request);
    json_t *entries =
        json_object_get(json_object_get(request.answer, "FileStatuses"), "FileStatus");
    going = going && (json_is_array(entries) || take_status(call, NULL, &(TrFileInfo){ 0 }));
    for (size_t i = 0; going && i < json_array_size(entries); i++) {
        json_t *status = json_array_get(entries, i);
        const char *name = json_string_value(json_object_get(status, "pathSuffix"));
        TrFileInfo info;
        going = take_status(call, status, &info) &&
                (name && *name ? visit(self, name, &info) : fail_plainly(call, ENOTDIR));
    }
    hdfs_request_free(&request);
    return going;
}

/* WebHDFS reads by name, so the version is checked afterwards, even after a refusal. */
int64_t hdfs_read(TrFileCall *call, const TrOpenFile *file, void *bytes, size_t length,
                  uint64_t offset)
{
    length = length_within(file->info, length, offset);
    HdfsCluster cluster;
    if (length == 0 || !hdfs_open(call, file->path, &cluster))
        return length ? -1 : 0;
    HdfsRequest request = { "OPEN", cluster.at.path,
                            .http = { .method = "GET", .into = bytes, .room = length } };
    text_printf(&request.query, "offset=%" PRIu64 "&length=%zu", offset, length);
    bool read = hdfs_send(call, &cluster, &request);
    int cause = errno;
    bool was_answered = request.reply.status > 0 && request.reply.status < 500;
    hdfs_request_free(&request);
    Errand room;
    TrFileInfo now = { 0 };
    if (!was_answered ||
        !hdfs_status(read ? call : steadfast_call(&room, call), &cluster, cluster.at.path, &now))
        return -1;
    if (strcmp(now.version, file->info->version) != 0 || now.size < file->info->size)
        read = fail_plainly(call, cause = ESTALE);
    errno = cause;
    return read ? (int64_t)length : -1;
}

/* ---- Changing ---- */

bool hdfs_make(TrFileCall *call, const HdfsCluster *cluster, const char *path, unsigned mode)
{
    HdfsRequest request = { "MKDIRS", path, .http.method = "PUT" };
    text_printf(&request.query, "permission=%o", mode & ~cluster->umask);
    return hdfs_do(call, cluster, &request);
}

bool hdfs_make_parent(TrFileCall *call, const HdfsCluster *cluster, const char *path)
{
    const char *slash = strrchr(path, '/');
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s", slash ? (int)(slash - path) : 0, path);
    return !slash || hdfs_make(call, cluster, parent, 0777);
}

bool hdfs_delete(TrFileCall *call, const HdfsCluster *cluster, const char *path, bool recursive)
{
    HdfsRequest request = { "DELETE", path, .http.method = "DELETE" };
    text_add_query(&request.query, "recursive", recursive ? "true" : "false");
    bool deleted = hdfs_send(call, cluster, &request) &&
                   (json_is_true(json_object_get(request.answer, "boolean")) ||
                    request.was_retried || fail_plainly(call, ENOENT));
    hdfs_request_free(&request);
    return deleted;
}

/* Without `renameoptions`, HDFS would move it into a folder that is at `to`. */
bool hdfs_move(TrFileCall *call, const HdfsCluster *cluster, const char *from, const char *to,
               bool overwrite)
{
    HdfsRequest request = { "RENAME", from, .http.method = "PUT" };
    text_printf(&request.query, "renameoptions=%s&destination=/", overwrite ? "OVERWRITE" : "NONE");
    text_encode(&request.query, to, "/");
    if (hdfs_do(call, cluster, &request))
        return true;
    Errand room;
    TrFileCall *quiet = steadfast_call(&room, call);
    TrFileInfo info;
    int cause = errno;
    bool moved = request.was_retried && !hdfs_status(quiet, cluster, from, &info) &&
                 errno == ENOENT && hdfs_status(quiet, cluster, to, &info);
    errno = cause;
    return moved;
}

bool hdfs_remove(TrFileCall *call, const char *path, bool recursive)
{
    HdfsCluster cluster;
    return hdfs_open(call, path, &cluster) &&
           hdfs_delete(call, &cluster, cluster.at.path, recursive);
}

bool hdfs_make_folder(TrFileCall *call, const char *path)
{
    HdfsCluster cluster;
    return hdfs_open(call, path, &cluster) && hdfs_make(call, &cluster, cluster.at.path, 0777);
}

bool hdfs_rename(TrFileCall *call, const char *from, const char *to)
{
    HdfsCluster source;
    HdfsCluster target;
    if (!hdfs_open(call, from, &source) || !hdfs_open(call, to, &target))
        return false;
    if (strcasecmp(*source.namenodes, *target.namenodes) != 0)
        return fail_plainly(call, EXDEV);
    if (starts_with(target.at.path, source.at.path) &&
        target.at.path[strlen(source.at.path)] == '/')
        return fail_plainly(call, EINVAL);
    return hdfs_make_parent(call, &target, target.at.path) &&
           hdfs_move(call, &source, source.at.path, target.at.path, true);
}
