/* client.h - all that ties a session to the program around it: where results and reports go, what
 * it may read as standard input, its working folder, and whether it has been asked to stop.
 *
 * A thread works for one client at a time, between client_enter and client_leave, and the threads
 * that it starts work for the same. So sessions run side by side, and code at any depth reaches its
 * own with client_current. */
#pragma once

#include "base/buffer.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <trotter/udf.h>

enum {
    SWEPT_FOLDERS = 509 /* One that is forgotten is merely swept again. */
};

/* Bytes go to the descriptor; if that is -1, to the function; if that is NULL, nowhere. */
typedef struct Outlet {
    int fd;
    /* Runs on any of the session's threads, one call at a time. False is a failed write. */
    bool (*write)(void *user, const void *bytes, size_t length);
    void *user;
} Outlet;

/* Its owner may set the first three members while no thread works for it. It closes no descriptor
 * and must not move. */
typedef struct Client {
    int input;                 /* For LOAD '-' and `sh`; -1 for none. */
    Outlet results;            /* DUMP, STORE INTO '-', DESCRIBE, `cat`, `sh`. */
    Outlet reports;            /* Errors, notices, the summary, and what child processes say. */
    FILE *report_stream;       /* Prints to `reports`, unbuffered. */
    FILE *log;                 /* For -l, or NULL. The client closes it. */
    atomic_int interrupted_by; /* See interrupt.h. */
    void (*before_job)(size_t memory_per_thread); /* May be NULL. */
    pthread_mutex_t lock;
    Buffer pipes_read;      /* Under `lock`: see fs/input_file.c. */
    struct Commit *commits; /* Under `lock`: the outputs that are open. */
    struct Mounts *mounts;  /* The file systems other than the local one; see fs/fs.h. */
    pthread_mutex_t mounts_lock;
    _Atomic uint64_t swept[SWEPT_FOLDERS]; /* See fs/leftovers.c. */
    char folder[PATH_MAX]; /* The working folder. While it is empty, the process's serves. */
    TrZone local_zone;     /* What TZ or the system said when first asked: see value/time/zone.c. */
    atomic_bool has_local_zone;
} Client;

/* It starts in the process's working folder, with no input and no outlets. False when memory runs
 * out; close it even then. */
bool client_open(Client *client);
void client_close(Client *client);

typedef struct ClientVisit {
    Client *previous;
    sigset_t blocked; /* Before the visit. */
} ClientVisit;

/* Meanwhile SIGPIPE and SIGXFSZ are blocked on this thread, so that a write that would raise one
 * fails like any other, whatever the program has chosen for them. Visits nest. */
ClientVisit client_enter(Client *client);
void client_leave(const ClientVisit *visit);

/* Outside a visit, this is a client with no input and no outlets. */
Client *client_current(void);
void client_inherit(Client *client); /* For a new thread, which has its parent's signal mask. */

/* A local path as the system must be given it: `path` itself, or else the same in the working
 * folder, spelled in `room`. */
const char *client_path(const char *path, char room[PATH_MAX]);
bool client_change_folder(const char *path); /* Between jobs. Leaves errno. */

/* Both hold nothing back. A reader that has gone is ERROR_PIPE_CLOSED. */
bool client_write(const void *bytes, size_t length, Error *err);
void client_report(const void *bytes, size_t length);
