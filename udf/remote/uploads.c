#include "uploads.h"

#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LARGEST_PIECE (UINT64_C(4) << 30)

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const UploadPart *)a)->name, ((const UploadPart *)b)->name);
}

UploadPart *uploads_find(const Uploads *uploads, const char *name)
{
    UploadPart **found = tfind(&(UploadPart){ .name = name }, &uploads->by_name, compare_names);
    return found ? *found : NULL;
}

UploadPart *uploads_add_part(Uploads *uploads, const char *name)
{
    UploadPart *part = malloc(sizeof *part + strlen(name) + 1);
    if (!part)
        return NULL;
    *part = (UploadPart){ .name = memcpy(part + 1, name, strlen(name) + 1),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .next = uploads->parts };
    uploads->parts = part;
    return tsearch(part, &uploads->by_name, compare_names) ? part : NULL;
}

UploadPiece *uploads_add_piece(UploadPart *part)
{
    UploadPiece *piece = malloc(sizeof *piece);
    if (!piece)
        return NULL;
    *piece = (UploadPiece){ .part = part, .number = part->last ? part->last->number + 1 : 0 };
    *(part->last ? &part->last->next : &part->first) = piece;
    return part->last = piece;
}

bool uploads_list_folders(const Uploads *uploads, Uploads *folders)
{
    for (const UploadPart *part = uploads->parts; part; part = part->next) {
        const char *slash = strrchr(part->name, '/');
        char name[PATH_MAX];
        snprintf(name, sizeof name, "%.*s", slash ? (int)(slash - part->name) : 0, part->name);
        if (slash && !uploads_find(folders, name) && !uploads_add_part(folders, name))
            return false;
    }
    return true;
}

static bool send_piece(TrFileCall *call, void *shared, void *item)
{
    const Uploads *uploads = shared;
    UploadPiece *piece = item;
    HttpBody *body = &piece->body;
    if (!uploads->send(call, uploads->owner, piece))
        return false;
    for (size_t i = 0; i < body->extent_count; i++) /* If it fails, the disk is freed later. */
        fallocate(body->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  (off_t)body->extents[i].offset, (off_t)body->extents[i].length);
    free(body->extents);
    body->extents = NULL;
    return true;
}

static bool start_piece(Uploads *uploads, TrFileCall *call, UploadPart *part)
{
    if (!part || !part->filling)
        return true;
    part->filling = false;
    return errands_start(&uploads->errands, call, send_piece, uploads, part->last);
}

static bool add_extent(HttpBody *body, uint64_t offset, uint64_t length)
{
    size_t count = body->extent_count;
    body->length += length;
    if (count > 0 && body->extents[count - 1].offset + body->extents[count - 1].length == offset) {
        body->extents[count - 1].length += length;
        return true;
    }
    if ((count & (count - 1)) == 0) {
        BodyExtent *more = realloc(body->extents, (count ? 2 * count : 1) * sizeof *more);
        if (!more)
            return false;
        body->extents = more;
    }
    body->extents[body->extent_count++] = (BodyExtent){ offset, length };
    return true;
}

/* Returns how many of the bytes it has taken, or -1. */
static ssize_t hold(Uploads *uploads, TrFileCall *call, HttpBody *body, const char *bytes,
                    size_t length)
{
    if (!uploads->has_file && (uploads->fd = temporary_file(call)) < 0)
        return -1;
    uploads->has_file = true;
    body->fd = uploads->fd;
    ssize_t written = pwrite(uploads->fd, bytes, length, (off_t)uploads->file_size);
    if (written < 0) {
        remote_fail(call, errno, "Its bytes wait in %s until they are sent.", call->temp_folder);
        return -1;
    }
    uploads->file_size += (uint64_t)written;
    return add_extent(body, uploads->file_size - (uint64_t)written, (uint64_t)written) ? written
                                                                                       : -1;
}

bool uploads_append(Uploads *uploads, TrFileCall *call, const char *name, const char *bytes,
                    size_t length)
{
    UploadPart *part = uploads_find(uploads, name);
    part = part ? part : uploads_add_part(uploads, name);
    if (!part)
        return fail_plainly(call, ENOMEM);
    while (length > 0 || !part->first) {
        if (!part->filling && !uploads_add_piece(part))
            return false;
        part->filling = true;
        HttpBody *body = &part->last->body;
        size_t doublings = part->last->number / 1000;
        uint64_t size = uploads->piece_size << (doublings < 16 ? doublings : 16);
        uint64_t room = (size < LARGEST_PIECE ? size : LARGEST_PIECE) - body->length;
        ssize_t held = length ? hold(uploads, call, body, bytes, length < room ? length : room) : 0;
        if (held < 0 || ((uint64_t)held == room && !start_piece(uploads, call, part)))
            return false;
        part->size += (uint64_t)held;
        length -= (size_t)held;
        bytes = length ? bytes + held : NULL;
    }
    return true;
}

bool uploads_end_part(Uploads *uploads, TrFileCall *call, const char *name)
{
    return start_piece(uploads, call, uploads_find(uploads, name));
}

bool uploads_finish(Uploads *uploads, TrFileCall *call)
{
    for (UploadPart *part = uploads->parts; part && start_piece(uploads, call, part);)
        part = part->next;
    return errands_finish(&uploads->errands, call);
}

bool uploads_for_each(Uploads *uploads, TrFileCall *call, ErrandWork *work)
{
    errands_stop(&uploads->errands);
    for (UploadPart *part = uploads->parts;
         part && errands_start(&uploads->errands, call, work, uploads->owner, part);)
        part = part->next;
    return errands_finish(&uploads->errands, call);
}

static void leave_part(void *part)
{
    (void)part;
}

void uploads_free(Uploads *uploads)
{
    errands_stop(&uploads->errands);
    tdestroy(uploads->by_name, leave_part);
    for (UploadPart *part; (part = uploads->parts); free(part)) {
        uploads->parts = part->next;
        for (UploadPiece *piece; (piece = part->first); free(piece)) {
            part->first = piece->next;
            free(piece->body.extents);
            free(piece->receipt);
        }
        free(part->id);
    }
    if (uploads->has_file)
        close(uploads->fd);
}
