/* explain.h - EXPLAIN: a plan as it was written, and as it would run. */
#pragma once

#include "plan/plan.h"

/* `dot` asks for Graphviz rather than a numbered list of steps. `in_stages` adds the plan as
 * it would be cut for a cluster. */
bool explain_plans(const Plan *const *targets, size_t count, const Settings *settings,
                   bool in_stages, bool dot, FILE *out, Error *err);
