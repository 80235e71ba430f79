/* parcel.h - what the tasks of a stage are told, and what each reports back.
 * A task gets the logical plan and builds the graph itself, so no statement of the script runs
 * twice. Each function here writes or reads, as the Wire is set. */
#ifndef TROTTER_CLUSTER_PARCEL_H
#define TROTTER_CLUSTER_PARCEL_H

#include "cluster/stages.h"
#include "cluster/wire.h"
#include "exec/operator.h"

typedef struct Bytes {
    const char *at;
    size_t length;
} Bytes;

/* One entry of the submitter's registry. With neither `shipped` nor `source`, it is builtin. */
typedef struct Library {
    const char *shipped; /* The name under which a plugin has travelled. */
    const char *origin;  /* The path and the text of a Python file. */
    Bytes source;
    const TrPlugin *tables; /* In this process; a task loads them when it first needs them. */
} Library;

/* What a step needs that the plan does not tell. */
typedef struct StepOrders {
    InputFile *files; /* LOAD: listed once, so that all tasks divide the same. */
    size_t file_count;
    Bytes *bounds; /* ROUTE_BY_RANGE: the first key of each partition but the first. */
    size_t bound_count;
    const char *gathered;  /* ROUTE_TO_ALL: the name of the file of blocks. */
    int64_t *ranks_before; /* STEP_RENUMBER: for each task. */
    size_t rank_count;
    const char *attempts; /* STORE: the folder in which each attempt makes its own. */
    const char **shipped; /* STREAM: for each of its files, "NAME IT HAS TRAVELLED UNDER#NAME", */
    size_t shipped_count; /* or NULL for one that has stayed. */
} StepOrders;

typedef struct Parcel {
    Settings settings;
    const char *folder; /* The submitter's working folder. */
    int64_t started_millis;
    uint64_t seed;
    Library *libraries;
    size_t library_count;

    const Plan *const *targets; /* These travel last, with parcel_plans. */
    size_t target_count;
    NodeFacts *facts;
    size_t node_count;
    size_t cores;

    size_t stage;
    StepOrders *steps;
    size_t step_count;
} Parcel;

typedef struct StepReport {
    const Error *failure; /* Of a sink. */
    Usage usage;
    uint64_t *absorbed_rows;
    size_t absorbed_count;
    uint64_t sent_rows;
    uint64_t sent_bytes;
    Buffer samples;     /* ROUTE_BY_RANGE: see Outbound. */
    const char *part;   /* STORE: the folder that it has committed, if any. */
    size_t part_files;  /* How many files that holds. */
    int64_t ranks_used; /* RANK */
} StepReport;

typedef struct Report {
    StepReport *steps;
    size_t step_count;
    Warnings warnings; /* Once read, they lie in the Wire's arena. */
} Report;

typedef struct ParcelWire {
    Wire wire; /* First, so that a visit finds the rest. */
    Parcel *parcel;
    Registry *registry;         /* A task's, for the libraries, */
    const char *shipped_folder; /* which are here. */
} ParcelWire;

bool parcel_orders(ParcelWire *wire);
bool parcel_plans(ParcelWire *wire);
bool parcel_report(ParcelWire *wire, Report **report);

#endif
