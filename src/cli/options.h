/* options.h - the command line: Apache Pig's, and our own options.
 * One table in options.c both parses it and prints --help. */
#ifndef TROTTER_CLI_OPTIONS_H
#define TROTTER_CLI_OPTIONS_H

#include "base/arena.h"
#include "base/buffer.h"
#include "runtime/settings.h"

typedef enum Action {
    ACTION_RUN,
    ACTION_CHECK,
    ACTION_DRY_RUN,
    ACTION_HELP,
    ACTION_VERSION,
    ACTION_FUNCTIONS,
    ACTION_SPARK_TASK,
    ACTION_NEW_PLUGIN,
} Action;

typedef struct Words {
    const char **at;
    size_t count;
} Words;

/* What -param and -param_file give, here and after run, exec and EXPLAIN. */
typedef struct Parameters {
    Words values;
    Words files;
} Parameters;

typedef struct Options {
    Action action;
    const char *script;      /* A path, or "-". With no `text` either, standard input is read. */
    const char *text;        /* From -e. */
    bool interactive;        /* Prompt even where standard input is no terminal. */
    const char *plugin_name; /* From --new-plugin. */
    Parameters parameters;
    const char *foreign_mode; /* From -x: a cluster's mode, which runs here instead. */
    const char *hadoop_file;  /* From -conf. It is not read. */
    bool on_spark;
    const char *master;         /* Spark's, or NULL. */
    const char *shipped_folder; /* For ACTION_SPARK_TASK. */
    bool memory_given;
    bool profile;
    const char *profile_file; /* Absolute; NULL for a table on standard error. */
    Settings settings;
} Options;

/* Borrows `argv`; all else lives in `arena`. */
bool options_parse(Options *options, int argc, char **argv, Arena *arena, Error *err);
void options_print_help(Buffer *out);

#endif
