/* stages.h - a job's graph, cut where rows must change machines.
 *
 * A stage is a tree of steps that each of its tasks runs on its own partition. Where two stages
 * meet, one operator that has a sorter is split in two: a STEP_SEND fills the sorter as a local run
 * would, combiner and all, and sends its records off; a step of the later stage gets them into a
 * sorter of its own, and carries on. Where rows must move and no such operator is at hand, a spool
 * is put in.
 *
 * Partitions are in order, so the rows of a relation are those of task 0, then of task 1...
 * The cut depends on its arguments alone, so every process arrives at the same stages. */
#ifndef TROTTER_CLUSTER_STAGES_H
#define TROTTER_CLUSTER_STAGES_H

#include "optimize/graph.h"

/* What the submitter has found out about a node. */
typedef struct NodeFacts {
    double size;       /* As in Operator. */
    size_t build;      /* Of a JOIN: the input that goes first. */
    size_t most_tasks; /* Of a LOAD: the pieces that its files can be cut into. */
} NodeFacts;

typedef enum Routing {
    ROUTE_BY_HASH,
    ROUTE_BY_RANGE,
    ROUTE_IN_ORDER, /* Each sending task has a receiving task of its own. */
    ROUTE_TO_ALL,   /* Through a file, which the submitter gathers. */
} Routing;

typedef enum StepKind {
    STEP_RUN,      /* The node's operator. */
    STEP_SEND,     /* One input of that operator, as far as its sorter. */
    STEP_RENUMBER, /* Adds the ranks that earlier tasks have used to a RANK's first column. */
} StepKind;

typedef struct ClusterStage ClusterStage;
typedef struct ClusterStep ClusterStep;

struct ClusterStep {
    StepKind kind;
    const Node *node;
    ClusterStage *stage;
    size_t index;        /* In its stage. */
    ClusterStep *writer; /* The step of the same stage whose rows it takes, or NULL, */
    size_t input;        /* as this input of the node. */

    Routing routing;       /* Of what it sends or receives. */
    size_t partitions;     /* STEP_SEND: the tasks that receive. */
    ClusterStep **senders; /* Their records are put in its sorter first, in this order. */
    size_t sender_count;
    const ClusterStep *ranker; /* STEP_RENUMBER: the RANK. */
};

struct ClusterStage {
    size_t index;
    size_t tasks;
    bool at_home;        /* The submitter runs it, to print or collect rows. */
    ClusterStep **steps; /* Each after those that it needs. The first gives the partition's rows. */
    size_t step_count;
    ClusterStep **needs; /* The senders of all its steps. */
    size_t need_count;
};

typedef struct Stages {
    ClusterStage **at;
    size_t count;
} Stages;

/* `facts` has an entry for each node. The stages live in the graph's arena. */
Stages stages_cut(Graph *graph, const NodeFacts *facts, size_t cores);

/* Whether rows end there: a sender or a target. */
static inline bool step_is_sink(const ClusterStep *step)
{
    NodeKind kind = step->node->kind;
    return step->kind == STEP_SEND || kind == NODE_STORE || kind == NODE_COLLECT ||
           kind == NODE_ASSERT;
}

/* Whether it is a STORE of which each task writes a part. */
static inline bool step_writes_parts(const ClusterStep *step)
{
    return step->node->kind == NODE_STORE && !step->stage->at_home;
}

#endif
