/* commit.h - putting a job's outputs in place, once it has read all its inputs.
 * A local run, the submitter of a cluster's job and each of its tasks all end this way. */
#pragma once

#include "exec/operator.h"

/* Commits the folder of each STORE that has finished, and closes those of the rest. None is
 * committed after an interrupt or unless every ASSERT has held, and no folder is replaced that a
 * failed STORE reads. Each target's outcome must be final so far; a STORE that is not committed
 * gets a failure. */
void commit_outputs(Execution *execution);
