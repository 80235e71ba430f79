/* hdfs_commit.c - an output is written in a hidden folder, made in its nearest ancestor that
 * exists, and a rename publishes it. The hidden folder holds:
 *
 *     item          the output
 *     old           what it replaces, once that has been moved away
 *     ID            the output of one attempt at a task, until it is accepted
 *
 * An APPEND whose reply is lost cannot be repeated. So each piece of a part is a file of its own,
 * which can be written again, and CONCAT joins them. */
#include "hdfs.h"

#include "uploads.h"

#include <stdlib.h>
#include <string.h>

#define HIDDEN_PREFIX ".trotter-unfinished-"

enum {
    PIECE_SIZE = 256 << 20, /* Two of HDFS's usual blocks. */
    JOINED_AT_ONCE = 8,     /* Their names must fit in a URL. */
    TRIES_TO_CLEAN_UP = 5,
};

typedef struct HdfsCommit {
    HdfsCluster cluster;
    char hidden[PATH_MAX]; /* Empty unless `end` should remove it. */
    char item[PATH_MAX];
    char id[ID_SIZE];
    Uploads uploads;
    Uploads partitions;
    RemoteText token;
} HdfsCommit;

/* ---- Uploading ---- */

static const char *piece_path(const HdfsCommit *commit, const UploadPiece *piece,
                              char path[PATH_MAX])
{
    size_t length = strlen(path_join(path, commit->item, piece->part->name, ""));
    if (piece->number)
        snprintf(path + length, PATH_MAX - length, ".piece-%zu", piece->number);
    return path;
}

static bool send_piece(TrFileCall *call, void *owner, UploadPiece *piece)
{
    const HdfsCommit *commit = owner;
    char path[PATH_MAX];
    HdfsRequest request = { "CREATE", piece_path(commit, piece, path),
                            .http = { .method = "PUT", .body = &piece->body } };
    text_printf(&request.query, "overwrite=true&permission=%o", 0666 & ~commit->cluster.umask);
    return hdfs_do(call, &commit->cluster, &request);
}

/* The size at the end settles whether a CONCAT that was repeated took effect. */
static bool join_pieces(TrFileCall *call, void *owner, void *item)
{
    const HdfsCommit *commit = owner;
    const UploadPart *part = item;
    if (!part->first) /* A task has sent it. */
        return true;
    char whole[PATH_MAX];
    char path[PATH_MAX];
    piece_path(commit, part->first, whole);
    for (const UploadPiece *piece = part->first->next; piece;) {
        HdfsRequest request = { "CONCAT", whole, .http.method = "POST" };
        for (size_t i = 0; piece && i < JOINED_AT_ONCE; i++, piece = piece->next) {
            text_printf(&request.query, "%s/", i ? "," : "sources=");
            text_encode(&request.query, piece_path(commit, piece, path), "/");
        }
        if (!hdfs_do(call, &commit->cluster, &request) && !request.was_retried)
            return false;
    }
    TrFileInfo info;
    return hdfs_status(call, &commit->cluster, whole, &info) &&
           (info.size == part->size ||
            remote_fail(call, EIO, "HDFS holds another number of bytes than it was sent."));
}

static bool finish_parts(TrFileCall *call, HdfsCommit *commit)
{
    return uploads_finish(&commit->uploads, call) &&
           uploads_for_each(&commit->uploads, call, join_pieces);
}

static HdfsCommit *start(TrFileCall *call, TrCommit *public)
{
    HdfsCommit *commit = public->state = calloc(1, sizeof *commit);
    if (!commit)
        return NULL;
    double size = number_setting(call, "trotter.hdfs.piece.size", PIECE_SIZE);
    commit->uploads = (Uploads){ .send = send_piece,
                                 .owner = commit,
                                 .piece_size = size < 1 ? 1 : (uint64_t)size };
    return hdfs_open(call, public->path, &commit->cluster) && random_id(commit->id) ? commit : NULL;
}

static bool begin(TrFileCall *call, TrCommit *public)
{
    HdfsCommit *commit = start(call, public);
    if (!commit)
        return false;
    char above[PATH_MAX];
    TrFileInfo info;
    copy_text(above, sizeof above, commit->cluster.at.path);
    for (bool skips = !(public->flags & TR_COMMIT_PARTITIONS);
         skips || !hdfs_status(call, &commit->cluster, above, &info); skips = false) {
        if (!skips && (errno != ENOENT || !*above))
            return false;
        char *slash = strrchr(above, '/');
        *(slash ? slash : above) = '\0';
    }
    if (info.kind != TR_KIND_FOLDER)
        return fail_plainly(call, ENOTDIR);
    char name[sizeof HIDDEN_PREFIX + ID_SIZE];
    snprintf(name, sizeof name, HIDDEN_PREFIX "%s", commit->id);
    path_join(commit->item, path_join(commit->hidden, above, name, ""), "item", "");
    return hdfs_make(call, &commit->cluster, commit->hidden, 0700) &&
           ((public->flags & TR_COMMIT_ONE_FILE) ||
            hdfs_make(call, &commit->cluster, commit->item, 0777));
}

static bool append(TrFileCall *call, TrCommit *public, const char *part, const void *bytes,
                   size_t length)
{
    return uploads_append(&((HdfsCommit *)public->state)->uploads, call, part, bytes, length);
}

static bool finish(TrFileCall *call, TrCommit *public, const char *part)
{
    return uploads_end_part(&((HdfsCommit *)public->state)->uploads, call, part);
}

/* ---- On a cluster. A token is the attempt's id, then its parts' names, with "//" before each. */

static bool share(TrFileCall *call, TrCommit *public)
{
    (void)call;
    public->ticket = ((HdfsCommit *)public->state)->hidden;
    return true;
}

static bool join(TrFileCall *call, TrCommit *public)
{
    HdfsCommit *commit = start(call, public);
    if (!commit || !hdfs_status(call, &commit->cluster, public->ticket, &(TrFileInfo){ 0 }))
        return false;
    path_join(commit->hidden, public->ticket, commit->id, "");
    path_join(commit->item, commit->hidden, "", "");
    return true;
}

static bool seal(TrFileCall *call, TrCommit *public)
{
    HdfsCommit *commit = public->state;
    if (!finish_parts(call, commit))
        return false;
    text_printf(&commit->token, "%s", commit->id);
    for (const UploadPart *part = commit->uploads.parts; part; part = part->next)
        text_printf(&commit->token, "//%s", part->name);
    if (commit->token.failed)
        return fail_plainly(call, ENOMEM);
    public->token = text_of(&commit->token);
    commit->hidden[0] = '\0';
    return true;
}

/* A file that tasks have in common, such as .pig_schema, is the same in all. */
static bool accept_token(TrFileCall *call, TrCommit *public, const char *token)
{
    HdfsCommit *commit = public->state;
    char id[ID_SIZE];
    copy_text(id, sizeof id, token);
    for (const char *at = strstr(token, "//"); at;) {
        const char *start = at + 2;
        char name[PATH_MAX];
        char from[PATH_MAX];
        char to[PATH_MAX];
        at = strstr(start, "//");
        snprintf(name, sizeof name, "%.*s", (int)(at ? (size_t)(at - start) : strlen(start)),
                 start);
        path_join(to, commit->item, name, "");
        if (!uploads_find(&commit->uploads, name) &&
            !(uploads_add_part(&commit->uploads, name) &&
              (!strchr(name, '/') || hdfs_make_parent(call, &commit->cluster, to)) &&
              hdfs_move(call, &commit->cluster, path_join(from, commit->hidden, id, name), to,
                        false)))
            return false;
    }
    return true;
}

/* ---- Publishing ---- */

static bool prepare(TrFileCall *call, TrCommit *public)
{
    HdfsCommit *commit = public->state;
    const char *needed = public->flags & TR_COMMIT_ONE_FILE ? "" : SUCCESS_MARK;
    bool is_folder_copy = *needed && (public->flags & TR_COMMIT_COPY);
    return (is_folder_copy || uploads_find(&commit->uploads, needed) ||
            append(call, public, needed, "", 0)) &&
           finish_parts(call, commit) &&
           (!(public->flags & TR_COMMIT_PARTITIONS) ||
            uploads_list_folders(&commit->uploads, &commit->partitions));
}

/* If the group cannot be kept, the new group gets no more than everyone had. */
static bool take_permissions(TrFileCall *call, const HdfsCluster *cluster, const char *old,
                             const char *new)
{
    HdfsRequest status = { "GETFILESTATUS", old, .http.method = "GET" };
    HdfsRequest owner = { "SETOWNER", new, .http.method = "PUT" };
    HdfsRequest permission = { "SETPERMISSION", new, .http.method = "PUT" };
    const char *octal = "700";
    const char *group = "";
    bool taken = hdfs_send(call, cluster, &status);
    if (taken) {
        json_unpack(status.answer, "{s:{s:s,s:s}}", "FileStatus", "permission", &octal, "group",
                    &group);
        unsigned long mode = strtoul(octal, NULL, 8);
        text_add_query(&owner.query, "group", group);
        if (!hdfs_do(call, cluster, &owner))
            mode &= ~070UL | (mode & 07) << 3;
        text_printf(&permission.query, "permission=%lo", mode);
        taken = hdfs_do(call, cluster, &permission);
    }
    hdfs_request_free(&status);
    return taken;
}

/* Puts `name`, a partition or "" for the whole, in its place. An old folder must be moved away
 * first, so for a moment neither is there. If it cannot be put back, both are kept. */
static bool move_in(TrFileCall *call, HdfsCommit *commit, const char *name, unsigned flags)
{
    const HdfsCluster *cluster = &commit->cluster;
    char from[PATH_MAX];
    char to[PATH_MAX];
    char old[PATH_MAX];
    path_join(from, commit->item, name, "");
    path_join(to, cluster->at.path, name, "");
    path_join(old, commit->hidden, "old", name);
    bool replaces = (flags & TR_COMMIT_REPLACE) && take_permissions(call, cluster, to, from);
    if ((flags & TR_COMMIT_REPLACE) && !replaces && errno != ENOENT)
        return false;
    if (!replaces || (flags & TR_COMMIT_ONE_FILE))
        return hdfs_make_parent(call, cluster, to) && hdfs_move(call, cluster, from, to, replaces);
    if (!hdfs_make_parent(call, cluster, old))
        return false;
    if (hdfs_move(call, cluster, to, old, false) && hdfs_move(call, cluster, from, to, false))
        return true;
    Errand room;
    int cause = errno;
    if (!hdfs_move(steadfast_call(&room, call), cluster, old, to, false) && errno != ENOENT) {
        remote_fail(call, EIO, "The new output, and perhaps the old, are kept in /%.300s.",
                    commit->hidden);
        commit->hidden[0] = '\0';
    }
    errno = cause;
    return false;
}

/* New partitions are taken back if one of them cannot be added. */
static bool add_partitions(TrFileCall *call, HdfsCommit *commit, unsigned flags)
{
    const HdfsCluster *cluster = &commit->cluster;
    char path[PATH_MAX];
    bool replaces = flags & TR_COMMIT_REPLACE;
    for (UploadPart *each = commit->partitions.parts; each && !replaces; each = each->next) {
        if (hdfs_status(call, cluster, path_join(path, cluster->at.path, each->name, ""),
                        &(TrFileInfo){ 0 }))
            return fail_plainly(call, EEXIST);
        if (errno != ENOENT)
            return false;
    }
    bool going = true;
    for (UploadPart *each = commit->partitions.parts; each && going; each = each->next)
        going = each->is_shown = move_in(call, commit, each->name, flags);
    for (UploadPart *part = commit->uploads.parts; part && going; part = part->next) {
        if (!strchr(part->name, '/'))
            going = move_in(call, commit, part->name, TR_COMMIT_ONE_FILE | TR_COMMIT_REPLACE);
    }
    Errand room;
    int cause = errno;
    for (UploadPart *each = commit->partitions.parts; each && !going && !replaces;
         each = each->next) {
        if (each->is_shown)
            hdfs_delete(steadfast_call(&room, call), cluster,
                        path_join(path, cluster->at.path, each->name, ""), true);
    }
    errno = cause;
    return going;
}

/* Once begun, it is not interrupted. */
static bool publish(TrFileCall *call, TrCommit *public)
{
    HdfsCommit *commit = public->state;
    Errand room;
    TrFileCall *steadfast = steadfast_call(&room, call);
    bool published;
    if (public->flags & TR_COMMIT_PARTITIONS)
        published = (!starts_with(commit->hidden, commit->cluster.at.path) &&
                     move_in(steadfast, commit, "", 0)) ||
                    add_partitions(steadfast, commit, public->flags);
    else
        published = move_in(steadfast, commit, "", public->flags);
    return published || tr_file_fail(call, errno, room.reason);
}

static void end(TrFileCall *call, TrCommit *public)
{
    HdfsCommit *commit = public->state;
    if (!commit)
        return;
    uploads_free(&commit->uploads);
    uploads_free(&commit->partitions);
    Errand room;
    HttpLimits *limits = &commit->cluster.limits;
    limits->tries = limits->tries < TRIES_TO_CLEAN_UP ? limits->tries : TRIES_TO_CLEAN_UP;
    if (commit->hidden[0])
        hdfs_delete(steadfast_call(&room, call), &commit->cluster, commit->hidden, true);
    text_free(&commit->token);
    free(commit);
}

const TrCommitter hdfs_committer = {
    .begin = begin,
    .append = append,
    .prepare = prepare,
    .publish = publish,
    .end = end,
    .finish = finish,
    .share = share,
    .join = join,
    .seal = seal,
    .accept = accept_token,
};
