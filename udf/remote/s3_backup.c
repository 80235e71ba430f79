#include "s3_backup.h"

#include <inttypes.h>
#include <string.h>

enum {
    COPIED_AT_ONCE = 128 << 20, /* A server may be silent while it copies. */
    MOST_PIECES = 10000,
};

static const char *backup_of(const UploadPart *claim, char name[PATH_MAX])
{
    return path_join(name, claim->name, TR_OLD_FOLDER, "");
}

/* `rest` is a key without its claim's prefix. */
static bool is_bookkeeping(const char *rest)
{
    return strcmp(rest, TR_UNFINISHED_MARK) == 0 || starts_with(rest, TR_OLD_FOLDER "/");
}

/* ---- Copying a folder. Uploads serve for every size, where CopyObject stops at 5 GB. ---- */

typedef struct S3Copy {
    const S3Writer *writer;
    char from[PATH_MAX]; /* A prefix. */
    const char *to;      /* A folder. */
    Uploads objects;     /* Their pieces have a length, and no bytes. */
    bool is_succeeding;
} S3Copy;

static bool copy_piece(TrFileCall *call, void *shared, void *item)
{
    const S3Copy *copy = shared;
    UploadPiece *piece = item;
    const UploadPart *part = piece->part;
    RemoteText headers = { 0 };
    text_printf(&headers, "x-amz-copy-source:/%s/", copy->writer->bucket.at.host);
    text_encode(&headers, copy->from, "/");
    text_encode(&headers, part->name + strlen(copy->to) + (*copy->to != '\0'), "/");
    text_printf(&headers, "\n");
    uint64_t offset = piece->number * part->first->body.length;
    if (part->first->next) /* S3 refuses a range of a small object. */
        text_printf(&headers, "x-amz-copy-source-range:bytes=%" PRIu64 "-%" PRIu64 "\n", offset,
                    offset + piece->body.length - 1);
    bool copied = headers.failed ? fail_plainly(call, ENOMEM)
                                 : s3_send_piece(call, copy->writer, piece,
                                                 part->size ? text_of(&headers) : NULL);
    text_free(&headers);
    return copied;
}

/* A key that ends with a slash only marks a folder. */
static bool plan_object(void *self, const char *key, const TrFileInfo *info)
{
    S3Copy *copy = self;
    const char *rest = key + strlen(copy->from);
    if (!*rest || rest[strlen(rest) - 1] == '/' || is_bookkeeping(rest))
        return true;
    char name[PATH_MAX];
    UploadPart *part = uploads_add_part(&copy->objects, path_join(name, copy->to, rest, ""));
    uint64_t most = COPIED_AT_ONCE * (info->size / COPIED_AT_ONCE / MOST_PIECES + 1);
    while (part && (!part->first || part->size < info->size)) {
        UploadPiece *piece = uploads_add_piece(part);
        if (!piece)
            return false;
        piece->body.length = length_within(info, most, part->size);
        part->size += piece->body.length;
    }
    return part != NULL;
}

static bool copy_pieces(TrFileCall *call, S3Copy *copy)
{
    Errands *errands = &copy->objects.errands;
    for (UploadPart *part = copy->objects.parts; part; part = part->next) {
        for (UploadPiece *piece = part->first;
             piece && errands_start(errands, call, copy_piece, copy, piece);)
            piece = piece->next;
    }
    return errands_finish(errands, call);
}

static bool complete_copy(TrFileCall *call, void *shared, void *part)
{
    const S3Copy *copy = shared;
    return copy->is_succeeding != is_success_mark(part) ||
           s3_complete(call, copy->writer, part, false);
}

static bool abort_copy(TrFileCall *call, void *copy, void *part)
{
    return s3_abort(call, ((S3Copy *)copy)->writer, part);
}

/* _SUCCESS comes last. */
static bool copy_folder(TrFileCall *call, const S3Writer *writer, const char *from, const char *to)
{
    S3Copy copy = { .writer = writer, .to = to, .objects.owner = &copy };
    bool copied = s3_list(call, &writer->bucket, s3_prefix(writer, from, copy.from), false,
                          plan_object, &copy) &&
                  copy_pieces(call, &copy) && uploads_for_each(&copy.objects, call, complete_copy);
    copy.is_succeeding = true;
    copied = copied && uploads_for_each(&copy.objects, call, complete_copy);
    Errand room;
    int cause = errno;
    if (!copied)
        uploads_for_each(&copy.objects, steadfast_call(&room, call), abort_copy);
    uploads_free(&copy.objects);
    errno = cause;
    return copied;
}

/* ---- Claims ---- */

typedef struct ClaimSurvey {
    char prefix[PATH_MAX];
    bool has_anything;
    bool has_mark;
    bool has_success;
    bool has_backup;
} ClaimSurvey;

static bool survey_entry(void *self, const char *key, const TrFileInfo *info)
{
    (void)info;
    ClaimSurvey *survey = self;
    const char *rest = key + strlen(survey->prefix);
    survey->has_anything = true;
    survey->has_mark |= strcmp(rest, TR_UNFINISHED_MARK) == 0;
    survey->has_success |= strcmp(rest, SUCCESS_MARK) == 0;
    survey->has_backup |= strcmp(rest, TR_OLD_FOLDER "/") == 0;
    return true;
}

static bool survey_claim(TrFileCall *call, const S3Writer *writer, const UploadPart *claim,
                         ClaimSurvey *found)
{
    *found = (ClaimSurvey){ 0 };
    return s3_list(call, &writer->bucket, s3_prefix(writer, claim->name, found->prefix), true,
                   survey_entry, found);
}

bool s3_back_up(TrFileCall *call, const S3Writer *writer, UploadPart *claim)
{
    ClaimSurvey found;
    if (!survey_claim(call, writer, claim, &found))
        return false;
    claim->notes = found.has_backup ? CLAIM_HAS_BACKUP : 0;
    if (found.has_mark && !found.has_success) {
        claim->notes |= CLAIM_WAS_UNFINISHED;
        return true;
    }
    if (!found.has_anything || !s3_drop_backup(call, writer, claim))
        return !found.has_anything;
    char backup[PATH_MAX];
    claim->notes = CLAIM_HAS_BACKUP;
    return copy_folder(call, writer, claim->name, backup_of(claim, backup));
}

typedef struct S3Clearing {
    char prefix[PATH_MAX];
    const char *root;
    const Uploads *kept;
} S3Clearing;

static bool is_kept(void *self, const char *key)
{
    const S3Clearing *clearing = self;
    return is_bookkeeping(key + strlen(clearing->prefix)) ||
           uploads_find(clearing->kept, key + strlen(clearing->root) + (*clearing->root != '\0'));
}

bool s3_clear(TrFileCall *call, const S3Writer *writer, const UploadPart *claim,
              const Uploads *kept)
{
    S3Clearing clearing = { .root = writer->bucket.at.path, .kept = kept };
    return s3_delete_all(call, &writer->bucket, s3_prefix(writer, claim->name, clearing.prefix),
                         is_kept, &clearing);
}

/* If the copy has gone, another job has replaced the folder meanwhile, and its parts must stay. */
bool s3_restore(TrFileCall *call, const S3Writer *writer, UploadPart *claim)
{
    ClaimSurvey found;
    if (!survey_claim(call, writer, claim, &found))
        return false;
    if ((claim->notes & CLAIM_HAS_BACKUP) && !found.has_backup)
        return fail_plainly(call, ESTALE);
    char backup[PATH_MAX];
    if (!s3_clear(call, writer, claim, &(Uploads){ 0 }) ||
        !copy_folder(call, writer, backup_of(claim, backup), claim->name))
        return false;
    claim->notes &= ~(unsigned)CLAIM_WAS_UNFINISHED;
    return true;
}

bool s3_drop_backup(TrFileCall *call, const S3Writer *writer, const UploadPart *claim)
{
    char backup[PATH_MAX];
    char prefix[PATH_MAX];
    return !(claim->notes & CLAIM_HAS_BACKUP) ||
           s3_delete_all(call, &writer->bucket, s3_prefix(writer, backup_of(claim, backup), prefix),
                         NULL, NULL);
}
