/* profile.h - what --profile reports: the steps of every job so far. Zeroed, it is empty. */
#pragma once

#include "exec/job.h"

typedef struct ProfiledStep {
    size_t job; /* From 1. */
    StepProfile step;
} ProfiledStep;

typedef struct Profile {
    size_t jobs; /* The caller counts each job before it adds that job's steps. */
    ProfiledStep *steps;
    size_t count;
    size_t printed;
    Warnings bad_data; /* Of every script so far; kept only for a file. */
    Error error;
    Arena arena;
} Profile;

void profile_add(Profile *profile, const StepProfile *step); /* Copies the texts. */

/* Prints the steps not yet printed on standard error or, given a path, writes all as JSON,
 * with the bad data. `warnings` is what has been met since the last call. */
bool profile_report(Profile *profile, const Warnings *warnings, const char *path, Error *err);
void profile_free(Profile *profile);
