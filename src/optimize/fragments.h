/* fragments.h - a physical plan, cut where rows must change machines.
 *
 * A fragment is a graph that each task of one stage runs on its own partition. Two fragments meet
 * at a node that has a sorter: a NODE_SEND in the first packs one of its inputs as that node would,
 * combiner and all, and a NODE_RECEIVE in the second puts the records into the node's own sorter.
 * Where rows must move and no such node is at hand, a spool is put in. After a RANK, a
 * NODE_RENUMBER adds the ranks that earlier tasks have used.
 *
 * Partitions are in order, so the rows of a relation are those of task 0, then of task 1... */
#pragma once

#include "optimize/graph.h"

typedef struct Fragment {
    Graph graph; /* Its targets are the job's that lie in it, and its NODE_SENDs. */
    size_t index;
    size_t tasks;
    bool in_submitter; /* The submitter runs it, to print or collect rows. */
    NodeRef *needs;    /* The senders of all its NODE_RECEIVEs. */
    size_t need_count;
} Fragment;

typedef struct Fragments {
    Fragment **at;
    size_t count;
} Fragments;

/* Needs the estimates, and each LOAD's `most_tasks`. The fragments hold copies of the nodes, in the
 * graph's arena. */
Fragments graph_cut(Graph *graph, size_t cores);

/* Whether it is a STORE of which each task writes a part. */
static inline bool node_writes_parts(const Node *node)
{
    return node->kind == NODE_STORE && node->plan->store->path;
}
