/* pipeline.h - runs one source, and the tree of tasks below it, on all threads. */
#pragma once

#include "exec/operator.h"

/* What each thread makes a Task of. */
typedef struct Stage {
    Operator *op;
    const Role *role;
    size_t input;
    size_t parent; /* An earlier stage. The first is the source, and has none. */
} Stage;

/* The most stages of one pipeline that may take memory. It depends on the budget alone. */
size_t pipeline_most_memory_stages(const Settings *settings);

/* Of several failures, the context gets the one that comes first in the input. */
bool pipeline_run(const Stage *stages, size_t count, Context *context);
