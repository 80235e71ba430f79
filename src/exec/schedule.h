/* schedule.h - decides which pipeline runs next, until every target has finished or failed. */
#pragma once

#include "exec/operator.h"

void execution_open(Execution *execution, const Job *job);
/* Gives a failure in its context to the targets that had not finished, reports the profile and
 * hands back the warnings. Returns as job_run does. */
bool execution_close(Execution *execution);
/* Builds the job's graph and opens an operator for each node, which checks inputs and outputs.
 * NULL on failure. */
Graph *execution_plan(Execution *execution);
/* For a graph that is already planned, these two take its place. Its targets are the job's. */
void execution_add_operators(Execution *execution, const Graph *graph);
bool execution_open_operators(Execution *execution); /* But for those marked as finished. */

/* All from execution_plan on run inside guarded_run on the job's arena. */
Operator *operator_new(Execution *execution, const Node *node);
bool operator_open(Operator *op);
void operator_close(Operator *op); /* Does nothing unless it is open. */

/* Sets the outcome of each target that fails. */
void schedule_run(Execution *execution);
