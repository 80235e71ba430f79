/* aws_keys.c - finds credentials where the AWS SDKs do. A source that is set up but does not work
 * is an error: going on to the next would act as someone else. */
#include "aws.h"

#include "digest.h"
#include "xml.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

enum {
    RENEW_BEFORE = 300, /* Seconds, as is the next. */
    ASK_AT_MOST_EVERY = 10,
    LONGEST_CHAIN = 8, /* Of source profiles. */
};

typedef struct RoleCache {
    AwsKeys keys;
    time_t expires;
    time_t asked; /* 0 if the keys have never been found. */
} RoleCache;

typedef struct KeySearch {
    TrFileCall *call;
    const AwsAccount *account;
    AwsKeys keys;
    time_t expires; /* 0 for keys that are not a role's. */
    HttpReply reply;
} KeySearch;

static bool is_one_word(const char *text)
{
    return !text[strcspn(text, " \t\r\n")];
}

bool aws_set_keys(TrFileCall *call, AwsKeys *keys, const char *id, const char *secret,
                  const char *token)
{
    if (!id || !*id || !secret || !*secret)
        return remote_fail(call, EINVAL, "The credentials lack an access key or its secret key.");
    return (copy_text(keys->id, sizeof keys->id, id) &&
            copy_text(keys->secret, sizeof keys->secret, secret) &&
            copy_text(keys->token, sizeof keys->token, token) && is_one_word(keys->id) &&
            is_one_word(keys->token)) ||
           remote_fail(call, EINVAL, "The credentials are too long, or hold a space or line end.");
}

static bool take_role(KeySearch *search, const char *id, const char *secret, const char *token,
                      const char *expiry)
{
    struct tm parts = { 0 };
    bool dated = expiry && strptime(expiry, "%Y-%m-%dT%H:%M:%S", &parts);
    search->expires = dated ? timegm(&parts) : aws_now(search->call) + 3L * RENEW_BEFORE;
    return aws_set_keys(search->call, &search->keys, id, secret, token);
}

/* No failure is ENOENT, which would say that a file is missing. */
static bool ask_once(KeySearch *search, const HttpRequest *request, HttpLimits limits,
                     const char *whom)
{
    HttpReply *reply = &search->reply;
    if (!http_send(search->call, limits, request, reply))
        return false;
    if (http_succeeded(reply))
        return true;
    XmlNode *root = xml_parse(&reply->body);
    const char *code = xml_text(xml_child(root, "Error"), "Code");
    reply->is_transient |= aws_is_transient(code);
    remote_fail(search->call, EACCES, "%s gave no credentials: %ld %s", whom, reply->status, code);
    xml_free(root);
    return false;
}

/* Frees the request. */
static bool ask(KeySearch *search, HttpRequest *request, HttpLimits limits, const char *whom)
{
    bool answered;
    int tries = 0;
    request->trusted = aws_trusted(search->account->profile);
    do {
        answered = ask_once(search, request, limits, whom);
    } while (!answered && http_again(search->call, limits, &search->reply, &tries));
    http_request_free(request);
    return answered;
}

static bool add_token_file(KeySearch *search, RemoteText *token, const char *path)
{
    if (!text_load(token, path))
        return remote_fail(search->call, EACCES, "The token in %s cannot be read: %s.", path,
                           strerror(errno));
    if (token->length)
        token->bytes[token->length = strcspn(token->bytes, "\r\n")] = '\0';
    return true;
}

/* ---- Roles from STS ---- */

void aws_sts_url(const AwsAccount *account, RemoteText *url)
{
    const char *chosen = aws_chosen_endpoint(account->profile, "STS");
    if (chosen)
        text_printf(url, "%s%s%s", strstr(chosen, "://") ? "" : "https://", chosen,
                    chosen[strlen(chosen) - 1] == '/' ? "" : "/");
    else
        text_printf(url, "https://sts.%s.%s/", account->region, aws_domain(account->region));
}

/* The request is signed with search->keys, if there are any. */
static bool post_form(KeySearch *search, const RemoteText *form)
{
    HttpBody body = { .bytes = text_of(form), .length = form->length };
    HttpRequest request = { .method = "POST", .body = &body };
    aws_sts_url(search->account, &request.url);
    text_printf(&request.headers, "content-type:application/x-www-form-urlencoded\n");
    char digest[HEX_DIGEST_SIZE];
    AwsSigning signing = { &search->keys, search->account->region, "sts", digest,
                           aws_now(search->call) };
    request.url.failed |= form->failed || !digest_body(&body, digest) ||
                          (search->keys.id[0] && !aws_sign(&request, &signing));
    return ask(search, &request, search->account->limits, "STS");
}

static bool ask_sts(KeySearch *search, const char *action, RemoteText *form, const char *role,
                    const char *session)
{
    text_add_query(form, "Action", action);
    text_add_query(form, "Version", "2011-06-15");
    text_add_query(form, "RoleArn", role);
    text_add_query(form, "RoleSessionName", session ? session : "trotter");
    time_t sent = aws_now(search->call);
    if (!post_form(search, form) &&
        !(aws_correct_clock(search->call, &search->reply, sent) && post_form(search, form)))
        return false;
    char result[64];
    snprintf(result, sizeof result, "%sResult", action);
    XmlNode *root = xml_parse(&search->reply.body);
    XmlNode *found = xml_child(xml_child(root, result), "Credentials");
    bool taken =
        take_role(search, xml_text(found, "AccessKeyId"), xml_text(found, "SecretAccessKey"),
                  xml_text(found, "SessionToken"), xml_text(found, "Expiration"));
    xml_free(root);
    return taken;
}

static bool from_web_identity(KeySearch *search, const char *path, const char *role,
                              const char *session)
{
    RemoteText token = { 0 };
    RemoteText form = { 0 };
    bool found = add_token_file(search, &token, path);
    text_add_query(&form, "WebIdentityToken", text_of(&token));
    found = found && ask_sts(search, "AssumeRoleWithWebIdentity", &form, role, session);
    text_free(&token);
    text_free(&form);
    return found;
}

/* ---- Roles of containers and instances ---- */

static bool take_json_role(KeySearch *search)
{
    json_t *role = json_loadb(text_of(&search->reply.body), search->reply.body.length, 0, NULL);
    bool taken =
        take_role(search, aws_member(role, "AccessKeyId"), aws_member(role, "SecretAccessKey"),
                  aws_member(role, "Token"), aws_member(role, "Expiration"));
    json_decref(role);
    return taken;
}

/* Without TLS, the token may go only to this machine or to the agents of ECS and EKS. */
static bool may_get_token(const char *url)
{
    static const char *const agents[] = { "localhost", "[::1]", "169.254.170.2", "169.254.170.23",
                                          "[fd00:ec2::23]" };
    char *host = url_host(url);
    struct in_addr address;
    bool allowed = starts_with(url, "https://");
    if (host) {
        allowed |= inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127;
        for (size_t i = 0; i < sizeof agents / sizeof *agents; i++)
            allowed |= strcmp(host, agents[i]) == 0;
    }
    curl_free(host);
    return allowed;
}

bool aws_container_url(TrFileCall *call, RemoteText *url)
{
    const char *relative = variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    const char *full = variable("AWS_CONTAINER_CREDENTIALS_FULL_URI");
    if (!relative && !full)
        return true;
    text_printf(url, "%s%s", relative ? "http://169.254.170.2" : "", relative ? relative : full);
    return may_get_token(text_of(url)) ||
           remote_fail(call, EINVAL,
                       "The address of a container's credentials must be https, loopback or the "
                       "agent's own.");
}

static bool from_container(KeySearch *search)
{
    HttpRequest request = { .method = "GET", .avoids_proxy = true };
    RemoteText token = { 0 };
    const char *path = variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    const char *given = path ? NULL : variable("AWS_CONTAINER_AUTHORIZATION_TOKEN");
    bool going = aws_container_url(search->call, &request.url);
    if (going && request.url.length) {
        going = !path || add_token_file(search, &token, path);
        given = path ? text_of(&token) : given;
        if (given)
            text_printf(&request.headers, "authorization:%.*s\n", (int)strcspn(given, "\n"), given);
        going = going && ask(search, &request, search->account->limits, "The container's agent") &&
                take_json_role(search);
    }
    http_request_free(&request);
    text_free(&token);
    return going;
}

const char *aws_instance_url(const json_t *profile)
{
    const char *disabled = variable("AWS_EC2_METADATA_DISABLED");
    if (disabled && strcasecmp(disabled, "true") == 0)
        return NULL;
    const char *url = variable("AWS_EC2_METADATA_SERVICE_ENDPOINT");
    url = url ? url : aws_member(profile, "ec2_metadata_service_endpoint");
    return url ? url : "http://169.254.169.254";
}

static bool ask_instance(KeySearch *search, const char *header, const char *path, const char *role)
{
    const char *url = aws_instance_url(search->account->profile);
    bool wants_token = starts_with(path, "api/");
    HttpRequest request = { .method = wants_token ? "PUT" : "GET", .avoids_proxy = true };
    text_printf(&request.url, "%.*s/latest/%s", (int)strlen(url) - (url[strlen(url) - 1] == '/'),
                url, path);
    text_encode(&request.url, role, "+=,@");
    text_printf(&request.headers, "%s", header);
    /* Most machines are no instance, and must not wait long to learn it. */
    HttpLimits limits = { wants_token ? 2 : 3, 1 };
    return ask(search, &request, limits, "The instance's metadata service");
}

/* IMDSv2, or version 1 where the service answers but gives no token. */
static bool from_instance(KeySearch *search)
{
    static const char roles[] = "meta-data/iam/security-credentials/";
    char header[512] = "";
    char role[256];
    const RemoteText *body = &search->reply.body;
    if (!aws_instance_url(search->account->profile))
        return true;
    if (ask_instance(search, "x-aws-ec2-metadata-token-ttl-seconds:300\n", "api/token", ""))
        snprintf(header, sizeof header, "x-aws-ec2-metadata-token:%.*s\n",
                 (int)strcspn(text_of(body), "\r\n") % 400, text_of(body));
    else if (!search->reply.status)
        return errno != EINTR && errno != ENOMEM;
    if (!ask_instance(search, header, roles, ""))
        return search->reply.status / 100 == 4;
    return sscanf(text_of(body), "%255s", role) != 1 ||
           (ask_instance(search, header, roles, role) && take_json_role(search));
}

/* ---- Profiles ---- */

static bool from_environment(KeySearch *search)
{
    return !variable("AWS_ACCESS_KEY_ID") ||
           aws_set_keys(search->call, &search->keys, variable("AWS_ACCESS_KEY_ID"),
                        variable("AWS_SECRET_ACCESS_KEY"), variable("AWS_SESSION_TOKEN"));
}

static bool from_profile(KeySearch *search, const json_t *profile, const char *name, int depth);

/* Finds the keys with which a profile's role is assumed. */
static bool from_source(KeySearch *search, const json_t *profile, const char *name, int depth)
{
    const char *source = aws_member(profile, "source_profile");
    const char *kind = aws_member(profile, "credential_source");
    bool going = true;
    if (source && depth < LONGEST_CHAIN) {
        json_t *other = aws_profile(search->call, source);
        going = other && from_profile(search, other, source, depth + 1);
        json_decref(other);
    } else if (kind) {
        going = strcmp(kind, "Environment") == 0    ? from_environment(search)
                : strcmp(kind, "EcsContainer") == 0 ? from_container(search)
                                                    : from_instance(search);
    }
    return going && (search->keys.id[0] ||
                     remote_fail(search->call, EINVAL,
                                 "Profile \"%s\" has a role, but no keys to assume it.", name));
}

static bool from_profile(KeySearch *search, const json_t *profile, const char *name, int depth)
{
    const char *role = aws_member(profile, "role_arn");
    const char *session = aws_member(profile, "role_session_name");
    const char *token_file = aws_member(profile, "web_identity_token_file");
    const char *id = aws_member(profile, "aws_access_key_id");
    if (id && (!role || depth > 0))
        return aws_set_keys(search->call, &search->keys, id,
                            aws_member(profile, "aws_secret_access_key"),
                            aws_member(profile, "aws_session_token"));
    if (aws_member(profile, "credential_process") || aws_member(profile, "sso_account_id") ||
        aws_member(profile, "login_session") || (role && aws_member(profile, "mfa_serial")))
        return remote_fail(search->call, ENOTSUP,
                           "Profile \"%s\" needs a sign-in or a program. Put its keys in the "
                           "environment, with: aws configure export-credentials --format env",
                           name);
    if (!role || token_file)
        return !role || from_web_identity(search, token_file, role, session);
    RemoteText form = { 0 };
    if (aws_member(profile, "external_id"))
        text_add_query(&form, "ExternalId", aws_member(profile, "external_id"));
    bool found = from_source(search, profile, name, depth) &&
                 ask_sts(search, "AssumeRole", &form, role, session);
    text_free(&form);
    return found;
}

/* ---- The order ---- */

static bool search_all(KeySearch *search)
{
    const char *token_file = variable("AWS_WEB_IDENTITY_TOKEN_FILE");
    if (token_file && variable("AWS_ROLE_ARN"))
        return from_web_identity(search, token_file, variable("AWS_ROLE_ARN"),
                                 variable("AWS_ROLE_SESSION_NAME"));
    const json_t *profile = search->account->profile;
    if (variable("AWS_PROFILE") && json_object_size(profile) == 0)
        return remote_fail(search->call, EINVAL, "AWS_PROFILE is \"%s\", which is no profile.",
                           aws_profile_name());
    return from_profile(search, profile, aws_profile_name(), 0) &&
           (search->keys.id[0] || from_container(search)) &&
           (search->keys.id[0] || from_instance(search));
}

static bool search_or_recall(KeySearch *search, RoleCache *cache)
{
    time_t now = aws_now(search->call);
    bool valid = cache->asked && now < cache->expires;
    if (valid && (now < cache->expires - RENEW_BEFORE || now < cache->asked + ASK_AT_MOST_EVERY)) {
        search->keys = cache->keys;
        return true;
    }
    bool found = search_all(search);
    if (valid && cache->keys.id[0] && !(found && search->keys.id[0])) {
        search->keys = cache->keys; /* They will do until the service is back. */
        cache->asked = now;
        return true;
    }
    /* Having none is kept too, for a while, as each look for an instance takes seconds. */
    if (found && (search->expires || !search->keys.id[0]))
        *cache = (RoleCache){ search->keys,
                              search->expires ? search->expires : now + 2L * RENEW_BEFORE, now };
    return found;
}

void aws_forget_keys(TrFileCall *call, const AwsKeys *keys)
{
    Remote *remote = call->state;
    pthread_mutex_lock(&remote->fetching);
    if (remote->roles && strcmp(remote->roles->keys.token, keys->token) == 0)
        remote->roles->asked = 0;
    pthread_mutex_unlock(&remote->fetching);
}

bool aws_find_keys(TrFileCall *call, const AwsAccount *account, AwsKeys *keys)
{
    Remote *remote = call->state;
    KeySearch search = { .call = call, .account = account };
    bool found = from_environment(&search);
    if (found && !search.keys.id[0]) {
        pthread_mutex_lock(&remote->fetching);
        remote->roles = remote->roles ? remote->roles : calloc(1, sizeof(RoleCache));
        found = remote->roles && search_or_recall(&search, remote->roles);
        pthread_mutex_unlock(&remote->fetching);
    }
    *keys = search.keys;
    http_reply_free(&search.reply);
    return found;
}
