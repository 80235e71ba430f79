/* submission.h - the submitter's state during one job, which submit.c and dispatch.c share. */
#ifndef TROTTER_CLUSTER_SUBMISSION_H
#define TROTTER_CLUSTER_SUBMISSION_H

#include "cluster/cluster.h"
#include "cluster/parts.h"
#include "cluster/spark.h"

typedef struct StepState {
    Error failure;        /* Of a sink. */
    const char *gathered; /* The file that holds all that it has sent, once there is one. */
} StepState;

typedef struct StageState {
    bool has_run;
    Report *reports; /* For each task. */
    StepState *steps;
} StageState;

typedef struct Submission {
    Execution execution; /* Its operators stay closed, and gather the outcomes and the profile. */
    GuardedArena *arena; /* The execution's. */
    Cluster *cluster;
    Parcel parcel;
    const char *program; /* The name that it has travelled under. */
    InputFiles *files;   /* For each node. */
    Parts **parts;       /* Likewise. */
    Stages stages;
    StageState *states;
    uint64_t reports_taken;
    Buffer request;
    Buffer bytes; /* A parcel or the reports. */
} Submission;

static inline StepState *state_of(const Submission *job, const ClusterStep *step)
{
    return &job->states[step->stage->index].steps[step->index];
}

static inline const StepReport *report_of(const Submission *job, const ClusterStep *step,
                                          size_t task)
{
    return &job->states[step->stage->index].reports[task].steps[step->index];
}

/* Once Spark is up: ships the program and the plugins, and fills in what all stages are told. */
bool dispatch_prepare(Submission *job, Error *err);
/* Runs a stage whose senders have run. False if it could not, so that there are no reports. */
bool dispatch_stage(Submission *job, const ClusterStage *stage, Error *err);

#endif
