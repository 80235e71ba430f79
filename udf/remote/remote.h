/* remote.h - what the file systems of this plugin share: a session's state, and locations.
 * Functions that take a TrFileCall fail as its callbacks do. */
#pragma once

#include "text.h"

#include <jansson.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <trotter/io.h>

#define SUCCESS_MARK "_SUCCESS"

enum {
    IDLE_HANDLES = 32,
    ID_SIZE = 33,
    WORTH_ONE_READ = 4 << 20,
};

/* call->state. */
typedef struct Remote {
    json_t *site;             /* The properties in $HADOOP_CONF_DIR. */
    atomic_bool has_answered; /* Some server has. */
    atomic_long clock_error;  /* The seconds by which AWS's clock is ahead of ours. */
    pthread_mutex_t lock;     /* Guards the next four. */
    void *idle[IDLE_HANDLES]; /* libcurl's handles, which keep their connections. */
    size_t idle_count;
    json_t *learned;    /* See remote_learn. */
    json_t *expansions; /* The texts that hadoop_setting has made. */

    pthread_mutex_t fetching; /* Guards the rest, and is held during requests. */
    struct RoleCache *roles;
    struct WebCopy *copies;
} Remote;

bool remote_mount(TrFileCall *call);
void remote_unmount(TrFileCall *call);

__attribute__((format(printf, 3, 4))) bool remote_fail(TrFileCall *call, int cause,
                                                       const char *format, ...);
bool fail_plainly(TrFileCall *call, int cause); /* With no detail. */

double number_setting(TrFileCall *call, const char *key, double otherwise); /* Above 0. */

/* Short facts that spare the session a request, such as a bucket's region. They may be lost. */
void remote_learn(TrFileCall *call, const char *key, const char *value);
bool remote_recall(TrFileCall *call, const char *key, char *value, size_t size);

typedef struct RemoteLocation {
    char host[256];      /* With any port. It may be empty. */
    char path[PATH_MAX]; /* With no slash at either end, and no empty, "." or ".." part. */
} RemoteLocation;

bool location_parse(TrFileCall *call, const char *text, RemoteLocation *location);
/* Joins the parts that are not empty with slashes. What is too long for any store is cut off. */
const char *path_join(char joined[PATH_MAX], const char *first, const char *second,
                      const char *third);
/* Whether it is one like .pig_schema, which every LOAD looks for and most inputs lack. */
bool is_side_file(const char *path);
bool random_id(char id[ID_SIZE]);
int temporary_file(TrFileCall *call); /* It has no name. -1 on failure. */
