/* puncher.h - frees the disk under parts of a file, on a thread of its own.
 * Punching a hole waits for any write-back of its pages, and for the device if that is told of
 * freed blocks. That was 6 s of waiting in a 24 s sort. Safe on all threads. */
#pragma once

#include "base/buffer.h"

#include <pthread.h>

typedef struct Hole {
    int fd;
    uint64_t offset;
    uint64_t size;
} Hole;

typedef struct Puncher {
    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t changed;
    Buffer holes; /* A stack of Hole. */
    pthread_t thread;
    bool started;
    bool stopping;
} Puncher;

#define PUNCHER_IDLE                                                                               \
    ((Puncher){ .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER })

/* A request may be dropped, so use it only for space that closing the file frees anyway. */
void puncher_request(Puncher *puncher, Hole hole);
void puncher_stop(Puncher *puncher); /* Drops the holes that have not been begun. */
