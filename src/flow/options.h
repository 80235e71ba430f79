/* options.h - the command line of trotter-flow. */
#pragma once

#include "flow/params.h"

typedef struct FlowOptions {
    const char *job;
    const char *mode; /* Or NULL, as are the next two. */
    const char *tree;
    const char *state;
    PeriodRange periods;
    FlowParams params;
    FlowParams session; /* For tr_set, in order; a name may recur, and a value may be NULL. */
    size_t jobs;
    bool force;
    bool dry_run;
    bool verbose;
    bool help;
    bool version;
} FlowOptions;

bool flow_options_parse(FlowOptions *options, int argc, char **argv); /* Says what is wrong. */
void flow_options_print_help(void);
