/* state.h - the folder in which runs remember what has finished.
 *
 *     finished/JOB/MODE.PERIOD.DATE   a record: the task's stamp, and the digests of its inputs
 *     locks/JOB
 *     runs/RUN/                       logs, profiles and report.json
 *
 * A record is removed before its action starts and written after that has succeeded, both under the
 * job's lock. So whenever a run is killed, a whole record means a whole result. Functions that
 * return false have said why. */
#pragma once

#include "flow/plan.h"

typedef struct FlowState {
    const char *folder; /* Absolute. */
    const char *run;    /* This run's folder, once it has begun. */
} FlowState;

double seconds_now(void);              /* Since 1970. */
const char *time_text(double seconds); /* ISO 8601, in UTC. */

bool state_begin_run(FlowState *state);
const char *state_run_file(const FlowState *state, const FlowTask *task, const char *extension);

/* Why the task must run. If it need not, gives NULL and sets its stamp. */
const char *state_why_run(const FlowState *state, FlowTask *task);
bool state_forget(const FlowState *state, const FlowTask *task);
bool state_record(const FlowState *state, const FlowTask *task);

typedef enum LockResult {
    LOCK_TAKEN,
    LOCK_BUSY,
    LOCK_FAILED
} LockResult;

/* The tasks of one run share a job's lock, and so do their workers: if the run is killed, the lock
 * lasts until they have gone. A signal ends a wait with LOCK_BUSY. */
LockResult state_lock(const FlowState *state, FlowJob *job, bool wait);
void state_unlock(FlowJob *job);
