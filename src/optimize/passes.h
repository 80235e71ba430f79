/* passes.h - the steps of graph_build, and the tools that they share. Private to the rewrites.
 * Each pass expects a linked graph, and may leave it unlinked. */
#pragma once

#include "optimize/graph.h"

void lower_targets(Graph *graph, const Plan *const *targets, size_t count);
void find_positions(Graph *graph);       /* Sets `furthest`, before any rewrite. */
void find_partition_tests(Graph *graph); /* Likewise `partition_test`, */
void find_whole_rows(Graph *graph);      /* and `whole_rows`. */
void fuse_computes(Graph *graph);  /* Merges neighbouring NODE_COMPUTEs, and simplifies them. */
void push_filters(Graph *graph);   /* Filters before a JOIN or ORDER rather than after. */
void push_limits(Graph *graph);    /* Tells an ORDER how few rows will be read. */
void prune_columns(Graph *graph);  /* Sets `live`, and drops the work for dead columns. */
void combine_groups(Graph *graph); /* Turns bags that only feed aggregates into aggregates. */
void narrow_bags(Graph *graph);    /* Leaves out of a GROUP's bags the fields that nothing reads. */
void trim_bags(Graph *graph);      /* Tells a GROUP how few rows of a bag will be read. */
void push_predicates(Graph *graph);    /* Tells a LOAD which rows it may skip. */
void push_nested_fields(Graph *graph); /* Tells a LOAD which nested fields are read. */
void place_pig_tasks(Graph *graph);    /* After all rewrites, and also without them. */
void place_key_filters(Graph *graph);  /* Once the build sides are chosen. */
void simplify_node(Graph *graph, Node *node);
/* Has each statement compute its equal expressions once, and so count their bad data once. They
 * then have one place in the script. Before all rewrites, and also without them. */
void share_equal_parts(Graph *graph);
/* The value of a pure expression that reads no row, or NULL if it fails or meets bad data. */
const Expr *expr_fold(Graph *graph, const Expr *expr);

/* The part files of the plan's rows, which follow its last shuffle. */
StoreLayout plan_layout(const Plan *plan, const Settings *settings);

/* Lists the nodes that the targets need, and gives each its readers and scalars. */
void graph_link(Graph *graph);

/* `input` may be NULL. The node has no columns yet; an input starts with all its own as `fields`.
 */
Node *graph_node(Graph *graph, NodeKind kind, const Plan *plan, Node *input);
NodeInput *node_add_input(Graph *graph, Node *node, Node *input);
size_t node_add_column(Graph *graph, Node *node, Field type);

Node *compute_identity(Graph *graph, const Plan *plan, Node *input); /* With one for each column. */
size_t compute_add(Graph *graph, Node *compute, const Expr *expr);   /* Returns its column. */
const Expr *node_column(Graph *graph, const Node *node, size_t column);
/* A DISTINCT of all the input's columns. */
Node *distinct_new(Graph *graph, const Plan *plan, Node *input);

/* Whether it is a GROUP with a bag, and all its readers are NODE_COMPUTEs. */
bool group_has_bags_for_computes(const Node *node);
bool has_calls_per_task(Graph *graph); /* Of any PER_PIG_TASK function. */
bool compute_flattens(const Node *node);

Columns columns_up_to(Graph *graph, size_t count);
