/* worker.h - runs an action in a process of its own, so that a crash fails only its job.
 *
 * A worker leads a process group, which holds all that the action starts. It passes on a request to
 * stop, and kills the whole group if trotter-flow dies, so that nothing of a killed run is still
 * writing when the next one starts.
 *
 * From workers_prepare on, the signals that ask to stop come only inside workers_await and between
 * calls of workers_admit_signals; signals_pending tells of them. */
#pragma once

#include "flow/options.h"
#include "flow/tree.h"

#include <sys/types.h>

typedef struct WorkOrder {
    FlowAction action;
    FlowParams params;
    const FlowOptions *options;
    const char *log;     /* Takes all that it prints. If NULL, it prints where we do. */
    const char *profile; /* For a script. */
} WorkOrder;

void workers_prepare(void);
void workers_admit_signals(bool admit);

pid_t worker_start(const WorkOrder *order); /* -1 once it has said why. */
/* Whether it has ended. `*failure` then says how, or is NULL for success. */
bool worker_ended(pid_t worker, const char **failure);
/* Until a worker may have ended, or a signal has come; if `briefly`, for a moment at most. */
void workers_await(bool briefly);
