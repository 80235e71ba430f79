/* run.h - one stage on one partition, with the operators and the scheduler of a local run. */
#ifndef TROTTER_CLUSTER_RUN_H
#define TROTTER_CLUSTER_RUN_H

#include "cluster/parcel.h"

typedef struct StageRun {
    const Parcel *parcel;
    const Graph *graph;
    const ClusterStage *stage;
    size_t task;
    const char *shipped_folder; /* Holds the gathered files. */
    int inbox;                  /* Blocks from Spark's shuffle, */
    uint64_t inbox_offset;      /* from here on. */
    int outbox;

    /* Set by stage_run_prepare. */
    Job job; /* With an outcome for each step. The caller may add `progress`. */
    Report report;
} StageRun;

/* Freeing `arena` frees the report, warnings and all. */
void stage_run_prepare(StageRun *run, GuardedArena *arena);
/* Failures go into the report. It takes nothing from that arena. */
void stage_run(StageRun *run);

#endif
