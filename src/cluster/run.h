/* run.h - one fragment on one partition, with the operators and the scheduler of a local run. */
#pragma once

#include "cluster/messages.h"

typedef struct StageRun {
    const TaskRequest *request;
    Shuffle shuffle;

    /* Set by stage_run_prepare. */
    Job job; /* The caller may add `progress`. */
    TaskReport report;
} StageRun;

/* Freeing `arena` frees the report, warnings and all. */
void stage_run_prepare(StageRun *run, GuardedArena *arena);
/* Failures go into the report. It takes nothing from that arena. */
void stage_run(StageRun *run);
