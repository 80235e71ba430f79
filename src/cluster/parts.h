/* parts.h - an output folder that many tasks write.
 *
 * The submitter stages the folder under a hidden name, as a local run does. Each attempt of a task
 * stores its part in a folder of its own inside, and commits it there by rename. The submitter then
 * moves up the files of the one attempt that Spark has accepted for each task, and removes the
 * rest, so a task that ran twice leaves one part.
 *
 * Each `arena` holds the result. */
#ifndef TROTTER_CLUSTER_PARTS_H
#define TROTTER_CLUSTER_PARTS_H

#include "cluster/messages.h"
#include "fs/staging.h"

typedef struct Parts {
    const StoreSpec *spec;
    Staging *staging;
    const char *attempts;
} Parts;

/* NULL on failure. It borrows `staging`. */
Parts *parts_open(const StoreSpec *spec, Staging *staging, GuardedArena *arena, Error *err);
/* Moves the parts that the node's tasks have reported into the staging. */
bool parts_gather(Parts *parts, const Node *node, const TaskReport *reports, size_t tasks,
                  Error *err);

/* In a task: the path to store to. It is NULL, with no failure, if `attempts` is not there, as when
 * the output is finished and the task runs again for the sake of its other rows. */
const char *parts_attempt(const char *attempts, GuardedArena *arena, Error *err);

#endif
