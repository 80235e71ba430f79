/* options.h - the command line: Apache Pig's, and our own options.
 * One table in options.c both parses it and prints --help. */
#pragma once

#include <trotter/trotter.h>

/* Those that read a script come first. */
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

/* What the program itself acts on. The other options go to the session. */
typedef struct CommandLine {
    Action action;
    const char *operand; /* Of the option that chose the action, if that takes one. */
    const char *script;  /* A path, or "-". With no `text` either, standard input is read. */
    char *text;          /* From -e. */
    bool interactive;    /* Prompt even where standard input is no terminal. */
    char **arguments;    /* What follows a script that is a Python driver; otherwise NULL. */
    char **options;      /* All that the session was given, each as NAME or NAME=VALUE. */
    size_t option_count;
} CommandLine;

/* Fills in a zeroed `line`, which borrows `argv`. A failure has been reported through `session`. */
bool options_parse(CommandLine *line, int argc, char **argv, TrSession *session);
void options_free(CommandLine *line); /* Even after a failure. */
void options_print_help(FILE *out);
