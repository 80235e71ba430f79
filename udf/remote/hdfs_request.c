#include "hdfs.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#define WANTS_KERBEROS "negotiate"

static const struct {
    const char *name;
    int cause; /* EAGAIN for those that pass. */
} exceptions[] = {
    { "FileNotFoundException", ENOENT },
    { "AccessControlException", EACCES },
    { "SecurityException", EACCES },
    { "InvalidToken", EACCES },
    { "FileAlreadyExistsException", EEXIST },
    { "ParentNotDirectoryException", ENOTDIR },
    { "PathIsNotEmptyDirectoryException", ENOTEMPTY },
    { "DSQuotaExceededException", EDQUOT },
    { "NSQuotaExceededException", EDQUOT },
    { "ObserverRetryOnActiveException", EAGAIN },
    { "RetriableException", EAGAIN },
    { "SafeModeException", EAGAIN },
    { "AlreadyBeingCreatedException", EAGAIN },
    { "RecoveryInProgressException", EAGAIN },
    { "LeaseExpiredException", EAGAIN },
    { "NotReplicatedYetException", EAGAIN },
};

/* With a delegation token, a standby NameNode wraps its refusal in another. */
static bool is_standby(const HdfsRequest *request)
{
    return strstr(text_of(&request->reply.body), "StandbyException") != NULL;
}

static bool fail_refused(TrFileCall *call, const HdfsCluster *cluster, HdfsRequest *request)
{
    HttpReply *reply = &request->reply;
    const char *name = "";
    const char *message = "";
    json_unpack(request->answer, "{s:{s?s,s?s}}", "RemoteException", "exception", &name, "message",
                &message);
    int cause = http_cause(reply) == EACCES && !*name ? EACCES : EIO;
    for (size_t i = 0; i < sizeof exceptions / sizeof *exceptions; i++)
        cause = strcmp(name, exceptions[i].name) == 0 ? exceptions[i].cause : cause;
    cause = is_standby(request) ? EAGAIN : cause;
    reply->is_transient |= cause == EAGAIN;
    if (cause == ENOENT)
        return fail_plainly(call, cause);
    if (reply->status == 401 && !*name)
        message = "It wants a Kerberos ticket, as from kinit, or a delegation token.";
    if (starts_with(cluster->identity, "delegation=") &&
        strstr(message, strchr(cluster->identity, '=') + 1))
        message = "";
    return remote_fail(call, cause == EAGAIN ? EIO : cause, "HDFS answered %ld%s%s. %.*s",
                       reply->status, *name ? " " : "", name, (int)strcspn(message, "\n"), message);
}

/* With Kerberos no user is named: HDFS would refuse one that is not the ticket's. */
static bool send_to_namenode(TrFileCall *call, const HdfsCluster *cluster, HdfsRequest *request,
                             const char *namenode, HttpRequest *http)
{
    RemoteText *url = &http->url;
    url->length = 0;
    text_printf(url, "%s/webhdfs/v1/", namenode);
    text_encode(url, request->path, "/");
    text_printf(url, "?op=%s", request->operation);
    if (!http->negotiates || starts_with(cluster->identity, "delegation="))
        text_printf(url, "&%s", cluster->identity);
    if (request->query.length)
        text_printf(url, "&%s", text_of(&request->query));
    if (request->excluded.length)
        text_add_query(url, "excludedatanodes", text_of(&request->excluded));
    return http_send(call, cluster->limits, http, &request->reply);
}

static bool ask_namenode(TrFileCall *call, const HdfsCluster *cluster, HdfsRequest *request,
                         const char *namenode, HttpRequest *http)
{
    char unused[2];
    http->negotiates = remote_recall(call, WANTS_KERBEROS, unused, sizeof unused);
    if (!send_to_namenode(call, cluster, request, namenode, http))
        return false;
    if (request->reply.status != 401 || http->negotiates)
        return true;
    remote_learn(call, WANTS_KERBEROS, "");
    http->negotiates = true;
    return send_to_namenode(call, cluster, request, namenode, http);
}

/* A DataNode gets the URL that the NameNode gave, and nothing of ours. The NameNode goes on
 * choosing a dead one for minutes, unless it is told not to. */
static bool ask_datanode(TrFileCall *call, const HdfsCluster *cluster, HdfsRequest *request,
                         HttpRequest *http)
{
    http->body = request->http.body;
    if (http->body)
        text_printf(&http->headers, "content-type:application/octet-stream\n");
    if (!http_follow(call, http, &request->reply))
        return false;
    if (http_send(call, cluster->limits, http, &request->reply))
        return true;
    int cause = errno;
    char *host = url_host(text_of(&http->url));
    if (host)
        text_printf(&request->excluded, "%s%s", request->excluded.length ? "," : "", host);
    curl_free(host);
    errno = cause;
    return false;
}

static bool try_once(TrFileCall *call, const HdfsCluster *cluster, HdfsRequest *request,
                     const char *namenode)
{
    HttpReply *reply = &request->reply;
    json_decref(request->answer);
    request->answer = NULL;
    HttpRequest http = { .method = request->http.method,
                         .url.failed = request->query.failed,
                         .into = request->http.into,
                         .room = request->http.room };
    bool answered = ask_namenode(call, cluster, request, namenode, &http);
    bool redirected = answered && reply->status == 307 && (request->http.body || http.into);
    answered = redirected ? ask_datanode(call, cluster, request, &http) : answered;
    http_request_free(&http);
    request->was_retried |= reply->sendings > 1;
    if (!answered)
        return false;
    request->answer = json_loadb(text_of(&reply->body), reply->body.length, 0, NULL);
    if (!http_succeeded(reply)) {
        fail_refused(call, cluster, request);
        reply->is_transient |= errno == EIO && redirected; /* Its pipeline may have broken. */
        request->ran_out = !redirected && request->excluded.length && !is_standby(request);
        return false;
    }
    reply->is_transient =
        http.into ? reply->received < http.room : http.method[0] == 'G' && !request->answer;
    return (!reply->is_transient && http.body == request->http.body) ||
           remote_fail(call, EPROTO, "The server's reply is cut short, or is not WebHDFS's.");
}

bool hdfs_send(TrFileCall *call, const HdfsCluster *cluster, HdfsRequest *request)
{
    char active[8] = "0";
    remote_recall(call, *cluster->namenodes, active, sizeof active);
    size_t first = strtoul(active, NULL, 10);
    size_t count = cluster->namenode_count;
    size_t at = first;
    for (int tries = 0; !try_once(call, cluster, request, cluster->namenodes[at % count]);) {
        if (request->ran_out) { /* That was no try of its own. */
            request->ran_out = false;
            request->excluded.length = 0;
            continue;
        }
        bool others_remain = request->reply.is_transient && (++at - first) % count != 0;
        if (!others_remain && !http_again(call, cluster->limits, &request->reply, &tries))
            return false;
        request->was_retried = true;
    }
    snprintf(active, sizeof active, "%u", (unsigned char)(at % count));
    if (at % count != first)
        remote_learn(call, *cluster->namenodes, active);
    return true;
}

void hdfs_request_free(HdfsRequest *request)
{
    int cause = errno;
    text_free(&request->query);
    text_free(&request->excluded);
    http_reply_free(&request->reply);
    json_decref(request->answer);
    request->answer = NULL;
    errno = cause;
}

/* Some refusals come as a reply of 200 that says false. */
bool hdfs_do(TrFileCall *call, const HdfsCluster *cluster, HdfsRequest *request)
{
    bool done =
        hdfs_send(call, cluster, request) &&
        (!json_is_false(json_object_get(request->answer, "boolean")) ||
         remote_fail(call, EIO, "HDFS refused a %s, and gave no reason.", request->operation));
    hdfs_request_free(request);
    return done;
}
