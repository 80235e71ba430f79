/* aws.h - who we are to AWS: profiles, credentials and the signing of requests. */
#pragma once

#include "http.h"

#include <time.h>

typedef struct AwsKeys {
    char id[256]; /* Empty if requests go unsigned. */
    char secret[256];
    char token[8192];
} AwsKeys;

/* What the shared credentials and config files say of a profile, as an object of strings. It is
 * empty if they do not have the profile. NULL on failure. */
json_t *aws_profile(TrFileCall *call, const char *name);
const char *aws_profile_name(void);
const char *aws_member(const json_t *object, const char *key); /* NULL unless it is some text. */

/* The address that the environment or the profile gives a service, such as "S3"; or NULL. */
const char *aws_chosen_endpoint(const json_t *profile, const char *service);
const char *aws_domain(const char *region);
const char *aws_trusted(const json_t *profile); /* For HttpRequest.trusted. */

typedef struct AwsAccount {
    json_t *profile;
    char region[64];
    HttpLimits limits;
} AwsAccount;

/* Takes the first that there is of the environment's keys, a web identity, the profile, a
 * container's role and an instance's. Having none is no failure. Roles' keys are kept for the
 * session, and renewed before they expire. */
bool aws_find_keys(TrFileCall *call, const AwsAccount *account, AwsKeys *keys);
/* After a server has called these keys expired: the next search asks for new ones. */
void aws_forget_keys(TrFileCall *call, const AwsKeys *keys);
bool aws_set_keys(TrFileCall *call, AwsKeys *keys, const char *id, const char *secret,
                  const char *token);
/* The addresses that are asked for a role's keys. */
void aws_sts_url(const AwsAccount *account, RemoteText *url);
bool aws_container_url(TrFileCall *call, RemoteText *url); /* Adds nothing outside a container. */
const char *aws_instance_url(const json_t *profile);       /* NULL if it is turned off. */

/* AWS refuses a signature whose time is far from its own, so requests go by its clock. */
time_t aws_now(const TrFileCall *call);
/* Sets that clock by a refusal's date. True if a request of the time `sent` was too far off. */
bool aws_correct_clock(TrFileCall *call, const HttpReply *reply, time_t sent);
bool aws_is_transient(const char *error_code);

typedef struct AwsSigning {
    const AwsKeys *keys;
    const char *region;
    const char *service;
    const char *body_digest;
    time_t now;
} AwsSigning;

/* Adds the headers of Signature Version 4. The URL must be in canonical form, with its query
 * sorted, and the headers as "name:value" in lower case. Leaves errno. */
bool aws_sign(HttpRequest *request, const AwsSigning *signing);
