#include "s3.h"

#include "digest.h"
#include "errands.h"
#include "hadoop_site.h"

#include <string.h>

#define LOWER_NAME "abcdefghijklmnopqrstuvwxyz0123456789-"

/* ---- Settings ---- */

static const char *s3a_setting(TrFileCall *call, const S3Bucket *bucket, const char *name)
{
    const char *value = hadoop_setting(call, "fs.s3a.bucket.%s.%s", bucket->at.host, name);
    return value ? value : hadoop_setting(call, "fs.s3a.%s", name);
}

static bool choose_keys(TrFileCall *call, S3Bucket *bucket)
{
    const char *providers = s3a_setting(call, bucket, "aws.credentials.provider");
    const char *id = s3a_setting(call, bucket, "access.key");
    const char *secret = s3a_setting(call, bucket, "secret.key");
    for (const char *const *old = (const char *const[]){ "s3n", "s3", NULL }; !id && *old; old++) {
        id = hadoop_setting(call, "fs.%s.awsAccessKeyId", *old);
        secret = id ? hadoop_setting(call, "fs.%s.awsSecretAccessKey", *old) : secret;
    }
    bool anonymous = providers && strstr(providers, "Anonymous") && !strchr(providers, ',');
    bucket->has_keys = anonymous || id || secret;
    return anonymous || !bucket->has_keys ||
           aws_set_keys(call, &bucket->keys, id, secret,
                        s3a_setting(call, bucket, "session.token"));
}

static bool is_region(const char *text)
{
    return *text && !text[strspn(text, LOWER_NAME "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")] &&
           strlen(text) < sizeof((AwsAccount){ 0 }.region);
}

static bool choose_endpoint(TrFileCall *call, S3Bucket *bucket)
{
    const json_t *profile = bucket->account.profile;
    const char *region = s3a_setting(call, bucket, "endpoint.region");
    region = region ? region : variable("AWS_REGION");
    region = region ? region : variable("AWS_DEFAULT_REGION");
    region = region ? region : aws_member(profile, "region");
    region = region ? region : "us-east-1";
    if (!is_region(region))
        return remote_fail(call, EINVAL, "\"%s\" is not the name of a region.", region);
    copy_text(bucket->account.region, sizeof bucket->account.region, region);

    const char *url = s3a_setting(call, bucket, "endpoint");
    const char *secure = url ? s3a_setting(call, bucket, "connection.ssl.enabled") : NULL;
    /* Hadoop's default stands for whichever region has the bucket. */
    url = url && strcmp(url, "s3.amazonaws.com") != 0 ? url : aws_chosen_endpoint(profile, "S3");
    if (url) {
        const char *scheme = secure && strcasecmp(secure, "false") == 0 ? "http://" : "https://";
        snprintf(bucket->endpoint, sizeof bucket->endpoint, "%s%.*s",
                 strstr(url, "://") ? "" : scheme, (int)strlen(url) - (url[strlen(url) - 1] == '/'),
                 url);
    }
    /* A name with a dot would not match the certificate of *.s3. */
    const char *style = s3a_setting(call, bucket, "path.style.access");
    bucket->path_style = (style ? strcasecmp(style, "true") == 0 : url != NULL) ||
                         bucket->at.host[strspn(bucket->at.host, LOWER_NAME)];
    return true;
}

static bool choose_encryption(TrFileCall *call, S3Bucket *bucket)
{
    const char *method = s3a_setting(call, bucket, "encryption.algorithm");
    const char *key = s3a_setting(call, bucket, "encryption.key");
    method = method ? method : s3a_setting(call, bucket, "server-side-encryption-algorithm");
    key = key ? key : s3a_setting(call, bucket, "server-side-encryption.key");
    if (!method)
        return true;
    bool kms = strcmp(method, "SSE-KMS") == 0;
    if (!kms && strcmp(method, "AES256") != 0)
        return remote_fail(call, ENOTSUP,
                           "Of S3's encryptions, only AES256 and SSE-KMS are known.");
    text_printf(&bucket->encryption, "x-amz-server-side-encryption:%s\n", kms ? "aws:kms" : method);
    if (kms && key)
        text_printf(&bucket->encryption, "x-amz-server-side-encryption-aws-kms-key-id:%.*s\n",
                    (int)strcspn(key, "\r\n"), key);
    return !bucket->encryption.failed || fail_plainly(call, ENOMEM);
}

bool s3_open(TrFileCall *call, const char *location, S3Bucket *bucket)
{
    *bucket = (S3Bucket){ .account.limits = http_limits(call) };
    if (!location_parse(call, location, &bucket->at))
        return false;
    const char *name = bucket->at.host;
    if (!name[strspn(name, ".")] || strpbrk(name, ":[]"))
        return remote_fail(call, EINVAL, "Write it as s3://BUCKET/KEY.");
    bucket->account.profile = aws_profile(call, aws_profile_name());
    return bucket->account.profile && choose_endpoint(call, bucket) && choose_keys(call, bucket) &&
           choose_encryption(call, bucket);
}

void s3_close(S3Bucket *bucket)
{
    json_decref(bucket->account.profile);
    text_free(&bucket->encryption);
}

void s3_url(const S3Bucket *bucket, const char *region, const char *key, RemoteText *url)
{
    char usual[128];
    snprintf(usual, sizeof usual, "https://s3.%s.%s", region, aws_domain(region));
    const char *endpoint = bucket->endpoint[0] ? bucket->endpoint : usual;
    const char *host = strstr(endpoint, "://") + 3;
    if (bucket->path_style)
        text_printf(url, "%s/%s%s", endpoint, bucket->at.host, key ? "/" : "");
    else
        text_printf(url, "%.*s%s.%s/", (int)(host - endpoint), endpoint, bucket->at.host, host);
    text_encode(url, key ? key : "", "/");
}

/* ---- Sending ---- */

typedef struct S3Try {
    char region[64];
    char digest[HEX_DIGEST_SIZE];
    AwsKeys keys;
    time_t sent;
} S3Try;

/* The server's own sentence is left out where it could quote the credentials. */
static bool fail_refused(TrFileCall *call, S3Request *request, const S3Try *try)
{
    HttpReply *reply = &request->reply;
    const char *code = xml_text(request->answer, "Code");
    const char *message = xml_text(request->answer, "Message");
    if (try->keys.token[0] && strstr(message, try->keys.token))
        message = "";
    reply->is_transient |= aws_is_transient(code) || http_succeeded(reply);
    int cause = strcmp(code, "NoSuchUpload") == 0 ? EIO : http_cause(reply);
    if (cause == ENOENT && strcmp(code, "NoSuchBucket") != 0)
        return fail_plainly(call, cause);
    return remote_fail(call, cause, "S3 answered %ld%s%s%s%s%s", reply->status, *code ? " " : "",
                       code, *message ? ": " : ".", message,
                       cause == EACCES && !try->keys.id[0]
                           ? " The request was unsigned, as no credentials were found or wanted."
                           : "");
}

static bool try_once(TrFileCall *call, const S3Bucket *bucket, S3Request *request, S3Try *try)
{
    xml_free(request->answer);
    request->answer = NULL;
    http_reply_free(&request->reply);
    if (bucket->has_keys)
        try->keys = bucket->keys;
    else if (!aws_find_keys(call, &bucket->account, &try->keys))
        return false;
    HttpRequest http = request->http;
    http.url = http.headers =
        (RemoteText){ .failed = request->query.failed || http.headers.failed };
    http.keeps_dots = true;
    http.trusted = aws_trusted(bucket->account.profile);
    s3_url(bucket, try->region, request->key, &http.url);
    text_printf(&http.url, "%s%s", request->query.length ? "?" : "", text_of(&request->query));
    text_printf(&http.headers, "%s", text_of(&request->http.headers));
    try->sent = aws_now(call);
    AwsSigning signing = { &try->keys, try->region, "s3", try->digest, try->sent };
    bool answered = (!try->keys.id[0] || aws_sign(&http, &signing)) &&
                    http_send(call, bucket->account.limits, &http, &request->reply);
    http_request_free(&http);
    request->was_retried |= request->reply.sendings > 1;
    if (!answered)
        return false;
    HttpReply *reply = &request->reply;
    request->answer = reply->body.length ? xml_parse(&reply->body) : NULL;
    /* Completing an upload, or a copy, can fail after its status of 200 has been sent. */
    if (!http_succeeded(reply) || xml_is(request->answer, "Error"))
        return fail_refused(call, request, try);
    bool needs_answer =
        request->needs_answer || http.method[1] == 'O' || (http.method[0] == 'G' && !http.into);
    reply->is_transient = needs_answer && !request->answer;
    return !reply->is_transient || remote_fail(call, EPROTO, "The server's reply is not S3's XML.");
}

/* ---- Refusals that another try can mend. That of a HEAD has no body, and so no code. ---- */

static bool is_bare_refusal(const S3Request *request)
{
    return request->reply.status == 400 && strcmp(request->http.method, "HEAD") == 0;
}

static bool take_region(TrFileCall *call, const S3Bucket *bucket, const S3Request *request,
                        S3Try *try)
{
    const char *region = http_header(&request->reply, "x-amz-bucket-region");
    region = *region ? region : xml_text(request->answer, "Region");
    if (!is_region(region) || strcmp(region, try->region) == 0)
        return false;
    copy_text(try->region, sizeof try->region, region);
    remote_learn(call, bucket->at.host, region);
    return true;
}

/* S3 mostly names the bucket's region when it is asked in another, and always does in reply to a
 * HEAD of the bucket. Its Location is never followed. */
static bool learn_region(TrFileCall *call, const S3Bucket *bucket, const S3Request *request,
                         S3Try *try)
{
    if (take_region(call, bucket, request, try))
        return true;
    if (request->reply.status / 100 != 3 && !is_bare_refusal(request) &&
        strcmp(xml_text(request->answer, "Code"), "IllegalLocationConstraintException") != 0)
        return false;
    Errand room;
    int cause = errno;
    S3Request head = { .http.method = "HEAD" };
    S3Try probe = *try;
    if (digest_text("", probe.digest))
        try_once(steadfast_call(&room, call), bucket, &head, &probe);
    bool learned = take_region(call, bucket, &head, try);
    s3_request_free(&head);
    errno = cause;
    return learned;
}

static bool renew_keys(TrFileCall *call, const S3Bucket *bucket, const S3Request *request,
                       const S3Try *try)
{
    const char *code = xml_text(request->answer, "Code");
    bool expired = !bucket->has_keys && try->keys.token[0] &&
                   (is_bare_refusal(request) || strcmp(code, "ExpiredToken") == 0 ||
                    strcmp(code, "TokenRefreshRequired") == 0);
    if (expired)
        aws_forget_keys(call, &try->keys);
    return expired;
}

bool s3_send(TrFileCall *call, const S3Bucket *bucket, S3Request *request)
{
    S3Try try = { 0 };
    if (!remote_recall(call, bucket->at.host, try.region, sizeof try.region))
        copy_text(try.region, sizeof try.region, bucket->account.region);
    if (!(request->http.body ? digest_body(request->http.body, try.digest)
                             : digest_text("", try.digest)))
        return false;
    bool moved = false;
    bool corrected = false;
    bool renewed = false;
    for (int tries = 0; !try_once(call, bucket, request, &try);) {
        if ((!corrected && (corrected = aws_correct_clock(call, &request->reply, try.sent))) ||
            (!moved && (moved = learn_region(call, bucket, request, &try))) ||
            (!renewed && (renewed = renew_keys(call, bucket, request, &try))))
            continue;
        if (!http_again(call, bucket->account.limits, &request->reply, &tries))
            return false;
        request->was_retried = true;
    }
    return true;
}

void s3_request_free(S3Request *request)
{
    int cause = errno;
    text_free(&request->query);
    http_request_free(&request->http);
    http_reply_free(&request->reply);
    xml_free(request->answer);
    request->answer = NULL;
    errno = cause;
}
