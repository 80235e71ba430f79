/* tree.h - the jobs of a tree, as their files define them. docs/flow.md has the format.
 * The tree's folder is the working folder. Only the files that a run can reach are read, and their
 * mistakes go to mistake_at. */
#pragma once

#include "flow/params.h"
#include "flow/support.h"

#include <jansson.h>

typedef struct FlowJob FlowJob;
typedef struct FlowMode FlowMode;

typedef enum FlowActionKind {
    FLOW_NO_ACTION,
    FLOW_SCRIPT,
    FLOW_PIG,
    FLOW_COMMAND
} FlowActionKind;

typedef struct FlowAction {
    FlowActionKind kind;
    const char *text;
    const char *file; /* Where the text is, */
    size_t line;      /* and where it starts. */
} FlowAction;

/* Each set has a bit for each member, and an empty one allows all. */
typedef struct FlowRules {
    uint32_t periods;
    uint32_t days_of_week;  /* From Sunday. */
    uint32_t days_of_month; /* Bit 0 is the last day. */
    FlowDate from;
    FlowDate until;
} FlowRules;

typedef struct FlowChild {
    const char *job_name;
    const char *mode_name;
    int period; /* A PeriodKind, or -1 for the parent's. */
    const char *place;
    FlowMode *mode; /* Set by tree_link. */
} FlowChild;

struct FlowMode {
    FlowJob *job;
    const char *name;
    FlowAction action;
    FlowChild *children;
    size_t child_count;
    FlowParams params;
    FlowRules rules;
    bool alert;
    FlowDigest definition; /* Of what the keys mean, so comments and layout do not count. */

    bool is_linked;
    FlowMode *linking;                /* The child that tree_link is inside, which shows a cycle. */
    FlowDigest scripts[PERIOD_KINDS]; /* The plan's: see script_check. */
};

struct FlowJob {
    const char *name;
    FlowMode *modes;
    size_t mode_count;
    bool is_faulty;

    int lock;       /* The state's: see state_lock. */
    size_t holders; /* The tasks that share the lock. */
};

typedef struct FlowTree {
    FlowParams params;
    const char *on_failure; /* Or NULL, as is the next. */
    const char *on_finish;
    FlowJob **jobs;
    size_t job_count;
    json_t *job_numbers; /* By name. */
} FlowTree;

void tree_open(FlowTree *tree); /* Reads _tree.yaml, if there is one. */
void tree_close(FlowTree *tree);

const char *job_name_fault(const char *name); /* Why there is no such job, or NULL. */
/* Prints a hint from the jobs in the top two levels of the tree. */
void tree_suggest_job(const char *typed);
FlowJob *tree_job(FlowTree *tree, const char *name);      /* The name has no fault. */
FlowMode *job_mode(const FlowJob *job, const char *name); /* Or NULL. */
void job_suggest_mode(const FlowJob *job, const char *typed);

/* Reads all that lies under a mode, whatever the dates, and finds the cycles. */
void tree_link(FlowTree *tree, FlowMode *mode);

/* The key that rules the period out, or NULL if the mode applies. */
const char *rules_exclude(const FlowRules *rules, FlowPeriod period);
