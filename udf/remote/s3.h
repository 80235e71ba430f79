/* s3.h - requests to a bucket, which s3.c makes a file system of and s3_commit.c a committer.
 * A folder is the prefix "NAME/" of some keys. Threads may share an S3Bucket. */
#pragma once

#include "aws.h"
#include "xml.h"

/* A location, with all that the properties say of how to reach it. */
typedef struct S3Bucket {
    RemoteLocation at; /* The bucket's name and a key. */
    AwsAccount account;
    char endpoint[512]; /* Empty for AWS's own. */
    bool path_style;
    bool has_keys; /* The properties settle who we are. */
    AwsKeys keys;
    RemoteText encryption; /* Headers for a new object. */
} S3Bucket;

bool s3_open(TrFileCall *call, const char *location, S3Bucket *bucket);
void s3_close(S3Bucket *bucket); /* Follows each s3_open, even one that failed. */
void s3_url(const S3Bucket *bucket, const char *region, const char *key, RemoteText *url);

/* The caller fills in the first four members as it needs, and the method. */
typedef struct S3Request {
    const char *key;  /* NULL for the bucket itself. */
    RemoteText query; /* In the order of its names. */
    HttpRequest http;
    bool needs_answer; /* A PUT that is answered in XML, as every POST and listing is. */
    HttpReply reply;
    XmlNode *answer;  /* The reply's body, if it is XML. */
    bool was_retried; /* So an earlier try may have taken effect. */
} S3Request;

bool s3_send(TrFileCall *call, const S3Bucket *bucket, S3Request *request);
void s3_request_free(S3Request *request); /* Keeps errno. */

/* Visits the keys that start with `prefix`, whole; with `shallow`, a subfolder stands for its keys,
 * and has a slash at its end. */
bool s3_list(TrFileCall *call, const S3Bucket *bucket, const char *prefix, bool shallow,
             TrEntryVisit *visit, void *self);
bool s3_decode(TrFileCall *call, const XmlNode *page, const char *listed, char key[PATH_MAX]);
bool s3_delete(TrFileCall *call, const S3Bucket *bucket, const char *key);
/* Deletes the keys that start with `prefix`, but for those that `keep`, if given, says. */
bool s3_delete_all(TrFileCall *call, const S3Bucket *bucket, const char *prefix,
                   bool (*keep)(void *self, const char *key), void *self);

bool s3_stat(TrFileCall *call, const char *path, bool follow, TrFileInfo *info);
bool s3_list_folder(TrFileCall *call, const char *path, TrEntryVisit *visit, void *self);
int64_t s3_read(TrFileCall *call, const TrOpenFile *file, void *bytes, size_t length,
                uint64_t offset);
bool s3_remove(TrFileCall *call, const char *path, bool recursive);
bool s3_make_folder(TrFileCall *call, const char *path);
bool s3_spell_root(TrFileCall *call, const char *path, char *root, size_t size);
extern const TrCommitter s3_committer;
