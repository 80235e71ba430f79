/* submission.h - the submitter's state during one job, which submit.c and dispatch.c share. */
#pragma once

#include "cluster/cluster.h"
#include "cluster/messages.h"
#include "cluster/spark.h"

typedef struct NodeState {
    Error failure;        /* Of a fragment's target. */
    const char *gathered; /* The file that holds all that it has sent, once there is one. */
} NodeState;

typedef struct StageState {
    bool has_run;
    TaskReport *reports; /* For each task. */
    NodeState *nodes;
} StageState;

typedef struct Submission {
    Execution execution; /* Its operators stay closed, and gather the outcomes and the profile. */
    GuardedArena *arena; /* The execution's. */
    Cluster *cluster;
    TaskRequest task;     /* For the stage in hand. */
    const char *program;  /* The name that it has travelled under. */
    InputFiles *files;    /* For each node of the uncut graph. */
    const char **tickets; /* Likewise. */
    Fragments fragments;
    StageState *states; /* For each fragment. */
    uint64_t reports_taken;
    Buffer request;
    Buffer bytes; /* A TaskRequest or the reports. */
} Submission;

static inline NodeState *state_of(const Submission *job, NodeRef node)
{
    return &job->states[node.fragment].nodes[node.index];
}

/* Once Spark is up: ships the program and the plugins, and fills in what all stages are told. */
bool dispatch_prepare(Submission *job, Error *err);
/* Runs a fragment whose senders have run. False if it could not, so that there are no reports. */
bool dispatch_stage(Submission *job, Fragment *fragment, Error *err);
