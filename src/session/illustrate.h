/* illustrate.h - takes a few real input rows through every step of a plan.
 *
 * The rows are found by trial, so no operator needs to know where a row came from. A trial runs the
 * plan on some input rows and notes what each step shows: a row, a second row, and for a FILTER,
 * GROUP or DISTINCT a row dropped or merged. The search takes ever more of each input's first rows
 * until every step shows all that, and then throws out halves, quarters and at last single rows for
 * as long as nothing that was shown is lost. What is left survives the filters and meets in the
 * joins. sample.h bounds a trial, and their number is limited too. */
#pragma once

#include "plan/plan.h"
#include "session/display/console.h"

/* Adds a table for each statement that the targets, which are STOREs or DUMPs, depend on. */
bool illustrate(const Plan *const *targets, size_t target_count, const Settings *settings,
                DisplayStyle look, Buffer *out, Error *err);
