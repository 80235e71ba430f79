/* key_filter.h - applies an input's KeyFilters to the batches that one task is given.
 * A filter whose join has no table when the pipeline starts drops nothing. */
#pragma once

#include "exec/operator.h"

/* Whether one of the input's filters comes from a join that has yet to read its build side. */
bool key_filters_are_pending(const Operator *op, size_t input);

/* Sets `task->filters`, in `arena`, if any is ready. */
bool key_filters_start(Task *task, Arena *arena);
/* Pushes the rows that pass to the task's role, and returns as that does. */
bool key_filters_push(Task *task, const Batch *batch);
