/* errands.h - requests that run side by side, a few at a time, each on a thread of its own.
 * An errand gets a TrFileCall that has no properties, so it must bring its settings. After one has
 * failed, no more start. One thread at a time owns an Errands; a zeroed one is ready. */
#pragma once

#include "remote.h"

enum {
    ERRANDS_AT_ONCE = 8
};

typedef bool ErrandWork(TrFileCall *call, void *shared, void *item);

typedef struct Errand {
    TrFileCall call;
    struct Errands *owner;
    ErrandWork *work;
    void *shared;
    void *item;
    pthread_t thread;
    int cause; /* 0 if it succeeded. */
    char reason[512];
} Errand;

typedef struct Errands {
    Errand running[ERRANDS_AT_ONCE];
    size_t started;
    size_t joined;
    atomic_bool stopping;
    int cause; /* Of the first failure. */
    char reason[512];
} Errands;

/* Waits for room first. False if this one was not started, as an earlier one has failed. */
bool errands_start(Errands *errands, TrFileCall *call, ErrandWork *work, void *shared, void *item);
bool errands_finish(Errands *errands, TrFileCall *call); /* Waits for all. */
void errands_stop(Errands *errands); /* Cancels them and waits. It is then ready again. */

/* A call for work that a request to stop must not cut short, such as cleaning up. It has no
 * properties, and a failure's detail is left in its `reason`. */
TrFileCall *steadfast_call(Errand *room, const TrFileCall *call);
