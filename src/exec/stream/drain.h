/* drain.h - reads what a STREAM command writes, and spools it as rows.
 *
 * Call order: drain_open, perhaps drain_start and drain_finish, and always drain_close. Between
 * start and finish a thread of the drain's own is the only user of the operator's sorter. */
#pragma once

#include "exec/operators/sorting.h"

typedef struct Drain {
    Operator *op;
    Context context; /* The thread's. */
    Task spooling;   /* Has the role sorting_input, outside any pipeline. */
    int fd;
    int nothing; /* /dev/null. */
    pthread_t thread;
    bool running;
    atomic_bool failed;
} Drain;

/* Also opens the Sorting that starts the operator's state. */
void drain_open(Drain *drain, Operator *op);
/* Takes over `fd`, even on failure, and gathers rows in a buffer of `memory` bytes. */
bool drain_start(Drain *drain, int fd, size_t memory, Error *err);
/* Waits for the end of the bytes. Warnings and any failure go to `context`. */
bool drain_finish(Drain *drain, Context *context);
void drain_close(Drain *drain); /* Accepts a zeroed Drain. Does not wait for more bytes. */
