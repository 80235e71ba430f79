/* job.h - running plans. This is all that a session knows of the executor.
 * A job takes ASSERT, STORE and COLLECT nodes, the ASSERTs first, and computes them together, so
 * that what they share is read and computed once. */
#pragma once

#include "plan/plan.h"
#include "runtime/warnings.h"

typedef struct Progress {
    const char *alias; /* Where the running stage starts; may be NULL. */
    const char *verb;  /* What the stage does there: "loading", "merging". */
    size_t stage;      /* From 1. */
    double share;      /* Of this stage, from 0 to 1. */
    bool prints;       /* This stage writes rows to standard output. */
    uint64_t rows;     /* Read in this stage. */
} Progress;

typedef struct StepProfile {
    const char *alias;     /* May be NULL. */
    const char *step;      /* "load", "group"... */
    uint64_t rows;         /* Rows that it produced; for an output, rows that it wrote. */
    double seconds;        /* Over all threads. */
    uint64_t spilled;      /* Bytes. */
    uint64_t slices;       /* That threads claimed from it. */
    uint64_t merge_passes; /* Passes that its sorter made before the final merge. */
} StepProfile;

typedef struct Job {
    const Settings *settings;
    const Plan *const *targets;
    size_t target_count;

    /* Optional, and called with `observer` from one thread at a time. */
    void (*progress)(void *observer,
                     const Progress *progress); /* As a stage starts, and for every slice. */
    void (*profile)(void *observer, const StepProfile *profile); /* At the end, in plan order. */
    void *observer;

    Error *outcomes;    /* Zeroed, one for each target; a failed target's says why. */
    Warnings *warnings; /* Bad data is added to it. */
} Job;

/* True when every target succeeded. Inputs and outputs are checked before any data is read, and if
 * one is wrong, all targets fail. Later, a failure takes only the targets that are fed by the pass
 * over the data in which it happened. Folders are committed at the end: see commit.h. */
bool job_run(const Job *job);
