/* plan.h - the tasks of a run. A task is a job in one mode for one period, and there is only one
 * of each, however many need it. */
#pragma once

#include "flow/options.h"
#include "flow/tree.h"

#include <sys/types.h>

typedef enum FlowStatus {
    FLOW_WAITING, /* At the end, this means that the run was stopped first. */
    FLOW_RUNNING,
    FLOW_RAN,
    FLOW_SKIPPED,     /* It had finished before. */
    FLOW_GROUPED,     /* It has no action, and its children are done. */
    FLOW_PASSED_OVER, /* Its rules exclude the period. */
    FLOW_FAILED,
    FLOW_BLOCKED, /* Something under it failed. */
    FLOW_STOPPED,
} FlowStatus;

/* What a task's result was made from. If any differs, the result is out of date. */
typedef struct FlowInputs {
    FlowDigest definition;
    FlowDigest script;
    FlowDigest params;
    FlowDigest children; /* Of their stamps. */
} FlowInputs;

typedef struct FlowTask FlowTask;

struct FlowTask {
    FlowMode *mode;
    FlowPeriod period;
    const char *date;
    const char *name; /* For messages. */
    FlowTask **children;
    size_t child_count;
    FlowInputs inputs;

    /* The rest is the run's. */
    FlowStatus status;
    const char *reason; /* For the status, or for running; may be NULL. */
    size_t children_settled;
    FlowDigest stamp;        /* Differs each time that it runs. */
    const FlowTask *failure; /* Itself, or the first that failed under it; else NULL. */
    bool has_waited;
    pid_t worker;
    const char *log; /* NULL until it starts, as is `profile`. */
    const char *profile;
    double started; /* Seconds since 1970, as is `ended`. */
    double ended;
};

typedef struct FlowPlan {
    const FlowOptions *options;
    const FlowTree *tree;
    FlowMode *root;
    FlowTask **tasks; /* Each after its children. */
    size_t count;
} FlowPlan;

/* Fills in the tasks of a linked root, and checks their scripts. Returns an exit status. */
int plan_tasks(FlowPlan *plan);
FlowParams task_params(const FlowPlan *plan, const FlowMode *mode, FlowPeriod period);
