#include "hdfs.h"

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
    { "StandbyException", EAGAIN },
    { "ObserverRetryOnActiveException", EAGAIN },
    { "RetriableException", EAGAIN },
    { "SafeModeException", EAGAIN },
    { "AlreadyBeingCreatedException", EAGAIN },
    { "RecoveryInProgressException", EAGAIN },
    { "LeaseExpiredException", EAGAIN },
};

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
    /* With a delegation token, a standby NameNode wraps its refusal in another. */
    cause = strstr(message, "StandbyException") ? EAGAIN : cause;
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

static bool ask_namenode(TrFileCall *call, const HdfsCluster *cluster, HdfsRequest *request,
                         HttpRequest *http)
{
    char unused[2];
    http->negotiates = remote_recall(call, WANTS_KERBEROS, unused, sizeof unused);
    if (!http_send(call, cluster->limits, http, &request->reply))
        return false;
    if (request->reply.status != 401 || http->negotiates)
        return true;
    remote_learn(call, WANTS_KERBEROS, "");
    http->negotiates = true;
    return http_send(call, cluster->limits, http, &request->reply);
}

/* The NameNode redirects OPEN and CREATE to a DataNode, which gets that URL and nothing of ours. */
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
    text_printf(&http.url, "%s/webhdfs/v1/", namenode);
    text_encode(&http.url, request->path, "/");
    text_printf(&http.url, "?op=%s&%s%s%s", request->operation, cluster->identity,
                request->query.length ? "&" : "", text_of(&request->query));
    bool answered = ask_namenode(call, cluster, request, &http);
    if (answered && reply->status == 307 && (request->http.body || http.into)) {
        http.body = request->http.body;
        text_printf(&http.headers, "%s",
                    http.body ? "content-type:application/octet-stream\n" : "");
        answered =
            http_follow(call, &http, reply) && http_send(call, cluster->limits, &http, reply);
    }
    http_request_free(&http);
    request->was_retried |= reply->sendings > 1;
    if (!answered)
        return false;
    request->answer = json_loadb(text_of(&reply->body), reply->body.length, 0, NULL);
    if (!http_succeeded(reply))
        return fail_refused(call, cluster, request);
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
    http_reply_free(&request->reply);
    json_decref(request->answer);
    request->answer = NULL;
    errno = cause;
}

bool hdfs_do(TrFileCall *call, const HdfsCluster *cluster, HdfsRequest *request)
{
    bool done = hdfs_send(call, cluster, request);
    hdfs_request_free(request);
    return done;
}
