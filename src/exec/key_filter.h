/* key_filter.h - applies an input's KeyFilters to the batches that one task is given.
 * A filter whose Bloom filter is not complete when the pipeline starts drops nothing. */
#pragma once

#include "exec/operator.h"

/* Whether one of the input's filters has an owner that has yet to read its first input. */
bool key_filters_are_pending(const Operator *op, size_t input);

/* For an owner that has no table to make its `bloom` from: has that filled as the rows arrive. */
void key_filters_gather(Operator *op);

/* A LOAD's predicates, followed by the ranges of those of its key filters that are ready. */
const TrPredicate *key_filters_predicates(const Operator *load);

/* Sets `task->filters`, in `arena`, if any is ready, and `task->gathers_keys`. */
bool key_filters_start(Task *task, Arena *arena);
/* Pushes the rows that pass to the task's role, and returns as that does. */
bool key_filters_push(Task *task, const Batch *batch);
