/* child.h - other programs, run as child processes.
 * A child starts with no signal blocked and with those that we ignore back at their defaults. Each
 * start is followed by child_await or child_stop, so that no zombie stays behind. A Child belongs
 * to one thread at a time.
 *
 * Each child has a watcher, a small process that outlives us. If we die first, even by SIGKILL, it
 * ends the child and all that the child has started. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* In place of a descriptor: the client's outlets. One that is a function gets a child's bytes when
 * the child has ended. */
enum {
    CHILD_TO_RESULTS = -2,
    CHILD_TO_REPORTS = -3,
};

typedef struct ChildSetup {
    const char *const *arguments;   /* Ends with NULL. The program is sought on PATH. */
    const char *const *environment; /* NULL for ours. */
    const char *folder;             /* NULL for ours. */
    int input;                      /* Becomes its standard input; -1 for an empty one. */
    int output;
    bool errors_to_output; /* Otherwise its standard error is CHILD_TO_REPORTS. */
    const int *inherited;  /* More descriptors, which it has under the same numbers. */
    size_t inherited_count;
    /* It has a session of its own: keys pressed at the terminal do not reach it, and stopping it
     * stops all that it has started. */
    bool apart;
} ChildSetup;

/* Zeroed, it stands for no process. */
typedef struct Child {
    pid_t pid;
    bool apart;
    pid_t watcher;
    int orders;  /* The pipe to the watcher. */
    int held[2]; /* Files that hold its results and its reports, for outlets that are functions. */
    int status;  /* As from waitpid, once it has been awaited. */
} Child;

bool child_start(Child *child, const ChildSetup *setup); /* Leaves errno for error_system. */
bool child_has_ended(const Child *child);                /* It must still be awaited or stopped. */

/* Waits for the end. An interrupt stops a child that is apart, is passed on to any other, and in
 * both cases is a failure. */
bool child_await(Child *child, Error *err);
/* Fails unless the child that was awaited ended with status 0. `format` spells the subject of the
 * message, such as "the command `x`". */
bool child_check(const Child *child, Error *err, const char *format, ...) PRINTF_LIKE(3, 4);

/* Asks it to end, and after a moment kills it. Does nothing if there is no process. */
void child_stop(Child *child);

/* A pipe to or from a child, in which our own end never blocks. Leaves errno. */
bool child_pipe(int *ours, int *theirs, bool we_write);
void descriptor_close(int *fd); /* Accepts -1, and leaves it. */
