/* progress.h - the bar that a job shows on a terminal once it has run for a second.
 * A thread of its own draws it, so that it appears, and its clock moves, even while the job has
 * nothing to report. */
#pragma once

#include "exec/job.h"

#include <pthread.h>

typedef struct ProgressBar {
    bool running;
    bool shares_screen; /* Rows on standard output may reach the bar's terminal. */
    double started;     /* Times are in seconds. */
    pthread_t painter;

    pthread_mutex_t lock; /* Guards the rest, and the terminal. */
    pthread_cond_t stopped;
    bool stopping;
    bool drawn;
    Progress latest;
    char activity[128]; /* The texts of `latest`, which were only lent. */
    double stage_started;
} ProgressBar;

/* False when no bar can be shown. Either way, call progress_stop. */
bool progress_start(ProgressBar *bar);
void progress_update(ProgressBar *bar, const Progress *progress); /* On any thread. */
void progress_stop(ProgressBar *bar);                             /* Erases the bar. */
