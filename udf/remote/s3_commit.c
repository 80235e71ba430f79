/* s3_commit.c - S3 has no rename, but a multipart upload stays unseen until it is completed. So
 * every part is one, at its final key, and publishing completes them all:
 *
 *     1. To replace, copy each folder that is claimed: the output, or its partitions (s3_backup.h).
 *     2. Put TR_UNFINISHED_MARK in each.
 *     3. See that nothing else is there; or, to replace, delete the folder's _SUCCESS.
 *     4. Complete the uploads, and delete what they replace.
 *     5. Put _SUCCESS, delete the marks, and delete the copies.
 *
 * Unless it replaces, a mark is put only if there is none, which keeps a second writer out. LOAD
 * refuses a folder that has one and no _SUCCESS. */
#include "s3_backup.h"

#include <stdlib.h>
#include <string.h>

enum {
    PIECE_SIZE = 8 << 20,
    TRIES_TO_CLEAN_UP = 5,
};

typedef struct S3Commit {
    S3Writer writer;
    unsigned flags;
    Uploads uploads;
    Uploads claims; /* Folders. `is_shown` says that one may have our mark. */
    Uploads twins;  /* Uploads of a name that another task has sent too. */
    char *token;
    bool is_task;
    bool is_shared;
    bool is_succeeding; /* All parts are shown, and _SUCCESS may be. */
    bool is_published;
    bool is_half_replaced;
    bool is_cleaned_up;
} S3Commit;

static bool replaces(const S3Commit *commit)
{
    return commit->flags & TR_COMMIT_REPLACE;
}

/* ---- Uploading ---- */

static bool send_piece(TrFileCall *call, void *commit, UploadPiece *piece)
{
    return s3_send_piece(call, &((S3Commit *)commit)->writer, piece, NULL);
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
    return s3_open(call, public->path, &commit->writer.bucket) &&
           (public->ticket ? copy_text(commit->writer.id, ID_SIZE, public->ticket)
                           : random_id(commit->writer.id));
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
    return s3_list(call, &commit->writer.bucket, s3_key(&commit->writer, "", SUCCESS_MARK, key),
                   true, pass_over, NULL);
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

static bool back_up(TrFileCall *call, void *commit, void *claim)
{
    return s3_back_up(call, &((S3Commit *)commit)->writer, claim);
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
                : is_file || uploads_add_part(&commit->claims, "")) &&
           (!replaces(commit) || uploads_for_each(&commit->claims, call, back_up));
}

/* ---- On a cluster. A token is JSON: for each part, its name, its upload and its ETags. ---- */

static bool share(TrFileCall *call, TrCommit *public)
{
    (void)call;
    S3Commit *commit = public->state;
    public->ticket = commit->writer.id;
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

static bool refuse_other(void *mark, const char *key, const TrFileInfo *info)
{
    (void)info;
    errno = EEXIST;
    return strcmp(key, mark) == 0;
}

static bool is_free(TrFileCall *call, const S3Commit *commit, const UploadPart *claim, char *mark)
{
    char prefix[PATH_MAX];
    return replaces(commit) ||
           s3_list(call, &commit->writer.bucket, s3_prefix(&commit->writer, claim->name, prefix),
                   true, refuse_other, mark);
}

/* The first look keeps our mark out of a folder that is finished. */
static bool claim_folder(TrFileCall *call, void *owner, void *item)
{
    const S3Commit *commit = owner;
    UploadPart *claim = item;
    char mark[PATH_MAX];
    s3_key(&commit->writer, claim->name, TR_UNFINISHED_MARK, mark);
    if (!is_free(call, commit, claim, mark))
        return false;
    bool put = s3_put_empty(call, &commit->writer, mark, !replaces(commit));
    claim->is_shown = put || errno != EEXIST;
    return put && is_free(call, commit, claim, mark);
}

static bool unfinish_folder(TrFileCall *call, void *owner, void *item)
{
    const S3Commit *commit = owner;
    const UploadPart *claim = item;
    char key[PATH_MAX];
    return s3_delete(call, &commit->writer.bucket,
                     s3_key(&commit->writer, claim->name, SUCCESS_MARK, key));
}

/* A copy's own _SUCCESS files wait for the other parts. */
static bool complete(TrFileCall *call, void *owner, void *part)
{
    const S3Commit *commit = owner;
    bool exclusive = (commit->flags & TR_COMMIT_ONE_FILE) && !replaces(commit);
    return commit->is_succeeding != is_success_mark(part) ||
           s3_complete(call, &commit->writer, part, exclusive);
}

static bool delete_old(TrFileCall *call, void *owner, void *claim)
{
    const S3Commit *commit = owner;
    return s3_clear(call, &commit->writer, claim, &commit->uploads);
}

/* A folder that an earlier run left unfinished stays so, unless it has been mended. A backup that
 * cannot be deleted does no harm. */
static bool release_folder(TrFileCall *call, void *owner, void *item)
{
    const S3Commit *commit = owner;
    const UploadPart *claim = item;
    if (!commit->is_published && (claim->notes & CLAIM_WAS_UNFINISHED))
        return true;
    char key[PATH_MAX];
    if (claim->is_shown &&
        !s3_delete(call, &commit->writer.bucket,
                   s3_key(&commit->writer, claim->name, TR_UNFINISHED_MARK, key)))
        return false;
    s3_drop_backup(call, &commit->writer, claim);
    return true;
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
           s3_put_empty(call, &commit->writer, s3_key(&commit->writer, "", SUCCESS_MARK, key),
                        false);
}

/* ---- Ending ---- */

static bool owns_folder(const S3Commit *commit)
{
    return !(commit->flags & (TR_COMMIT_ONE_FILE | TR_COMMIT_PARTITIONS));
}

/* Another attempt at a task has uploads of the same keys, so a task never sweeps. */
static bool abort_part(TrFileCall *call, void *owner, void *item)
{
    const S3Commit *commit = owner;
    const UploadPart *part = item;
    char key[PATH_MAX];
    bool aborted = s3_abort(call, &commit->writer, part);
    if (aborted && !commit->is_task && (part->was_retried || commit->is_shared))
        s3_sweep(call, &commit->writer, s3_key(&commit->writer, "", part->name, key), false);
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
           s3_delete(call, &commit->writer.bucket, s3_key(&commit->writer, "", part->name, key));
}

static bool restore(TrFileCall *call, void *owner, void *claim)
{
    const S3Commit *commit = owner;
    return unfinish_folder(call, owner, claim) && s3_restore(call, &commit->writer, claim);
}

/* An upload that has not been aborted might yet be completed, over a part that was restored. */
static void undo(TrFileCall *call, S3Commit *commit, bool aborted)
{
    bool undone = commit->is_half_replaced
                      ? aborted && uploads_for_each(&commit->claims, call, restore)
                      : (!commit->is_succeeding || !owns_folder(commit) ||
                         uploads_for_each(&commit->claims, call, unfinish_folder)) &&
                            uploads_for_each(&commit->uploads, call, take_back);
    if (undone && uploads_for_each(&commit->claims, call, release_folder))
        commit->is_half_replaced = false;
}

/* Uploads that a killed run or a lost task has left go too, where the store can list them. */
static void clean_up(const TrFileCall *outer, S3Commit *commit)
{
    Errand room;
    TrFileCall *call = steadfast_call(&room, outer);
    commit->is_cleaned_up = true;
    HttpLimits *limits = &commit->writer.bucket.account.limits;
    limits->tries = limits->tries < TRIES_TO_CLEAN_UP ? limits->tries : TRIES_TO_CLEAN_UP;
    bool aborted = uploads_for_each(&commit->twins, call, abort_part) &&
                   uploads_for_each(&commit->uploads, call, abort_part);
    if (!commit->is_published)
        undo(call, commit, aborted);
    char prefix[PATH_MAX];
    if (aborted && owns_folder(commit) && (commit->is_published || commit->is_shared))
        s3_sweep(call, &commit->writer, s3_prefix(&commit->writer, "", prefix), true);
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
    int cause = errno;
    clean_up(call, commit);
    if (!commit->is_half_replaced)
        return tr_file_fail(call, cause, room.reason);
    return remote_fail(call, cause,
                       "%.300s A folder that is partly replaced is marked as unfinished. Look for "
                       "the old output in its " TR_OLD_FOLDER ".",
                       room.reason);
}

static void end(TrFileCall *call, TrCommit *public)
{
    S3Commit *commit = public->state;
    if (!commit)
        return;
    errands_stop(&commit->uploads.errands);
    if (!commit->token && !commit->is_cleaned_up)
        clean_up(call, commit);
    uploads_free(&commit->uploads);
    uploads_free(&commit->claims);
    uploads_free(&commit->twins);
    s3_close(&commit->writer.bucket);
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
