/* graph.h - the physical plan of one job: the logical plan lowered to what the runtime offers.
 *
 * Only NODE_COMPUTE evaluates expressions on rows; every other node names columns by position.
 * A column keeps its position even when nothing reads it, and is then simply not `live`.
 * The plan carries the decisions, and the operators follow them. The rewrites change it in place,
 * graph_estimate adds sizes and build sides, and for a cluster fragments.h cuts it up. While a
 * pipeline runs it is read-only, and threads share it.
 *
 * A pass over the kinds is a switch with no default, so that the compiler finds one it lacks. */
#pragma once

#include "base/pointer_map.h"
#include "format/store.h"
#include "plan/plan.h"

/* Each kind, its name, and the OperatorType that runs it. The last three are only in a cluster's
 * fragments: see fragments.h. */
#define NODE_KINDS(X)                                                                              \
    X(NODE_LOAD, "load", load_operator)                                                            \
    X(NODE_ROWS, "rows", rows_operator)                                                            \
    X(NODE_COMPUTE, "compute", compute_operator) /* FILTERs and FOREACHes */                       \
    X(NODE_GROUP, "group", group_operator)       /* key parts, then bags and aggregates */         \
    X(NODE_JOIN, "join", join_operator)          /* the `fields` of both inputs */                 \
    X(NODE_UNION, "union", union_operator)                                                         \
    X(NODE_ORDER, "order", order_operator)                                                         \
    X(NODE_SPOOL, "spool", order_operator) /* holds rows until their reader is ready */            \
    X(NODE_LIMIT, "limit", limit_operator)                                                         \
    X(NODE_RANK, "rank", rank_operator)                                                            \
    X(NODE_STREAM, "stream", stream_operator)                                                      \
    X(NODE_SCALAR, "scalar", scalar_operator) /* keeps the row that an EXPR_SCALAR reads */        \
    X(NODE_STORE, "store", store_operator)                                                         \
    X(NODE_COLLECT, "collect", collect_operator)                                                   \
    X(NODE_ASSERT, "assert", assert_operator)                                                      \
    X(NODE_SEND, "send", send_operator)                                                            \
    X(NODE_RECEIVE, "receive", receive_operator)                                                   \
    X(NODE_RENUMBER, "renumber", renumber_operator)

#define NODE_ENUMERATOR(kind, name, type) kind,
typedef enum NodeKind {
    NODE_KINDS(NODE_ENUMERATOR)
} NodeKind;

#define NO_COLUMN SIZE_MAX
#define PIG_TASK_SIZE (128 * MIB) /* Of a LOAD's files. */

typedef struct Node Node;

typedef struct Columns {
    size_t *at;
    size_t count;
} Columns;

/* An aggregate that a GROUP computes as the rows arrive, with no bag. */
typedef struct Aggregate {
    const Binding *binding;
    size_t argument;  /* The tuple, or its first field if the function reads no more; or none. */
    size_t condition; /* Only rows for which it is true count; or NO_COLUMN. */
    size_t output;
} Aggregate;

/* Rows may be dropped if a column's value is not among one key's values in the input that a
 * JOIN or a GROUP, at this step or later, reads first. */
typedef struct KeyFilter {
    const Node *owner;
    size_t key;
    size_t column;
    bool feeds_table; /* The rows that pass go on to fill a table or another filter. */
} KeyFilter;

typedef struct NodeInput {
    Node *node;
    Columns keys;
    Columns fields; /* What is passed on, or put in the bag. In a bag, NO_COLUMN gives a null. */
    bool outer;
    KeyFilter *key_filters;
    size_t key_filter_count;

    /* GROUP: an input gives either a bag or aggregates. */
    size_t side;    /* Keys that hold a null match only within a side. */
    size_t bag;     /* Its output column, or NO_COLUMN. */
    bool ragged;    /* The one field is the bag's tuple. */
    size_t top;     /* If not 0, only this many tuples of the bag are read: */
    BagOrder order; /* the first in this order. */
    Aggregate *aggregates;
    size_t aggregate_count;
} NodeInput;

/* A statement that has been fused into a NODE_COMPUTE. */
typedef struct FusedStep {
    const char *alias;
    size_t conditions; /* Its rows are those that pass this many of the conditions. */
} FusedStep;

/* What the columns of a partition must pass: a condition, or else all or any of the parts. */
typedef struct PartitionTest {
    const Expr *condition; /* On the LOAD's columns. */
    const bool *reads;     /* For each partition key, whether the condition does. */
    bool any;
    const struct PartitionTest **parts;
    size_t count;
} PartitionTest;

typedef enum Routing {
    ROUTE_BY_HASH,
    ROUTE_BY_RANGE,
    ROUTE_IN_ORDER, /* Each sending task has a receiving task of its own. */
    ROUTE_TO_ALL,   /* Through a file, which the submitter gathers. */
} Routing;

/* A node of another fragment. */
typedef struct NodeRef {
    size_t fragment;
    size_t index;
} NodeRef;

typedef struct KeyBound {
    const char *key;
    size_t length;
} KeyBound;

/* How rows move between tasks. */
typedef struct Exchange {
    Routing routing;
    size_t partitions;    /* SEND: the tasks that receive. */
    const Node *consumer; /* SEND: a copy of the node that takes the records, with no links, */
    size_t input;         /* and as which of its inputs. */
    NodeRef *senders;     /* RECEIVE: in the order of their records. RENUMBER: the RANK. */
    size_t sender_count;

    /* The submitter adds these once the senders have run. */
    KeyBound *bounds; /* ROUTE_BY_RANGE: the first key of each partition but the first. */
    size_t bound_count;
    const char *gathered;  /* ROUTE_TO_ALL: the name of the file of blocks. */
    int64_t *ranks_before; /* RENUMBER: for each task. */
    size_t rank_count;
} Exchange;

/* What an operator reads here must also be listed in cluster/encoding.c. */
struct Node {
    NodeKind kind;
    const Plan *plan; /* Its origin, for the alias, the place and what else does not change. */
    NodeInput *inputs;
    size_t input_count;
    Field *types; /* Of its columns. */
    size_t width;
    bool *live;

    const Expr **conditions; /* COMPUTE; see Projection. */
    size_t condition_count;
    Item *items;
    size_t item_count;
    bool ragged;
    FusedStep *fused;
    size_t fused_count;
    uint64_t top;         /* ORDER and LIMIT: if not 0, at most this many rows will be read. */
    Span used_at;         /* SCALAR: the first place where the script reads it. */
    const Expr *furthest; /* LOAD without a schema: the highest $n that is read, or NULL. */
    const TrPredicate *predicates; /* LOAD: the first that its rows must pass, or NULL. */
    KeyFilter *key_ranges; /* LOAD: the least and greatest of these keys become predicates too. */
    size_t key_range_count;
    const PartitionTest *partition_test; /* LOAD, or NULL. A task is given its files instead. */
    TrWanted nested;                     /* LOAD: these two as in TrScan. */
    bool whole_rows;
    StoreLayout layout; /* STORE */
    Exchange exchange;
    /* If not 0, its rows start tasks of their own: see pig_tasks.c. A SPOOL makes this many. */
    size_t pig_tasks;
    bool follows_pig_tasks; /* COMPUTE: its PER_PIG_TASK calls may meet several. */

    bool has_no_table; /* JOIN: its inputs meet in the merge, even if one would fit a table. */
    bool filters_keys; /* It owns some KeyFilter. */
    double size;       /* An estimate of the bytes that it gives; NAN if an input is missing. */
    double kept;       /* A guess at the share of those that its filters and earlier ones leave. */
    size_t build; /* The input that is read first: for a JOIN's table, or for `filters_keys`. */
    size_t most_tasks; /* LOAD on a cluster: the pieces that its files can be cut into. */

    /* Set by graph_link, or in a fragment by graph_cut, which leaves out the readers. */
    size_t fragment;
    size_t index;   /* In its graph. */
    size_t number;  /* From 1, in the uncut graph; 0 for a spool or a RENUMBER. */
    Node **readers; /* Once for each input that it is. */
    size_t reader_count;
    Node **scalars;
    size_t scalar_count;
};

typedef struct Graph {
    GuardedArena *arena;   /* Holds it all. */
    GuardedArena *scratch; /* For what no later rewrite needs. Outside graph_build it is `arena`. */
    const Settings *settings;
    Node **targets;
    size_t target_count;
    Node **nodes; /* Each after all that it needs. */
    size_t node_count;
    PointerMap scalars; /* The NODE_SCALAR of each relation that is used as one. */
    PointerMap facts;   /* For expr_facts. */
} Graph;

/* Lowers the targets, and rewrites them if the settings allow. */
Graph *graph_build(const Plan *const *targets, size_t count, const Settings *settings,
                   GuardedArena *arena);

/* Given each LOAD's `size`, estimates the other nodes' and plans the joins. */
void graph_estimate(Graph *graph);
/* Plans the joins again for a cluster, which has no key filters, and can send a build side to all
 * tasks only if it is sure to be small. */
void graph_plan_cluster_joins(Graph *graph);

/* A NODE_SPOOL of a node's live columns. It is not linked, not even to that node. */
Node *graph_spool(GuardedArena *arena, const Node *input);

/* The number under which the node's suspicions are kept; see Evidence. */
static inline size_t node_owner(const Node *node)
{
    return node->number;
}

/* The Context.pig_task of a source's first rows. Its later tasks count up from there. */
static inline uint64_t node_first_pig_task(const Node *node)
{
    return node->pig_tasks ? (uint64_t)node->number << 32 : 0;
}

const char *node_kind_name(NodeKind kind);
