/* s3_backup.h - new parts take the keys of old ones, one at a time. So a folder that is to be
 * replaced is first copied, by the server, to TR_OLD_FOLDER within it.
 *
 * The copy is whole before TR_UNFINISHED_MARK is put, and is deleted only after the mark has been.
 * So in a folder that has the mark and no _SUCCESS, any copy is the last output that was finished.
 * A claim is a folder: the output, or one of its partitions. */
#pragma once

#include "s3_upload.h"

/* In a claim's notes. */
enum {
    CLAIM_WAS_UNFINISHED = 1, /* An earlier run left it so, and its copy is kept as it is. */
    CLAIM_HAS_BACKUP = 2,     /* Or part of one. */
};

bool s3_back_up(TrFileCall *call, const S3Writer *writer, UploadPart *claim);
/* Deletes what a claim holds, but for its mark, its copy and the `kept` parts. */
bool s3_clear(TrFileCall *call, const S3Writer *writer, const UploadPart *claim,
              const Uploads *kept);
/* For a claim that has the mark and no _SUCCESS. It leaves the mark and the copy. */
bool s3_restore(TrFileCall *call, const S3Writer *writer, UploadPart *claim);
bool s3_drop_backup(TrFileCall *call, const S3Writer *writer, const UploadPart *claim);
