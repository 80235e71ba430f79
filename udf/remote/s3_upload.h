/* s3_upload.h - writes objects under one location, as multipart uploads. Such an object stays
 * unseen until its upload is completed. Each carries its writer's id, so that a request whose reply
 * was lost can be told from someone else's. Threads may share an S3Writer. */
#pragma once

#include "s3.h"
#include "uploads.h"

typedef struct S3Writer {
    S3Bucket bucket; /* Parts and folders are named from its path. */
    char id[ID_SIZE];
} S3Writer;

const char *s3_key(const S3Writer *writer, const char *folder, const char *name,
                   char key[PATH_MAX]);
const char *s3_prefix(const S3Writer *writer, const char *folder, char prefix[PATH_MAX]);
bool is_success_mark(const UploadPart *part);

/* With `exclusive`, these two fail with EEXIST if the key is taken. */
bool s3_put_empty(TrFileCall *call, const S3Writer *writer, const char *key, bool exclusive);
bool s3_complete(TrFileCall *call, const S3Writer *writer, UploadPart *part, bool exclusive);
/* Starts the part's upload if need be. `copied` is NULL, or headers that name bytes on the server,
 * which are taken in place of the piece's body. */
bool s3_send_piece(TrFileCall *call, const S3Writer *writer, UploadPiece *piece,
                   const char *copied);

bool s3_abort(TrFileCall *call, const S3Writer *writer,
              const UploadPart *part); /* Unless it is complete. */
/* Aborts the uploads whose ids we never got: those of the key `prefix`, or with `whole`, of every
 * key that starts with it. */
void s3_sweep(TrFileCall *call, const S3Writer *writer, const char *prefix, bool whole);
