/* summarize.h - SUMMARIZE: each column's type, nulls, distinct values, least, greatest and mean.
 * The figures are exact, and come from one GROUP, so they need one job and bounded memory. */
#pragma once

#include "plan/planner.h"
#include "session/display/table.h"

typedef struct ColumnSummary {
    const Field *schema; /* Of the relation. */
    Type slots[TYPE_COUNT];
    size_t slot_count;
    int64_t rows;
    TextTable table; /* The caller frees it. */
} ColumnSummary;

/* The target of a job that fills `summary`, which must stay where it is. NULL after an error. */
const Plan *summarize_plan(ColumnSummary *summary, Planner *planner, const Plan *relation,
                           Span where, Error *err);
bool summarize_print(ColumnSummary *summary, DisplayStyle look, Buffer *out, Error *err);
