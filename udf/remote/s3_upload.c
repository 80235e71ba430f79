#include "s3_upload.h"

#include <stdlib.h>
#include <string.h>

#define ID_HEADER "x-amz-meta-trotter-commit"

const char *s3_key(const S3Writer *writer, const char *folder, const char *name, char key[PATH_MAX])
{
    return path_join(key, writer->bucket.at.path, folder, name);
}

const char *s3_prefix(const S3Writer *writer, const char *folder, char prefix[PATH_MAX])
{
    s3_key(writer, folder, "x", prefix);
    prefix[strlen(prefix) - 1] = '\0';
    return prefix;
}

bool is_success_mark(const UploadPart *part)
{
    const char *slash = strrchr(part->name, '/');
    return strcmp(slash ? slash + 1 : part->name, SUCCESS_MARK) == 0;
}

static void describe_object(const S3Writer *writer, S3Request *request)
{
    text_printf(&request->http.headers, ID_HEADER ":%s\n%s", writer->id,
                text_of(&writer->bucket.encryption));
}

/* After a request that may have taken effect though it failed. It keeps the failure otherwise. */
static bool is_ours(TrFileCall *call, const S3Writer *writer, const S3Request *failed)
{
    Errand room;
    int cause = errno;
    S3Request request = { .key = failed->key, .http.method = "HEAD" };
    bool ours = failed->was_retried &&
                s3_send(steadfast_call(&room, call), &writer->bucket, &request) &&
                strcmp(http_header(&request.reply, ID_HEADER), writer->id) == 0;
    s3_request_free(&request);
    errno = cause;
    return ours;
}

bool s3_put_empty(TrFileCall *call, const S3Writer *writer, const char *key, bool exclusive)
{
    S3Request request = { .key = key, .http.method = "PUT" };
    describe_object(writer, &request);
    text_printf(&request.http.headers, "%s", exclusive ? "if-none-match:*\n" : "");
    bool put = s3_send(call, &writer->bucket, &request) || is_ours(call, writer, &request);
    s3_request_free(&request);
    return put;
}

static bool keep_answer(TrFileCall *call, char **kept, const char *text)
{
    return *text ? (*kept = strdup(text)) != NULL
                 : remote_fail(call, EPROTO, "The server's reply lacks an UploadId or an ETag.");
}

static bool create_upload(TrFileCall *call, const S3Writer *writer, UploadPart *part)
{
    char key[PATH_MAX];
    S3Request request = { .key = s3_key(writer, "", part->name, key), .http.method = "POST" };
    text_add_query(&request.query, "uploads", "");
    describe_object(writer, &request);
    bool made = s3_send(call, &writer->bucket, &request) &&
                keep_answer(call, &part->id, xml_text(request.answer, "UploadId"));
    part->was_retried |= request.was_retried || !made;
    s3_request_free(&request);
    return made;
}

bool s3_send_piece(TrFileCall *call, const S3Writer *writer, UploadPiece *piece, const char *copied)
{
    UploadPart *part = piece->part;
    pthread_mutex_lock(&part->lock);
    bool sent = part->id || create_upload(call, writer, part);
    pthread_mutex_unlock(&part->lock);
    if (!sent)
        return false;
    char key[PATH_MAX];
    S3Request request = { .key = s3_key(writer, "", part->name, key),
                          .http = { .method = "PUT", .body = copied ? NULL : &piece->body },
                          .needs_answer = copied != NULL };
    text_printf(&request.query, "partNumber=%zu", piece->number + 1);
    text_add_query(&request.query, "uploadId", part->id);
    text_printf(&request.http.headers, "%s", copied ? copied : "");
    sent = s3_send(call, &writer->bucket, &request) &&
           keep_answer(call, &piece->receipt,
                       copied ? xml_text(request.answer, "ETag")
                              : http_header(&request.reply, "ETag"));
    s3_request_free(&request);
    return sent;
}

bool s3_complete(TrFileCall *call, const S3Writer *writer, UploadPart *part, bool exclusive)
{
    RemoteText list = { 0 };
    text_printf(&list,
                "<CompleteMultipartUpload xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">");
    for (const UploadPiece *piece = part->first; piece; piece = piece->next)
        text_printf(&list, "<Part><ETag>%s</ETag><PartNumber>%zu</PartNumber></Part>",
                    piece->receipt, piece->number + 1);
    text_printf(&list, "</CompleteMultipartUpload>");
    char key[PATH_MAX];
    HttpBody body = { .bytes = text_of(&list), .length = list.length };
    S3Request request = { .key = s3_key(writer, "", part->name, key),
                          .query.failed = list.failed,
                          .http = { .method = "POST", .body = &body } };
    text_add_query(&request.query, "uploadId", part->id);
    text_printf(&request.http.headers, "content-type:application/xml\n%s",
                exclusive ? "if-none-match:*\n" : "");
    part->is_shown = true;
    bool done = s3_send(call, &writer->bucket, &request) || is_ours(call, writer, &request);
    if (done) {
        free(part->id);
        part->id = NULL;
    }
    s3_request_free(&request);
    text_free(&list);
    return done;
}

static bool abort_upload(TrFileCall *call, const S3Writer *writer, const char *key, const char *id)
{
    S3Request request = { .key = key, .http.method = "DELETE" };
    text_add_query(&request.query, "uploadId", id);
    bool aborted = s3_send(call, &writer->bucket, &request) || request.reply.status == 404;
    s3_request_free(&request);
    return aborted;
}

bool s3_abort(TrFileCall *call, const S3Writer *writer, const UploadPart *part)
{
    char key[PATH_MAX];
    return !part->id || abort_upload(call, writer, s3_key(writer, "", part->name, key), part->id);
}

void s3_sweep(TrFileCall *call, const S3Writer *writer, const char *prefix, bool whole)
{
    for (bool again = true; again;) {
        S3Request request = { .http.method = "GET" };
        text_add_query(&request.query, "encoding-type", "url");
        text_add_query(&request.query, "prefix", prefix);
        text_add_query(&request.query, "uploads", "");
        bool going = s3_send(call, &writer->bucket, &request);
        XmlNode *upload = xml_child(request.answer, "Upload");
        again = whole && upload && strcmp(xml_text(request.answer, "IsTruncated"), "true") == 0;
        for (char key[PATH_MAX]; going && upload; upload = xml_next(upload)) {
            going = s3_decode(call, request.answer, xml_text(upload, "Key"), key) &&
                    (whole ? starts_with(key, prefix) : strcmp(key, prefix) == 0) &&
                    abort_upload(call, writer, key, xml_text(upload, "UploadId"));
        }
        again = again && going;
        s3_request_free(&request);
    }
}
