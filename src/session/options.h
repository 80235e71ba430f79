/* options.h - what a client chooses with tr_set. One table in options.c has every option. */
#pragma once

#include "base/arena.h"
#include "runtime/settings.h"

typedef struct Words {
    const char **at;
    size_t count;
} Words;

/* What -param and -param_file give, as options and after run, exec and EXPLAIN. */
typedef struct Parameters {
    Words values;
    Words files;
} Parameters;

/* The choices that only the interpreter reads. Those that a job reads are Settings. */
typedef struct Options {
    bool check;
    bool dry_run;
    bool interactive;
    bool bootup;
    bool spare_params;        /* A parameter that the script never uses is not counted. */
    bool refuses_back_quotes; /* In a dry run. */
    Parameters parameters;    /* Those that no script has been given yet. */
    const char *foreign_mode; /* A cluster's mode, which runs here instead. */
    const char *hadoop_file;  /* It is not read. */
    bool on_spark;
    const char *master;       /* Spark's, or NULL. */
    const char *usual_master; /* For the mode. */
    const char *task_program;
    size_t task_memory; /* 0 unless the memory was chosen. */
    size_t memory_shares;
    bool profile;
    const char *profile_file; /* Absolute; NULL for a table among the reports. */
} Options;

typedef struct Session Session;

bool option_set(Session *session, const char *name, const char *value, Error *err);
