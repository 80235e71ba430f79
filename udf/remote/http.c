#include "http.h"

#include "digest.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

enum {
    LONGEST_REPLY = 256 << 20, /* The listing of a large HDFS folder comes in one. */
    LONGEST_REFUSAL = 64 << 10,
    FIRST_WAIT = 50, /* Milliseconds, as are the next two. */
    LONGEST_WAIT = 10000,
    WAKE_EVERY = 50,
    TRIES_UNREACHED = 3, /* While no server has answered, the address is probably wrong. */
};

HttpLimits http_limits(TrFileCall *call)
{
    return (HttpLimits){ (int)number_setting(call, "trotter.remote.tries", 10),
                         number_setting(call, "trotter.remote.timeout", 30) };
}

/* ---- libcurl's callbacks ---- */

typedef struct HttpTransfer {
    TrFileCall *call;
    HttpLimits limits;
    const HttpRequest *request;
    HttpReply *reply;
    CURL *handle;
    BodyReader reader;
    curl_off_t moved;
    double moved_at;
    int cause; /* Why a callback ended it. */
} HttpTransfer;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int watch(void *self, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
    (void)to_get;
    (void)to_send;
    HttpTransfer *transfer = self;
    if (got + sent != transfer->moved)
        transfer->moved_at = seconds_now();
    transfer->moved = got + sent;
    if (tr_file_cancelled(transfer->call))
        transfer->cause = EINTR;
    else if (seconds_now() - transfer->moved_at > transfer->limits.stall_seconds)
        transfer->cause = ETIMEDOUT;
    return transfer->cause != 0;
}

/* Headers are kept with a NUL after each. */
static size_t take_header(char *line, size_t size, size_t length, void *self)
{
    (void)size;
    RemoteText *headers = &((HttpTransfer *)self)->reply->headers;
    if (length > 5 && memcmp(line, "HTTP/", 5) == 0)
        headers->length = 0;
    size_t kept = length;
    while (kept > 0 && strchr(" \t\r\n", line[kept - 1]))
        kept--;
    text_add(headers, line, kept);
    text_add(headers, "", 1);
    return length;
}

static size_t take_body(char *bytes, size_t size, size_t length, void *self)
{
    (void)size;
    HttpTransfer *transfer = self;
    const HttpRequest *request = transfer->request;
    HttpReply *reply = transfer->reply;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &reply->status);
    if (!http_succeeded(reply)) {
        if (reply->body.length < LONGEST_REFUSAL)
            text_add(&reply->body, bytes, length);
    } else if (request->into) {
        reply->overflowed = length > request->room - reply->received;
        length = reply->overflowed ? request->room - reply->received : length;
        memcpy(request->into + reply->received, bytes, length);
        reply->received += length;
    } else if (request->file) {
        transfer->cause = fwrite(bytes, 1, length, request->file) == length ? 0 : errno;
    } else {
        text_add(&reply->body, bytes, length);
        transfer->cause = reply->body.length > LONGEST_REPLY ? EFBIG : 0;
    }
    return transfer->cause ? 0 : length;
}

static size_t give_body(char *bytes, size_t size, size_t count, void *self)
{
    HttpTransfer *transfer = self;
    ssize_t got = body_read(&transfer->reader, bytes, size * count);
    transfer->cause = got < 0 ? errno : 0;
    return got < 0 ? CURL_READFUNC_ABORT : (size_t)got;
}

/* libcurl sends a body again when a kept connection turns out to be closed. */
static int rewind_body(void *self, curl_off_t offset, int origin)
{
    HttpTransfer *transfer = self;
    transfer->reader = (BodyReader){ .body = transfer->reader.body };
    return offset == 0 && origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
}

static int count_sending(void *reply, const char *address, const char *own, int port, int own_port)
{
    (void)address;
    (void)own;
    (void)port;
    (void)own_port;
    ((HttpReply *)reply)->sendings++;
    return CURL_PREREQFUNC_OK;
}

static int keep_from_children(void *self, curl_socket_t fd, curlsocktype purpose)
{
    (void)self;
    (void)purpose;
    return fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 ? CURL_SOCKOPT_OK : CURL_SOCKOPT_ERROR;
}

/* ---- One request ---- */

static CURL *take_handle(Remote *remote)
{
    pthread_mutex_lock(&remote->lock);
    CURL *handle = remote->idle_count ? remote->idle[--remote->idle_count] : NULL;
    pthread_mutex_unlock(&remote->lock);
    return handle ? handle : curl_easy_init();
}

static void give_back(Remote *remote, CURL *handle)
{
    curl_easy_reset(handle);
    pthread_mutex_lock(&remote->lock);
    bool kept = remote->idle_count < IDLE_HANDLES;
    if (kept)
        remote->idle[remote->idle_count++] = handle;
    pthread_mutex_unlock(&remote->lock);
    if (!kept)
        curl_easy_cleanup(handle);
}

/* It starts by turning off libcurl's wait for "100 Continue". */
static struct curl_slist *list_headers(const RemoteText *headers)
{
    struct curl_slist *list = curl_slist_append(NULL, "Expect:");
    for (const char *at = text_of(headers); list && *at; at += strcspn(at, "\n") + 1) {
        char *line = strndup(at, strcspn(at, "\r\n"));
        if (!line || !curl_slist_append(list, line)) {
            curl_slist_free_all(list);
            list = NULL;
        }
        free(line);
    }
    return list;
}

#define SET(option, value) (curl_easy_setopt(transfer->handle, CURLOPT_##option, value) == CURLE_OK)

static bool set_options(HttpTransfer *transfer, struct curl_slist *headers)
{
    const HttpRequest *request = transfer->request;
    const char *trusted = request->trusted ? request->trusted : variable("SSL_CERT_FILE");
    bool sends = request->method[0] == 'P'; /* PUT and POST state a length, even of 0. */
    return SET(URL, text_of(&request->url)) && SET(PROTOCOLS_STR, "http,https") &&
           SET(CUSTOMREQUEST, request->method) && SET(HTTPHEADER, headers) &&
           SET(USERAGENT, "trotter/" TROTTER_VERSION) && SET(NOSIGNAL, 1L) &&
           SET(BUFFERSIZE, 256L << 10) && SET(SOCKOPTFUNCTION, keep_from_children) &&
           SET(CONNECTTIMEOUT_MS, (long)(1000 * transfer->limits.stall_seconds)) &&
           SET(PREREQFUNCTION, count_sending) && SET(PREREQDATA, transfer->reply) &&
           SET(NOPROGRESS, 0L) && SET(XFERINFOFUNCTION, watch) && SET(XFERINFODATA, transfer) &&
           SET(HEADERFUNCTION, take_header) && SET(HEADERDATA, transfer) &&
           SET(WRITEFUNCTION, take_body) && SET(WRITEDATA, transfer) &&
           SET(PATH_AS_IS, (long)request->keeps_dots) &&
           SET(NOBODY, (long)(strcmp(request->method, "HEAD") == 0)) &&
           (!trusted || SET(CAINFO, trusted)) && (!request->avoids_proxy || SET(PROXY, "")) &&
           (!request->negotiates || (SET(HTTPAUTH, CURLAUTH_NEGOTIATE) && SET(USERPWD, ":"))) &&
           (!sends || (SET(UPLOAD, 1L) && SET(READFUNCTION, give_body) && SET(READDATA, transfer) &&
                       SET(SEEKFUNCTION, rewind_body) && SET(SEEKDATA, transfer) &&
                       SET(INFILESIZE_LARGE, (curl_off_t)transfer->reader.body->length)));
}

static bool fail_transfer(HttpTransfer *transfer, CURLcode code)
{
    HttpReply *reply = transfer->reply;
    reply->status = 0;
    if (code == CURLE_OUT_OF_MEMORY || transfer->cause == EINTR)
        return fail_plainly(transfer->call, transfer->cause == EINTR ? EINTR : ENOMEM);
    const char *host = text_of(&transfer->request->url);
    host += strcspn(host, "/");
    host += strspn(host, "/");
    const char *user_end = memrchr(host, '@', strcspn(host, "/?#"));
    host = user_end ? user_end + 1 : host;
    int length = (int)strcspn(host, "/?#");
    if (transfer->cause == ETIMEDOUT || code == CURLE_OPERATION_TIMEDOUT) {
        reply->is_transient = true;
        return remote_fail(transfer->call, ETIMEDOUT, "%.*s was silent for %g seconds.", length,
                           host, transfer->limits.stall_seconds);
    }
    if (transfer->cause)
        return remote_fail(transfer->call, transfer->cause,
                           "The data of a request to %.*s could not be held here.", length, host);
    reply->unreached = code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST ||
                       code == CURLE_COULDNT_RESOLVE_PROXY;
    reply->is_transient = code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_URL_MALFORMAT &&
                          code != CURLE_SSL_CACERT_BADFILE && code != CURLE_UNSUPPORTED_PROTOCOL;
    return remote_fail(transfer->call, reply->unreached ? EHOSTUNREACH : EIO, "%.*s: %s.", length,
                       host, curl_easy_strerror(code));
}

static bool finish_transfer(HttpTransfer *transfer, CURLcode code)
{
    HttpReply *reply = transfer->reply;
    if (code != CURLE_OK && !reply->overflowed)
        return fail_transfer(transfer, code);
    const char *redirect = NULL;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_getinfo(transfer->handle, CURLINFO_REDIRECT_URL, &redirect);
    if (redirect)
        text_printf(&reply->redirect, "%s", redirect);
    if (reply->headers.failed || reply->body.failed || reply->redirect.failed)
        return fail_transfer(transfer, CURLE_OUT_OF_MEMORY);
    long status = reply->status;
    reply->is_transient =
        status == 408 || status == 429 || (status >= 500 && status <= 504 && status != 501);
    ((Remote *)transfer->call->state)->has_answered = true;
    return true;
}

bool http_send(TrFileCall *call, HttpLimits limits, const HttpRequest *request, HttpReply *reply)
{
    static const HttpBody empty = { .bytes = "" };
    http_reply_free(reply);
    HttpTransfer transfer = { call,
                              limits,
                              request,
                              reply,
                              .handle = take_handle(call->state),
                              .reader.body = request->body ? request->body : &empty,
                              .moved_at = seconds_now() };
    if (!transfer.handle)
        return fail_plainly(call, ENOMEM);
    struct curl_slist *headers = list_headers(&request->headers);
    bool ready = headers && !request->url.failed && !request->headers.failed &&
                 set_options(&transfer, headers);
    bool answered = finish_transfer(&transfer, ready ? curl_easy_perform(transfer.handle)
                                                     : CURLE_OUT_OF_MEMORY);
    int cause = errno;
    give_back(call->state, transfer.handle);
    curl_slist_free_all(headers);
    errno = cause;
    return answered;
}

void http_request_free(HttpRequest *request)
{
    text_free(&request->url);
    text_free(&request->headers);
}

void http_reply_free(HttpReply *reply)
{
    text_free(&reply->headers);
    text_free(&reply->body);
    text_free(&reply->redirect);
    *reply = (HttpReply){ 0 };
}

/* ---- Replies ---- */

const char *http_header(const HttpReply *reply, const char *name)
{
    size_t length = strlen(name);
    for (size_t at = 0; at < reply->headers.length; at += strlen(reply->headers.bytes + at) + 1) {
        const char *line = reply->headers.bytes + at;
        if (strncasecmp(line, name, length) == 0 && line[length] == ':')
            return line + length + 1 + strspn(line + length + 1, " \t");
    }
    return "";
}

bool http_succeeded(const HttpReply *reply)
{
    return reply->status / 100 == 2;
}

int http_cause(const HttpReply *reply)
{
    switch (reply->status) {
    case 401:
    case 403:
        return EACCES;
    case 404:
    case 410:
        return ENOENT;
    case 412:
        return EEXIST;
    case 416:
        return ESTALE;
    default:
        return EIO;
    }
}

char *url_host(const char *url)
{
    CURLU *parsed = curl_url();
    char *host = NULL;
    if (parsed && !curl_url_set(parsed, CURLUPART_URL, url, 0))
        curl_url_get(parsed, CURLUPART_HOST, &host, 0);
    curl_url_cleanup(parsed);
    return host;
}

bool http_follow(TrFileCall *call, HttpRequest *request, const HttpReply *reply)
{
    const char *target = text_of(&reply->redirect);
    if (strncasecmp(text_of(&request->url), "https:", 6) == 0 &&
        strncasecmp(target, "https:", 6) != 0)
        return remote_fail(call, EPERM, "The server redirects to an address without TLS.");
    request->url.length = 0;
    request->negotiates = false;
    text_printf(&request->url, "%s", target);
    return true;
}

bool http_again(TrFileCall *call, HttpLimits limits, const HttpReply *reply, int *tries)
{
    bool hopeless = reply->unreached && !((Remote *)call->state)->has_answered;
    if (!reply->is_transient || ++*tries >= limits.tries || (hopeless && *tries >= TRIES_UNREACHED))
        return false;
    long wait = (long)FIRST_WAIT << (*tries < 16 ? *tries - 1 : 15);
    long asked = strtol(http_header(reply, "Retry-After"), NULL, 10);
    wait = wait < LONGEST_WAIT ? wait : LONGEST_WAIT;
    unsigned char jitter = 0;
    if (getrandom(&jitter, 1, 0) == 1)
        wait -= wait * jitter / 512;
    if (asked > wait / 1000)
        wait = asked < LONGEST_WAIT / 1000 ? 1000 * asked : LONGEST_WAIT;
    for (; wait > 0 && !tr_file_cancelled(call); wait -= WAKE_EVERY)
        poll(NULL, 0, wait < WAKE_EVERY ? (int)wait : WAKE_EVERY);
    return fail_plainly(call, EINTR) || !tr_file_cancelled(call);
}

/* ---- Ranges ---- */

size_t length_within(const TrFileInfo *info, size_t length, uint64_t offset)
{
    uint64_t left = offset < info->size ? info->size - offset : 0;
    return left < length ? left : length;
}

void http_ask_range(HttpRequest *request, void *bytes, size_t length, uint64_t offset)
{
    request->into = bytes;
    request->room = length;
    text_printf(&request->headers, "range:bytes=%" PRIu64 "-%" PRIu64 "\n", offset,
                offset + length - 1);
}

bool http_check_range(TrFileCall *call, const HttpReply *reply, const TrFileInfo *info,
                      const char *tag, size_t length, uint64_t offset)
{
    TrFileInfo found = { 0 };
    if (!version_from_tag(&found, tag))
        return false;
    const char *range = http_header(reply, "Content-Range");
    const char *total = strchr(range, '/');
    if (memcmp(found.version, info->version, sizeof found.version) != 0 ||
        (total && strtoull(total + 1, NULL, 10) != info->size))
        return fail_plainly(call, ESTALE);
    uint64_t start = total ? strtoull(range + strcspn(range, "0123456789"), NULL, 10) : 0;
    return (start == offset && reply->received == length) ||
           remote_fail(call, EPROTO, "The server sent other bytes than were asked for.");
}
