/* schedule.h - decides which pipeline runs next, until every target has finished or failed. */
#ifndef TROTTER_EXEC_SCHEDULE_H
#define TROTTER_EXEC_SCHEDULE_H

#include "exec/operator.h"

/* The job's arena is under a guard. */
Operator *operator_new(Execution *execution, const Node *node);
bool operator_open(Operator *op);
void operator_close(Operator *op); /* Does nothing unless it is open. */

/* Sets the outcome of each target that fails. */
void schedule_run(Execution *execution);

#endif
