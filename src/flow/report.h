/* report.h - tells how a run went: to people on standard error, and to programs in JSON. */
#pragma once

#include "flow/plan.h"

void report_failed_task(const FlowTask *task); /* With the end of its log. */
void report_bad_data(const FlowTask *task);    /* If it met any. */
void report_failures(const FlowPlan *plan, const char *path);

/* False once it has said why. */
bool report_write(const FlowPlan *plan, const char *status, double started, const char *path);
