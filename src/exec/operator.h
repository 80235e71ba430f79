/* operator.h - the parts of a running job.
 *
 * An Operator is the state of one Node that all threads share. A Task is one thread's state for one
 * of its roles. Each input of an operator either passes rows straight on (a filter, the probe of a
 * join table) or keeps them (a sorter, a STORE); an operator that has kept all its input may then
 * become a source. A pipeline is a source with the tree of tasks that its rows flow through, and
 * pipelines run one at a time, each on all threads.
 *
 * A source's rows come in numbered slices. Threads claim them in order and handle them side by
 * side, so a task that needs its rows in order calls context_await_turn.
 *
 * The callbacks that take an Operator run on the job's own thread, between pipelines. */
#pragma once

#include "exec/job.h"
#include "exec/operators/bloom.h"
#include "expr/generator.h"
#include "fs/commit.h"
#include "optimize/graph.h"

typedef struct ActiveFilter ActiveFilter;
typedef struct Operator Operator;
typedef struct Packing Packing;
typedef struct Shuffle Shuffle;
typedef struct Task Task;
typedef struct Worker Worker;

/* What all the operators of a job share. */
typedef struct Execution {
    const Job *job;
    const Graph *graph;
    const Shuffle *shuffle; /* In a task of a cluster. */
    Arena memory;           /* Holds the graph and the operators. */
    GuardedArena arena;
    Workspace workspace;
    Context context; /* Of the job's own thread. */
    size_t threads;
    Budget tables;        /* For join tables. */
    Operator **operators; /* Each after all that it needs. */
    size_t operator_count;
    size_t first_unfinished;
    Operator *just_finished; /* A list of those whose inputs have not yet been told. */
    PointerMap by_node;
    uint64_t next_slice;
    size_t stages_run;
} Execution;

/* A role of an operator. Failures land in the task's context. Every callback is optional but
 * `push`, or for a source `claim` and `produce`. */
typedef struct Role {
    size_t state_size;                               /* Of Task.state, which starts out zeroed. */
    bool (*prepare)(Operator *op, Context *context); /* Before each pipeline that it is in. */
    bool (*start)(Task *task);
    void (*stop)(Task *task); /* Follows start, even a failed one. */

    /* For an input */
    bool passes_rows_on;
    bool takes_memory; /* It has a share of the budget, in Task.memory. */
    bool stops_early;
    /* False with no failure means that it wants no more rows. */
    bool (*push)(Task *task, const Batch *batch);
    bool (*end_slice)(Task *task);
    bool (*flush)(Task *task); /* After the thread's last slice. */

    /* For a source */
    const char *verb;
    bool (*claim)(Task *task); /* One thread at a time. False at the end. */
    bool (*produce)(Task *task);
    double (*progress)(const Operator *op);
} Role;

typedef struct OperatorType {
    size_t state_size; /* Of Operator.state, which starts out zeroed. */
    /* Before any data is read. */
    bool (*open)(Operator *op, Context *context);
    void (*close)(Operator *op); /* Once, as early as can be; also after a failed open. */
    /* If its inputs go into a sorter: how one is packed. A NODE_SEND does that in its place. */
    Packing (*packing)(GuardedArena *arena, const Node *node, size_t input);
    const Role *input; /* For all inputs, unless */
    const Role *(*choose_input)(const Operator *op,
                                size_t input); /* gives it; NULL means not yet. */
    bool (*input_done)(Operator *op, size_t input, Context *context);
    const Role *source;
    bool (*source_done)(Operator *op, Context *context); /* Optional; before its readers finish. */
} OperatorType;

typedef struct Edge {
    Operator *reader;
    size_t input;
} Edge;

typedef struct Usage {
    uint64_t rows;
    double seconds;
    uint64_t spilled;
    uint64_t slices;
    uint64_t merge_passes;
} Usage;

struct Operator {
    const OperatorType *type;
    const Node *node;
    Execution *execution;
    void *state;

    Operator **inputs;
    size_t inputs_done;
    Edge *readers;
    size_t reader_count;
    Operator **awaited; /* It takes no input until these have finished. */
    size_t awaited_count;
    Error *outcome; /* Of a target. */
    Commit *commit; /* Of a STORE to a path. It outlasts `close`, until commit_outputs. */

    Bloom bloom;                  /* For the KeyFilters that it owns, or empty; see bloom_of_key. */
    const WholeRange *key_ranges; /* Of a JOIN that has a `bloom`: one for each key. */

    bool passed_rows_on;
    atomic_bool satisfied; /* It wants no more rows. */
    bool finished;
    bool failed;
    size_t dependants; /* Uses of it, as an input or a scalar, by operators that are unfinished. */
    Operator *next_finished;
    bool is_open;
    Usage usage;
    uint64_t *fused_rows; /* For each of the node's `fused`. */
};

struct Task {
    Operator *op;
    const Role *role;
    size_t input;
    void *state;
    Context *context;
    size_t memory;
    Worker *worker;
    ActiveFilter *filters; /* See key_filter.h. */
    bool gathers_keys;
    Task *first_reader;
    Task *next_sibling;
    bool started;
    Usage usage;
};

/* Hands a batch to each reader. False on failure, and when no reader wants more. */
bool task_emit(Task *task, const Batch *batch);
BatchSink task_sink(Task *task); /* The same, as a sink. */
/* A shorter wait than context_await_turn: only until each earlier slice has ended its turn at this
 * task, which it does in `end_slice`. */
bool task_await_turn(Task *task);
void task_end_turn(Task *task);
/* How far through its source the slice in hand starts, from 0 to 1. */
double task_share(const Task *task);
/* For adding to an operator's figures while a task stops. */
void task_lock(const Task *task);
void task_unlock(const Task *task);

/* Gives expressions the job's scalars. */
ExprGlobals operator_globals(const Operator *op);

extern const OperatorType load_operator, rows_operator, compute_operator, group_operator,
    join_operator, union_operator, order_operator, limit_operator, rank_operator, stream_operator,
    scalar_operator, store_operator, collect_operator, assert_operator, send_operator,
    receive_operator, renumber_operator;

const OperatorType *operator_type(NodeKind kind);
Operator *operator_of(const Execution *execution, const Node *node);

void operator_discard_output(Operator *op);      /* Closes its `commit`, if it has one. */
bool operator_prints(const Operator *op);        /* Whether it is a STORE to standard output. */
double operator_input_size(const Operator *op);  /* Of an open LOAD, in bytes. */
int64_t operator_ranks_used(const Operator *op); /* Of a RANK: a new key would get one more. */
