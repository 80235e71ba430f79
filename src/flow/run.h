/* run.h - takes a plan's tasks in order, each once its children have settled. */
#pragma once

#include "flow/state.h"

/* Returns an exit status. If signals_pending then has one, the run was stopped by it. */
int run_plan(const FlowPlan *plan, FlowState *state);
int print_plan(const FlowPlan *plan, FlowState *state); /* For --dry-run. It writes no file. */
