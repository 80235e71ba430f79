/* sample.h - a copy of a plan that runs on a few rows, chosen from the start of its inputs.
 *
 * Each LOAD is read once, up to a limit, and is replaced by those of its rows that are chosen. Each
 * step that can multiply rows is given a LIMIT. So a trial is bounded whatever the input's size,
 * and as STOREs are left out, it writes nothing. */
#pragma once

#include "plan/plan.h"

enum {
    MOST_SAMPLED_ROWS = 1 << 16, /* From each input. */
};

typedef struct SampleInput {
    Value *tuples; /* Its first rows. */
    size_t count;
    Value *chosen;       /* Has room for all of them. */
    size_t chosen_count; /* Set it between trials. */

    const Plan *target; /* Reads the rows. */
    const Field *schema;
    Arena kept;
    size_t room; /* Bytes that it may still keep. */
    bool out_of_memory;
} SampleInput;

/* A statement of the script. */
typedef struct SampleStep {
    const Plan *copy;
    size_t input; /* The step that it reads first, or its own index if it reads none. */
    bool merges;  /* It groups, filters or removes repeats, so it may give fewer rows than it reads.
                   */
} SampleStep;

typedef struct Sample {
    SampleInput **inputs;
    size_t input_count;
    SampleStep *steps; /* Each after those that it reads. */
    size_t step_count;
    bool streams; /* A trial runs a command of the user's. */
} Sample;

/* The targets are STOREs or DUMPs. Call sample_free before freeing `arena`, even after a failure.
 */
bool sample_build(Sample *sample, const Plan *const *targets, size_t target_count,
                  GuardedArena *arena, Error *err);
bool sample_load(Sample *sample, const Settings *settings, Error *err);
void sample_free(Sample *sample);

const Plan *sample_target(GuardedArena *arena, const Plan *plan, BatchSink sink);
/* Runs COLLECT targets. Bad data goes unreported, as a trial is no result. */
bool sample_run(const Plan *const *targets, size_t count, const Settings *settings, Error *err);
