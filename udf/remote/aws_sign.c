#include "aws.h"

#include "digest.h"

#include <curl/curl.h>
#include <openssl/hmac.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_HEADERS = 16,
    TOLERATED_SKEW = 240, /* Seconds. Services allow five minutes or fifteen. */
};

time_t aws_now(const TrFileCall *call)
{
    return time(NULL) + ((Remote *)call->state)->clock_error;
}

bool aws_correct_clock(TrFileCall *call, const HttpReply *reply, time_t sent)
{
    time_t theirs = curl_getdate(http_header(reply, "Date"), NULL);
    if ((reply->status != 400 && reply->status != 403) || theirs < 0 ||
        labs(theirs - sent) <= TOLERATED_SKEW)
        return false;
    ((Remote *)call->state)->clock_error = theirs - time(NULL);
    return true;
}

bool aws_is_transient(const char *error_code)
{
    static const char *const codes[] = {
        "BadDigest",
        "ConditionalRequestConflict",
        "IDPCommunicationError",
        "IncompleteBody",
        "InternalError",
        "OperationAborted",
        "PriorRequestNotComplete",
        "RequestLimitExceeded",
        "RequestTimeout",
        "ServiceUnavailable",
        "SlowDown",
        "Throttling",
        "ThrottlingException",
        "XAmzContentSHA256Mismatch",
    };
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) {
        if (strcmp(error_code, codes[i]) == 0)
            return true;
    }
    return false;
}

static int compare_headers(const void *a, const void *b)
{
    const char *first = *(const char *const *)a;
    const char *second = *(const char *const *)b;
    while (*first == *second && *first != ':')
        first++, second++;
    return (*first == ':' ? 0 : *first) - (*second == ':' ? 0 : *second);
}

/* Adds the headers in order to `canonical`, and their names to `names`. */
static void sort_headers(const RemoteText *headers, RemoteText *canonical, RemoteText *names)
{
    const char *lines[MOST_HEADERS];
    size_t count = 0;
    for (const char *at = text_of(headers); *at && count < MOST_HEADERS; at = strchr(at, '\n') + 1)
        lines[count++] = at;
    qsort(lines, count, sizeof *lines, compare_headers);
    for (size_t i = 0; i < count; i++) {
        text_add(canonical, lines[i], strcspn(lines[i], "\n") + 1);
        text_printf(names, "%s%.*s", i ? ";" : "", (int)strcspn(lines[i], ":"), lines[i]);
    }
}

/* Each step's HMAC is the key of the next. */
static bool chain_hmacs(const char *secret, const char *const *steps, char hex[HEX_DIGEST_SIZE])
{
    unsigned char key[sizeof((AwsKeys){ 0 }.secret) + 4];
    int length = snprintf((char *)key, sizeof key, "AWS4%s", secret);
    for (; *steps; steps++, length = DIGEST_SIZE) {
        unsigned char next[DIGEST_SIZE];
        if (!HMAC(EVP_sha256(), key, length, (const unsigned char *)*steps, strlen(*steps), next,
                  NULL))
            return false;
        memcpy(key, next, sizeof next);
    }
    hex_encode(key, DIGEST_SIZE, hex);
    return true;
}

bool aws_sign(HttpRequest *request, const AwsSigning *signing)
{
    char moment[20];
    char day[12];
    struct tm parts;
    strftime(moment, sizeof moment, "%Y%m%dT%H%M%SZ", gmtime_r(&signing->now, &parts));
    strftime(day, sizeof day, "%Y%m%d", &parts);
    errno = ENOMEM;
    if (request->url.failed)
        return false;
    const char *host = strstr(text_of(&request->url), "://") + 3;
    const char *path = host + strcspn(host, "/");
    const char *query = path + strcspn(path, "?");
    RemoteText *headers = &request->headers;
    text_printf(headers, "host:%.*s\nx-amz-content-sha256:%s\nx-amz-date:%s\n", (int)(path - host),
                host, signing->body_digest, moment);
    if (signing->keys->token[0])
        text_printf(headers, "x-amz-security-token:%s\n", signing->keys->token);

    RemoteText canonical = { 0 };
    RemoteText names = { 0 };
    text_printf(&canonical, "%s\n%.*s\n%s\n", request->method, (int)(query - path), path,
                query + (*query == '?'));
    sort_headers(headers, &canonical, &names);
    text_printf(&canonical, "\n%s\n%s", text_of(&names), signing->body_digest);

    char scope[128];
    char hex[HEX_DIGEST_SIZE] = "";
    char statement[256];
    snprintf(scope, sizeof scope, "%s/%s/%s/aws4_request", day, signing->region, signing->service);
    bool made = !canonical.failed && !names.failed && digest_text(text_of(&canonical), hex);
    snprintf(statement, sizeof statement, "AWS4-HMAC-SHA256\n%s\n%s\n%s", moment, scope, hex);
    const char *steps[] = {
        day, signing->region, signing->service, "aws4_request", statement, NULL
    };
    made = made && chain_hmacs(signing->keys->secret, steps, hex);
    text_printf(headers,
                "authorization:AWS4-HMAC-SHA256 Credential=%s/%s,SignedHeaders=%s,Signature=%s\n",
                signing->keys->id, scope, text_of(&names), hex);
    text_free(&canonical);
    text_free(&names);
    return made;
}
