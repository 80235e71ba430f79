/* s3_commit.c - S3 has no rename, but a multipart upload stays unseen until it is completed. So
 * every part is one, at its final key, and publishing completes them all:
 *
 *     1. Put TR_UNFINISHED_MARK in each folder that is claimed: the output, or its partitions.
 *     2. See that nothing else is there; or, to replace, delete the folder's _SUCCESS.
 *     3. Complete the uploads, and delete what they replace.
 *     4. Put _SUCCESS, and delete the marks.
 *
 * A mark is put only if there is none, which keeps a second writer out, and LOAD refuses a folder
 * that has one and no _SUCCESS. Objects carry the commit's id, so that a request whose reply was
 * lost can be told from someone else's. */
#include "s3.h"

#include "uploads.h"

#include <stdlib.h>
#include <string.h>

#define ID_HEADER "x-amz-meta-trotter-commit"

enum {
    PIECE_SIZE = 8 << 20,
    TRIES_TO_CLEAN_UP = 5,
};

typedef struct S3Commit {
    S3Bucket bucket;
    unsigned flags;
    char id[ID_SIZE];
    Uploads uploads;
    Uploads claims; /* Folders. `is_shown` says that one may have our mark. */
    Uploads twins;  /* Uploads of a name that another task has sent too. */
    char *token;
    bool is_task;
    bool is_shared;
    bool is_succeeding; /* All parts are shown, and _SUCCESS may be. */
    bool is_published;
    bool is_half_replaced;
} S3Commit;

static const char *key_of(const S3Commit *commit, const char *name, char key[PATH_MAX])
{
    return path_join(key, commit->bucket.at.path, name, "");
}

static void describe_object(const S3Commit *commit, S3Request *request)
{
    text_printf(&request->http.headers, ID_HEADER ":%s\n%s", commit->id,
                text_of(&commit->bucket.encryption));
}

/* After a request that may have taken effect though it failed. It keeps the failure otherwise. */
static bool is_ours(TrFileCall *call, const S3Commit *commit, const S3Request *failed)
{
    Errand room;
    int cause = errno;
    S3Request request = { .key = failed->key, .http.method = "HEAD" };
    bool ours = failed->was_retried &&
                s3_send(steadfast_call(&room, call), &commit->bucket, &request) &&
                strcmp(http_header(&request.reply, ID_HEADER), commit->id) == 0;
    s3_request_free(&request);
    errno = cause;
    return ours;
}

/* ---- Uploading ---- */

static bool keep_answer(TrFileCall *call, char **kept, const char *text)
{
    return *text ? (*kept = strdup(text)) != NULL
                 : remote_fail(call, EPROTO, "The server's reply lacks an UploadId or an ETag.");
}

static bool create_upload(TrFileCall *call, const S3Commit *commit, UploadPart *part)
{
    char key[PATH_MAX];
    S3Request request = { .key = key_of(commit, part->name, key), .http.method = "POST" };
    text_add_query(&request.query, "uploads", "");
    describe_object(commit, &request);
    bool made = s3_send(call, &commit->bucket, &request) &&
                keep_answer(call, &part->id, xml_text(request.answer, "UploadId"));
    part->was_retried |= request.was_retried || !made;
    s3_request_free(&request);
    return made;
}

static bool send_piece(TrFileCall *call, void *owner, UploadPiece *piece)
{
    const S3Commit *commit = owner;
    UploadPart *part = piece->part;
    pthread_mutex_lock(&part->lock);
    bool sent = part->id || create_upload(call, commit, part);
    pthread_mutex_unlock(&part->lock);
    if (!sent)
        return false;
    char key[PATH_MAX];
    S3Request request = { .key = key_of(commit, part->name, key),
                          .http = { .method = "PUT", .body = &piece->body } };
    text_printf(&request.query, "partNumber=%zu", piece->number + 1);
    text_add_query(&request.query, "uploadId", part->id);
    sent = s3_send(call, &commit->bucket, &request) &&
           keep_answer(call, &piece->receipt, http_header(&request.reply, "ETag"));
    s3_request_free(&request);
    return sent;
}

static bool start(TrFileCall *call, TrCommit *public)
{
    S3Commit *commit = public->state = calloc(1, sizeof *commit);
    if (!commit)
        return false;
    commit->flags = public->flags;
    commit->uploads = (Uploads){ .send = send_piece, .owner = commit, .piece_size = PIECE_SIZE };
    commit->claims.owner = commit->twins.owner = commit;
    commit->is_task = public->ticket != NULL;
    return s3_open(call, public->path, &commit->bucket) &&
           (public->ticket ? copy_text(commit->id, ID_SIZE, public->ticket)
                           : random_id(commit->id));
}

static bool pass_over(void *self, const char *key, const TrFileInfo *info)
{
    (void)self;
    (void)key;
    (void)info;
    return true;
}

/* The listing reports a missing bucket before any work is done. */
static bool begin(TrFileCall *call, TrCommit *public)
{
    if (!start(call, public))
        return false;
    const S3Commit *commit = public->state;
    char key[PATH_MAX];
    return s3_list(call, &commit->bucket, key_of(commit, SUCCESS_MARK, key), true, pass_over, NULL);
}

static bool append(TrFileCall *call, TrCommit *public, const char *part, const void *bytes,
                   size_t length)
{
    return uploads_append(&((S3Commit *)public->state)->uploads, call, part, bytes, length);
}

static bool finish(TrFileCall *call, TrCommit *public, const char *part)
{
    return uploads_end_part(&((S3Commit *)public->state)->uploads, call, part);
}

static bool prepare(TrFileCall *call, TrCommit *public)
{
    S3Commit *commit = public->state;
    commit->flags = public->flags;
    bool is_file = commit->flags & TR_COMMIT_ONE_FILE;
    if (is_file && !append(call, public, "", "", 0))
        return false;
    return uploads_finish(&commit->uploads, call) &&
           (commit->flags & TR_COMMIT_PARTITIONS
                ? uploads_list_folders(&commit->uploads, &commit->claims)
                : is_file || uploads_add_part(&commit->claims, ""));
}

/* ---- On a cluster. A token is JSON: for each part, its name, its upload and its ETags. ---- */

static bool share(TrFileCall *call, TrCommit *public)
{
    (void)call;
    S3Commit *commit = public->state;
    public->ticket = commit->id;
    return commit->is_shared = true;
}

static bool seal(TrFileCall *call, TrCommit *public)
{
    S3Commit *commit = public->state;
    if (!uploads_finish(&commit->uploads, call))
        return false;
    json_t *parts = json_array();
    bool built = parts != NULL;
    for (const UploadPart *part = commit->uploads.parts; built && part; part = part->next) {
        json_t *words = json_pack("[ss]", part->name, part->id);
        built = json_array_append_new(parts, words) == 0;
        for (const UploadPiece *piece = part->first; built && piece; piece = piece->next)
            built = json_array_append_new(words, json_string(piece->receipt)) == 0;
    }
    public->token = commit->token = built ? json_dumps(parts, JSON_COMPACT) : NULL;
    json_decref(parts);
    return commit->token || fail_plainly(call, ENOMEM);
}

static bool adopt(S3Commit *commit, const json_t *words)
{
    const char *name = json_string_value(json_array_get(words, 0));
    Uploads *list = uploads_find(&commit->uploads, name) ? &commit->twins : &commit->uploads;
    UploadPart *part = uploads_add_part(list, name);
    bool going = part && (part->id = strdup(json_string_value(json_array_get(words, 1))));
    for (size_t i = 2; going && i < json_array_size(words); i++) {
        UploadPiece *piece = uploads_add_piece(part);
        going = piece && (piece->receipt = strdup(json_string_value(json_array_get(words, i))));
    }
    return going;
}

static bool accept_token(TrFileCall *call, TrCommit *public, const char *token)
{
    json_t *parts = json_loads(token, 0, NULL);
    bool going = parts != NULL;
    for (size_t i = 0; going && i < json_array_size(parts); i++)
        going = adopt(public->state, json_array_get(parts, i));
    json_decref(parts);
    return going || fail_plainly(call, ENOMEM);
}

/* ---- Publishing. Most of these are errands, for a part or for a claim. ---- */

static bool replaces(const S3Commit *commit)
{
    return commit->flags & TR_COMMIT_REPLACE;
}

static const char *key_in(const S3Commit *commit, const UploadPart *claim, const char *name,
                          char key[PATH_MAX])
{
    return path_join(key, commit->bucket.at.path, claim->name, name);
}

static const char *prefix_of(const S3Commit *commit, const UploadPart *claim, char key[PATH_MAX])
{
    key_in(commit, claim, "x", key);
    key[strlen(key) - 1] = '\0';
    return key;
}

static bool put_empty(TrFileCall *call, const S3Commit *commit, const char *key, bool exclusive)
{
    S3Request request = { .key = key, .http.method = "PUT" };
    describe_object(commit, &request);
    text_printf(&request.http.headers, "%s", exclusive ? "if-none-match:*\n" : "");
    bool put = s3_send(call, &commit->bucket, &request) || is_ours(call, commit, &request);
    s3_request_free(&request);
    return put;
}

static bool refuse_other(void *mark, const char *key, const TrFileInfo *info)
{
    (void)info;
    errno = EEXIST;
    return strcmp(key, mark) == 0;
}

static bool is_free(TrFileCall *call, const S3Commit *commit, const UploadPart *claim, char *mark)
{
    char prefix[PATH_MAX];
    return replaces(commit) || s3_list(call, &commit->bucket, prefix_of(commit, claim, prefix),
                                       true, refuse_other, mark);
}

/* The first look keeps our mark out of a folder that is finished. */
static bool claim_folder(TrFileCall *call, void *owner, void *item)
{
    const S3Commit *commit = owner;
    UploadPart *claim = item;
    char mark[PATH_MAX];
    key_in(commit, claim, TR_UNFINISHED_MARK, mark);
    if (!is_free(call, commit, claim, mark))
        return false;
    bool put = put_empty(call, commit, mark, !replaces(commit));
    claim->is_shown = put || errno != EEXIST;
    return put && is_free(call, commit, claim, mark);
}

static bool unfinish_folder(TrFileCall *call, void *owner, void *claim)
{
    const S3Commit *commit = owner;
    char key[PATH_MAX];
    return s3_delete(call, &commit->bucket, key_in(commit, claim, SUCCESS_MARK, key));
}

/* A copy's own _SUCCESS files wait for the other parts. */
static bool complete(TrFileCall *call, void *owner, void *item)
{
    const S3Commit *commit = owner;
    UploadPart *part = item;
    const char *slash = strrchr(part->name, '/');
    if (commit->is_succeeding != (strcmp(slash ? slash + 1 : part->name, SUCCESS_MARK) == 0))
        return true;
    RemoteText list = { 0 };
    text_printf(&list,
                "<CompleteMultipartUpload xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">");
    for (const UploadPiece *piece = part->first; piece; piece = piece->next)
        text_printf(&list, "<Part><ETag>%s</ETag><PartNumber>%zu</PartNumber></Part>",
                    piece->receipt, piece->number + 1);
    text_printf(&list, "</CompleteMultipartUpload>");
    char key[PATH_MAX];
    HttpBody body = { .bytes = text_of(&list), .length = list.length };
    S3Request request = { .key = key_of(commit, part->name, key),
                          .query.failed = list.failed,
                          .http = { .method = "POST", .body = &body } };
    text_add_query(&request.query, "uploadId", part->id);
    bool exclusive = (commit->flags & TR_COMMIT_ONE_FILE) && !replaces(commit);
    text_printf(&request.http.headers, "content-type:application/xml\n%s",
                exclusive ? "if-none-match:*\n" : "");
    part->is_shown = true;
    bool done = s3_send(call, &commit->bucket, &request) || is_ours(call, commit, &request);
    if (done) {
        free(part->id);
        part->id = NULL;
    }
    s3_request_free(&request);
    text_free(&list);
    return done;
}

static bool is_new(void *owner, const char *key)
{
    const S3Commit *commit = owner;
    const char *root = commit->bucket.at.path;
    const char *slash = strrchr(key, '/');
    return strcmp(slash ? slash + 1 : key, TR_UNFINISHED_MARK) == 0 ||
           uploads_find(&commit->uploads, key + strlen(root) + (*root != '\0'));
}

static bool delete_old(TrFileCall *call, void *owner, void *claim)
{
    const S3Commit *commit = owner;
    char prefix[PATH_MAX];
    return s3_delete_all(call, &commit->bucket, prefix_of(commit, claim, prefix), is_new, owner);
}

static bool release_folder(TrFileCall *call, void *owner, void *item)
{
    const S3Commit *commit = owner;
    const UploadPart *claim = item;
    char key[PATH_MAX];
    return !claim->is_shown ||
           s3_delete(call, &commit->bucket, key_in(commit, claim, TR_UNFINISHED_MARK, key));
}

static bool show_parts(TrFileCall *call, S3Commit *commit)
{
    char key[PATH_MAX];
    if (!uploads_for_each(&commit->claims, call, claim_folder))
        return false;
    commit->is_half_replaced = replaces(commit) && commit->claims.parts;
    if ((replaces(commit) && !uploads_for_each(&commit->claims, call, unfinish_folder)) ||
        !uploads_for_each(&commit->uploads, call, complete) ||
        (replaces(commit) && !uploads_for_each(&commit->claims, call, delete_old)))
        return false;
    commit->is_succeeding = true;
    if (commit->flags & TR_COMMIT_COPY)
        return uploads_for_each(&commit->uploads, call, complete);
    return (commit->flags & TR_COMMIT_ONE_FILE) ||
           put_empty(call, commit, key_of(commit, SUCCESS_MARK, key), false);
}

/* Once begun, it is not interrupted. A mark that stays beside _SUCCESS does no harm. */
static bool publish(TrFileCall *call, TrCommit *public)
{
    S3Commit *commit = public->state;
    Errand room;
    TrFileCall *steadfast = steadfast_call(&room, call);
    commit->is_published = show_parts(steadfast, commit);
    if (commit->is_published)
        return uploads_for_each(&commit->claims, steadfast, release_folder) ||
               !(commit->flags & (TR_COMMIT_PARTITIONS | TR_COMMIT_COPY)) ||
               tr_file_fail(call, errno, room.reason);
    if (!commit->is_half_replaced)
        return tr_file_fail(call, errno, room.reason);
    return remote_fail(call, errno,
                       "%.300s The old output is partly replaced, and is marked as unfinished. "
                       "The rest of the new one is kept as incomplete multipart uploads.",
                       room.reason);
}

/* ---- Ending ---- */

static bool abort_upload(TrFileCall *call, const S3Commit *commit, const char *key, const char *id)
{
    S3Request request = { .key = key, .http.method = "DELETE" };
    text_add_query(&request.query, "uploadId", id);
    bool aborted = s3_send(call, &commit->bucket, &request) || request.reply.status == 404;
    s3_request_free(&request);
    return aborted;
}

/* Aborts the uploads whose ids we never got: those of the key `prefix`, or with `whole`, of every
 * key that starts with it. */
static void sweep(TrFileCall *call, const S3Commit *commit, const char *prefix, bool whole)
{
    for (bool again = true; again;) {
        S3Request request = { .http.method = "GET" };
        text_add_query(&request.query, "encoding-type", "url");
        text_add_query(&request.query, "prefix", prefix);
        text_add_query(&request.query, "uploads", "");
        bool going = s3_send(call, &commit->bucket, &request);
        XmlNode *upload = xml_child(request.answer, "Upload");
        again = whole && upload && strcmp(xml_text(request.answer, "IsTruncated"), "true") == 0;
        for (char key[PATH_MAX]; going && upload; upload = xml_next(upload)) {
            going = s3_decode(call, request.answer, xml_text(upload, "Key"), key) &&
                    (whole ? starts_with(key, prefix) : strcmp(key, prefix) == 0) &&
                    abort_upload(call, commit, key, xml_text(upload, "UploadId"));
        }
        again = again && going;
        s3_request_free(&request);
    }
}

/* Another attempt at a task has uploads of the same keys, so a task never sweeps. */
static bool abort_part(TrFileCall *call, void *owner, void *item)
{
    const S3Commit *commit = owner;
    const UploadPart *part = item;
    char key[PATH_MAX];
    bool aborted =
        !part->id || abort_upload(call, commit, key_of(commit, part->name, key), part->id);
    if (aborted && !commit->is_task && (part->was_retried || commit->is_shared))
        sweep(call, commit, key_of(commit, part->name, key), false);
    return aborted;
}

/* Only in a folder that we have claimed is a key sure to be ours. */
static bool take_back(TrFileCall *call, void *owner, void *item)
{
    const S3Commit *commit = owner;
    const UploadPart *part = item;
    char key[PATH_MAX];
    bool claimed = commit->flags & TR_COMMIT_PARTITIONS ? strchr(part->name, '/') != NULL
                                                        : commit->claims.parts != NULL;
    return !part->is_shown || !claimed ||
           s3_delete(call, &commit->bucket, key_of(commit, part->name, key));
}

/* Uploads that a killed run or a lost task has left go too, where the store can list them. */
static void clean_up(TrFileCall *call, S3Commit *commit)
{
    HttpLimits *limits = &commit->bucket.account.limits;
    limits->tries = limits->tries < TRIES_TO_CLEAN_UP ? limits->tries : TRIES_TO_CLEAN_UP;
    bool reached = uploads_for_each(&commit->twins, call, abort_part) &&
                   uploads_for_each(&commit->uploads, call, abort_part);
    bool owns_folder = !(commit->flags & (TR_COMMIT_ONE_FILE | TR_COMMIT_PARTITIONS));
    if (!commit->is_published &&
        (!commit->is_succeeding || !owns_folder ||
         uploads_for_each(&commit->claims, call, unfinish_folder)) &&
        uploads_for_each(&commit->uploads, call, take_back))
        uploads_for_each(&commit->claims, call, release_folder);
    char prefix[PATH_MAX];
    if (reached && owns_folder && (commit->is_published || commit->is_shared))
        sweep(call, commit, prefix_of(commit, &(UploadPart){ .name = "" }, prefix), true);
}

static void end(TrFileCall *call, TrCommit *public)
{
    S3Commit *commit = public->state;
    if (!commit)
        return;
    Errand room;
    errands_stop(&commit->uploads.errands);
    if (!commit->token && (commit->is_published || !commit->is_half_replaced))
        clean_up(steadfast_call(&room, call), commit);
    uploads_free(&commit->uploads);
    uploads_free(&commit->claims);
    uploads_free(&commit->twins);
    s3_close(&commit->bucket);
    free(commit->token);
    free(commit);
}

const TrCommitter s3_committer = {
    .begin = begin,
    .append = append,
    .prepare = prepare,
    .publish = publish,
    .end = end,
    .finish = finish,
    .share = share,
    .join = start,
    .seal = seal,
    .accept = accept_token,
};
