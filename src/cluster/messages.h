/* messages.h - what the tasks of a stage are asked to do, and what each reports back.
 * A task gets its fragment of the physical plan as the submitter has rewritten and cut it, so it
 * plans nothing. Each function here writes or reads, as the Wire is set. */
#pragma once

#include "cluster/wire.h"
#include "exec/operators/exchange.h"
#include "optimize/fragments.h"

/* One entry of the submitter's registry. With neither `shipped` nor `source`, it is builtin. */
typedef struct Library {
    const char *shipped; /* The name under which a plugin has travelled. */
    const char *origin;  /* What a host makes the entry from: see host/host.h. */
    const char *source;
    size_t source_length;
    const char **files; /* The names under which they have travelled. */
    size_t file_count;
    bool has_file_systems;
    const TrPlugin *tables; /* In this process; a task loads them when it first needs them. */
} Library;

/* The files that a node works on, from which each task works out its own. */
typedef struct NodeFiles {
    InputFile *files; /* LOAD: listed once, so that all tasks divide the same. */
    size_t file_count;
    const char *ticket;   /* STORE: see fs/commit.h. */
    const char **shipped; /* STREAM: for each of its files, "NAME IT HAS TRAVELLED UNDER#NAME", */
    size_t shipped_count; /* or NULL for one that has stayed. */
} NodeFiles;

typedef struct TaskRequest {
    Settings settings;
    const char *folder; /* The submitter's working folder. */
    int64_t started_millis;
    uint64_t seed;
    Library *libraries;
    size_t library_count;

    Fragment fragment; /* These travel last, with code_fragment. */
    NodeFiles *nodes;
} TaskRequest;

typedef struct NodeReport {
    const Error *failure; /* Of a target. */
    Usage usage;
    uint64_t *fused_rows;
    size_t fused_count;
    Commit *commit;     /* STORE: the task's own, which does not travel; NULL if it has ended. */
    const char *token;  /* The parts that it has made, if any. */
    int64_t ranks_used; /* RANK */
} NodeReport;

typedef struct TaskReport {
    NodeReport *nodes;
    Sent *sent; /* Also for each node. */
    size_t node_count;
    Warnings warnings; /* Once read, they lie in the Wire's arena. */
} TaskReport;

typedef struct TaskWire {
    Wire wire; /* First, so that a WireCoder finds the rest. */
    TaskRequest *request;
    Registry *registry;         /* A task's, for the libraries, */
    const char *shipped_folder; /* which are here. */
} TaskWire;

/* A task takes on the submitter's environment between the two halves of its request, as reading
 * the fragment loads plugins and time zones. */
bool code_environment(TaskWire *wire);
bool code_fragment(TaskWire *wire);
bool code_report(TaskWire *wire, TaskReport *report);
