/* http.h - one request through libcurl, and the waits between tries.
 * Redirects are never followed here, so that each caller decides what the next host is sent. No
 * message holds a URL's path or query, or a header. Any thread may make requests. */
#pragma once

#include "body.h"
#include "remote.h"

/* Read from the properties once, for threads that cannot ask for them. */
typedef struct HttpLimits {
    int tries;
    double stall_seconds;
} HttpLimits;

HttpLimits http_limits(TrFileCall *call);

typedef struct HttpRequest {
    const char *method;
    RemoteText url;
    RemoteText headers;   /* Lines that end with LF. */
    const HttpBody *body; /* Or NULL. */
    const char *trusted;  /* A file of certificates to use instead of the usual ones, or NULL. */
    bool negotiates;      /* With Kerberos. */
    bool avoids_proxy;
    bool keeps_dots; /* "." and ".." in the path are sent as they are. */
    /* The body of a success goes to `into` if it is set, else to `file` if that is, else to the
     * reply. What does not fit `into` is not fetched. */
    char *into;
    size_t room;
    FILE *file;
} HttpRequest;

typedef struct HttpReply {
    long status; /* 0 if no whole reply came. */
    RemoteText headers;
    RemoteText body;
    RemoteText redirect; /* An absolute URL. */
    size_t received;     /* By `into`. */
    bool overflowed;
    int sendings;      /* libcurl sends again when a kept connection closes without an answer. */
    bool is_transient; /* Another try may do better. */
    bool unreached;    /* No connection was made. */
} HttpReply;

/* Empties the reply and fills it. True if the server answered, with whatever status. */
bool http_send(TrFileCall *call, HttpLimits limits, const HttpRequest *request, HttpReply *reply);
void http_request_free(HttpRequest *request); /* Both keep errno. */
void http_reply_free(HttpReply *reply);

const char *http_header(const HttpReply *reply, const char *name); /* "" if there is none. */
bool http_succeeded(const HttpReply *reply);
int http_cause(const HttpReply *reply); /* The errno for its status. */
char *url_host(const char *url);        /* For curl_free; NULL on failure. */
/* Makes the request one for the reply's redirect. It refuses to go from https to anything else. */
bool http_follow(TrFileCall *call, HttpRequest *request, const HttpReply *reply);

/* After a failed try: waits and returns true if another is due. Otherwise it keeps the failure. */
bool http_again(TrFileCall *call, HttpLimits limits, const HttpReply *reply, int *tries);

/* Asks for `length` bytes at `offset`. */
void http_ask_range(HttpRequest *request, void *bytes, size_t length, uint64_t offset);
/* Checks that the reply holds that range, of the size and version in `info`. */
bool http_check_range(TrFileCall *call, const HttpReply *reply, const TrFileInfo *info,
                      const char *tag, size_t length, uint64_t offset);
size_t length_within(const TrFileInfo *info, size_t length, uint64_t offset);
