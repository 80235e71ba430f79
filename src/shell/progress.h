/* progress.h - the bar that a job shows on a terminal once it has run for a second. */
#ifndef TROTTER_SHELL_PROGRESS_H
#define TROTTER_SHELL_PROGRESS_H

#include "exec/job.h"

typedef struct ProgressBar {
    double next_draw; /* Times are in seconds. */
    size_t stage;
    double stage_started;
    bool drawn;
    bool shares_screen; /* Rows on standard output may reach the bar's terminal. */
} ProgressBar;

/* False when standard error cannot show a bar. */
bool progress_start(ProgressBar *bar);
void progress_show(ProgressBar *bar, const Progress *progress);
void progress_erase(ProgressBar *bar);

#endif
