#include "optimize/fragments.h"

#include "optimize/passes.h"
#include "optimize/transform.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_SPLIT_PROPERTY "trotter.spark.least.split"
#define BROADCAST_PROPERTY "trotter.spark.broadcast.limit"
#define PARALLEL_FUNCTIONS_PROPERTY "trotter.spark.parallel.functions"

#define LEAST_SPLIT (8 * MIB) /* Less is done sooner than Spark starts another task. */
#define LARGEST_SPLIT (128 * MIB)
#define LARGEST_BROADCAST (32 * MIB)
#define MOST_TASKS 100000

typedef struct Cutter {
    Graph *graph;
    GuardedArena *arena;
    size_t cores;
    Fragments fragments;
    Node **placed; /* For each node, the copy that gives its rows; for a scalar, the sender. */
} Cutter;

/* ---- Counting tasks ---- */

static size_t number_property(const Cutter *cutter, const char *key, size_t otherwise)
{
    const char *text = settings_property(cutter->graph->settings, key);
    return text ? (size_t)labs(atol(text)) : otherwise;
}

/* One for each core, unless that would make them too small or too large. */
static size_t tasks_for(const Cutter *cutter, double size)
{
    size_t least_split = size_max(number_property(cutter, LEAST_SPLIT_PROPERTY, LEAST_SPLIT), 1);
    size_t bytes = size < (double)(SIZE_MAX / 2) ? (size_t)size : SIZE_MAX / 2;
    size_t tasks =
        size_min(size_max(cutter->cores, bytes / LARGEST_SPLIT + 1), bytes / least_split);
    return size_clamp(tasks, 1, MOST_TASKS);
}

static bool groups_all(const Node *node)
{
    Items keys = node->plan->inputs->keys;
    return node->kind == NODE_GROUP && node->inputs->keys.count == 1 && keys.count == 1 &&
           keys.at->expr->kind == EXPR_CONSTANT;
}

static size_t partitions_for(const Cutter *cutter, const Node *node)
{
    if (node->top || groups_all(node))
        return 1;
    size_t asked = node->plan->parallel;
    asked = asked ? asked : number_property(cutter, "default_parallel", 0);
    double size = 0;
    for (size_t i = 0; i < node->input_count; i++)
        size += node->inputs[i].node->size;
    return asked ? size_min(asked, MOST_TASKS) : tasks_for(cutter, size);
}

/* ---- Making fragments, and placing nodes in them ---- */

static Fragment *new_fragment(Cutter *cutter, size_t tasks)
{
    GuardedArena *arena = cutter->arena;
    Fragment *fragment = GUARDED_NEW(arena, Fragment);
    *fragment = (Fragment){ .graph = { .arena = arena, .scalars.arena = arena },
                            .index = cutter->fragments.count,
                            .tasks = tasks };
    GUARDED_PUSH(arena, cutter->fragments.at, cutter->fragments.count, fragment);
    return fragment;
}

static Fragment *fragment_of(const Cutter *cutter, const Node *node)
{
    return cutter->fragments.at[node->fragment];
}

static Node *input_of(const Cutter *cutter, const Node *node, size_t input)
{
    return cutter->placed[node->inputs[input].node->index];
}

/* The caller links the copy to its inputs and scalars. */
static Node *unlinked_copy(Cutter *cutter, const Node *node)
{
    Node *copy = guarded_copy(cutter->arena, node, sizeof *node);
    copy->inputs = guarded_copy(cutter->arena, node->inputs, node->input_count * sizeof(NodeInput));
    for (size_t i = 0; i < node->input_count; i++)
        copy->inputs[i].node = NULL;
    copy->readers = copy->scalars = NULL;
    copy->reader_count = copy->scalar_count = 0;
    return copy;
}

static Node *place(Cutter *cutter, Fragment *fragment, Node *node)
{
    node->fragment = fragment->index;
    node->index = fragment->graph.node_count;
    GUARDED_PUSH(cutter->arena, fragment->graph.nodes, fragment->graph.node_count, node);
    return node;
}

/* Places a node of one input behind `rows`. */
static Node *follow(Cutter *cutter, Node *rows, Node *node)
{
    node->inputs->node = rows;
    return place(cutter, fragment_of(cutter, rows), node);
}

static Node *as_target(Cutter *cutter, Node *node)
{
    Graph *graph = &fragment_of(cutter, node)->graph;
    GUARDED_PUSH(cutter->arena, graph->targets, graph->target_count, node);
    return node;
}

/* ---- Sending and receiving. Both count as their consumer's work, so they take its number. ---- */

static Node *send_rows(Cutter *cutter, Node *rows, const Node *consumer, size_t input)
{
    Node *send = graph_node(cutter->graph, NODE_SEND, consumer->plan, rows);
    *send->inputs = consumer->inputs[input];
    send->number = consumer->number;
    send->exchange = (Exchange){ .consumer = unlinked_copy(cutter, consumer), .input = input };
    return as_target(cutter, follow(cutter, rows, send));
}

static void add_sender(Cutter *cutter, Node *receive, Node *send)
{
    Fragment *fragment = fragment_of(cutter, receive);
    Exchange *exchange = &receive->exchange;
    send->exchange.routing = exchange->routing;
    send->exchange.partitions = fragment->tasks;
    NodeRef sender = { send->fragment, send->index };
    GUARDED_PUSH(cutter->arena, exchange->senders, exchange->sender_count, sender);
    GUARDED_PUSH(cutter->arena, fragment->needs, fragment->need_count, sender);
}

static Node *receive_from(Cutter *cutter, Node *send, Routing routing, Fragment *fragment)
{
    const Node *rows = send->inputs->node;
    Node *receive = GUARDED_NEW(cutter->arena, Node);
    *receive = (Node){ NODE_RECEIVE,          send->plan,         .types = rows->types,
                       .width = rows->width,  .live = rows->live, .exchange.routing = routing,
                       .number = send->number };
    add_sender(cutter, place(cutter, fragment, receive), send);
    return receive;
}

/* Returns the spool that gives the rows which were sent to it. */
static Node *receive_rows(Cutter *cutter, Node *send, Routing routing, Fragment *fragment)
{
    return follow(cutter, receive_from(cutter, send, routing, fragment),
                  unlinked_copy(cutter, send->exchange.consumer));
}

/* Moves rows, in order, to a new fragment. It has one task, unless they go ROUTE_IN_ORDER. */
static Node *move_rows(Cutter *cutter, Node *rows, Routing routing)
{
    size_t tasks = routing == ROUTE_IN_ORDER ? fragment_of(cutter, rows)->tasks : 1;
    Node *send = send_rows(cutter, rows, graph_spool(cutter->arena, rows), 0);
    return receive_rows(cutter, send, routing, new_fragment(cutter, tasks));
}

static bool is_in_one_task(const Cutter *cutter, const Node *rows)
{
    return fragment_of(cutter, rows)->tasks == 1;
}

static Node *into_one_task(Cutter *cutter, Node *rows)
{
    return is_in_one_task(cutter, rows) ? rows : move_rows(cutter, rows, ROUTE_BY_HASH);
}

/* ---- Broadcasts ---- */

static bool depends_on(Cutter *cutter, size_t fragment, size_t other)
{
    size_t *found = NULL;
    size_t count = 0;
    bool *seen = GUARDED_ARRAY(cutter->arena, bool, cutter->fragments.count);
    GUARDED_PUSH(cutter->arena, found, count, fragment);
    for (size_t i = 0; i < count; i++) {
        if (found[i] == other)
            return true;
        const Fragment *reached = cutter->fragments.at[found[i]];
        for (size_t k = 0; k < reached->need_count; k++) {
            size_t needed = reached->needs[k].fragment;
            if (!seen[needed])
                GUARDED_PUSH(cutter->arena, found, count, needed);
            seen[needed] = true;
        }
    }
    return false;
}

/* The same rows, in a fragment that can wait for the sender. */
static Node *after(Cutter *cutter, Node *rows, const Node *send)
{
    bool is_circular = depends_on(cutter, send->fragment, rows->fragment);
    return is_circular ? move_rows(cutter, rows, ROUTE_IN_ORDER) : rows;
}

/* Returns the fragment's own copy of the scalar. */
static Node *bring_scalar(Cutter *cutter, Fragment *fragment, const Node *scalar)
{
    Node *copy = pointer_map_get(&fragment->graph.scalars, scalar->plan, 0);
    if (!copy) {
        Node *row = receive_rows(cutter, cutter->placed[scalar->index], ROUTE_TO_ALL, fragment);
        copy = follow(cutter, row, unlinked_copy(cutter, scalar));
        pointer_map_put(&fragment->graph.scalars, scalar->plan, 0, copy);
    }
    return copy;
}

/* Runs a node of one input on each partition of the rows. */
static Node *run_on(Cutter *cutter, Node *rows, const Node *node)
{
    for (size_t i = 0; i < node->scalar_count; i++)
        rows = after(cutter, rows, cutter->placed[node->scalars[i]->index]);
    Node *copy = unlinked_copy(cutter, node);
    for (size_t i = 0; i < node->scalar_count; i++) {
        Node *scalar = bring_scalar(cutter, fragment_of(cutter, rows), node->scalars[i]);
        GUARDED_PUSH(cutter->arena, copy->scalars, copy->scalar_count, scalar);
    }
    return follow(cutter, rows, copy);
}

/* ---- Each of these returns the placed node that gives the node's rows ---- */

static Node *cut_source(Cutter *cutter, const Node *node)
{
    double pieces = ceil(node->size / PIG_TASK_SIZE);
    size_t wanted = !node->pig_tasks ? tasks_for(cutter, node->size)
                                     : (size_t)fmin(fmax(pieces, 1), MOST_TASKS);
    size_t tasks = size_clamp(node->most_tasks, 1, wanted);
    return place(cutter, new_fragment(cutter, tasks), unlinked_copy(cutter, node));
}

typedef struct SerialSearch {
    unsigned flags; /* With one of these, a function may run in several tasks. */
    bool builtins_only;
    bool found;
} SerialSearch;

static const Expr *note_serial_call(Transform *transform, const Expr *expr, size_t depth)
{
    (void)depth;
    SerialSearch *search = transform->data;
    if (expr->kind == EXPR_CALL && !(expr->binding->function->flags & search->flags))
        search->found |= expr->binding->builtin || !search->builtins_only;
    return NULL;
}

/* A function that is not TR_PARALLEL has been promised every row, in order. */
static Node *cut_compute(Cutter *cutter, Node *node)
{
    SerialSearch search = { .flags = TR_PARALLEL | (node->follows_pig_tasks ? PER_PIG_TASK : 0),
                            .builtins_only = property_is(cutter->graph->settings,
                                                         PARALLEL_FUNCTIONS_PROPERTY, "true") };
    Transform finder = { .graph = cutter->graph, .before = note_serial_call, .data = &search };
    transform_node(&finder, node);
    Node *rows = input_of(cutter, node, 0);
    return run_on(cutter, search.found ? into_one_task(cutter, rows) : rows, node);
}

static Node *cut_shuffle(Cutter *cutter, const Node *node)
{
    Fragment *fragment = new_fragment(cutter, partitions_for(cutter, node));
    bool by_range = node->kind == NODE_ORDER && fragment->tasks > 1;
    Node *copy = unlinked_copy(cutter, node);
    for (size_t i = 0; i < node->input_count; i++) {
        Node *send = send_rows(cutter, input_of(cutter, node, i), node, i);
        copy->inputs[i].node =
            receive_from(cutter, send, by_range ? ROUTE_BY_RANGE : ROUTE_BY_HASH, fragment);
    }
    return place(cutter, fragment, copy);
}

static Node *cut_join(Cutter *cutter, const Node *node)
{
    const NodeInput *built = &node->inputs[node->build];
    size_t limit = number_property(cutter, BROADCAST_PROPERTY, LARGEST_BROADCAST);
    bool is_small = built->node->size < (double)limit && !node->plan->parallel;
    if (built->outer || !(is_small || built->keys.count == 0))
        return cut_shuffle(cutter, node);
    Node *send = send_rows(cutter, input_of(cutter, node, node->build), node, node->build);
    Node *rows = after(cutter, input_of(cutter, node, 1 - node->build), send);
    Fragment *fragment = fragment_of(cutter, rows);
    Node *copy = unlinked_copy(cutter, node);
    copy->inputs[node->build].node = receive_from(cutter, send, ROUTE_TO_ALL, fragment);
    copy->inputs[1 - node->build].node = rows;
    return place(cutter, fragment, copy);
}

static Node *cut_union(Cutter *cutter, const Node *node)
{
    size_t tasks = 0;
    for (size_t i = 0; i < node->input_count; i++)
        tasks += fragment_of(cutter, input_of(cutter, node, i))->tasks;
    const Node *spool = graph_spool(cutter->arena, node);
    Node *first = send_rows(cutter, input_of(cutter, node, 0), spool, 0);
    Node *rows = receive_rows(cutter, first, ROUTE_IN_ORDER, new_fragment(cutter, tasks));
    for (size_t i = 1; i < node->input_count; i++)
        add_sender(cutter, rows->inputs->node,
                   send_rows(cutter, input_of(cutter, node, i), spool, 0));
    return rows;
}

/* Each task stops at the limit, and then one takes the first of what they have kept. */
static Node *cut_limit(Cutter *cutter, const Node *node)
{
    Node *kept = run_on(cutter, input_of(cutter, node, 0), node);
    return is_in_one_task(cutter, kept) ? kept : run_on(cutter, into_one_task(cutter, kept), node);
}

/* Rows that tie are in one partition, as the ORDER before a RANK BY cuts only between keys. */
static Node *cut_rank(Cutter *cutter, const Node *node)
{
    Node *ranked = run_on(cutter, input_of(cutter, node, 0), node);
    if (is_in_one_task(cutter, ranked))
        return ranked;
    Node *renumber = graph_spool(cutter->arena, node); /* For its columns. */
    renumber->kind = NODE_RENUMBER;
    Exchange *exchange = &renumber->exchange;
    GUARDED_PUSH(cutter->arena, exchange->senders, exchange->sender_count,
                 ((NodeRef){ ranked->fragment, ranked->index }));
    return follow(cutter, move_rows(cutter, ranked, ROUTE_IN_ORDER), renumber);
}

static Node *cut_scalar(Cutter *cutter, const Node *node)
{
    Node *spool = graph_spool(cutter->arena, node->inputs->node);
    spool->top = 2; /* Enough to tell that there are too many. */
    return send_rows(cutter, input_of(cutter, node, 0), spool, 0);
}

static Node *cut_output(Cutter *cutter, const Node *node)
{
    Node *rows = input_of(cutter, node, 0);
    const StoreSpec *store = node->plan->store;
    if (!node_writes_parts(node)) {
        rows = move_rows(cutter, rows, ROUTE_TO_ALL);
        fragment_of(cutter, rows)->in_submitter = true;
    } else if (store->folder.one_part) {
        rows = into_one_task(cutter, rows);
    }
    return as_target(cutter, run_on(cutter, rows, node));
}

static Node *cut_node(Cutter *cutter, Node *node)
{
    switch (node->kind) {
    case NODE_LOAD:
    case NODE_ROWS:
        return cut_source(cutter, node);
    case NODE_COMPUTE:
        return cut_compute(cutter, node);
    case NODE_GROUP:
    case NODE_ORDER:
        return cut_shuffle(cutter, node);
    case NODE_JOIN:
        return cut_join(cutter, node);
    case NODE_UNION:
        return cut_union(cutter, node);
    case NODE_LIMIT:
        return cut_limit(cutter, node);
    case NODE_RANK:
        return cut_rank(cutter, node);
    case NODE_STREAM:
        return run_on(cutter, input_of(cutter, node, 0), node);
    case NODE_SCALAR:
        return cut_scalar(cutter, node);
    case NODE_STORE:
    case NODE_COLLECT:
        return cut_output(cutter, node);
    case NODE_ASSERT:
        return as_target(cutter, run_on(cutter, input_of(cutter, node, 0), node));
    case NODE_SPOOL: /* It deals rows out, as the cluster's own tasks now do. */
        return node->inputs->keys.count ? cut_shuffle(cutter, node) : input_of(cutter, node, 0);
    case NODE_SEND:
    case NODE_RECEIVE:
    case NODE_RENUMBER:
        break; /* An uncut graph has none. */
    }
    return NULL;
}

Fragments graph_cut(Graph *graph, size_t cores)
{
    graph_plan_cluster_joins(graph);
    Cutter cutter = { graph, graph->arena, cores,
                      .fragments.at = GUARDED_ARRAY(graph->arena, Fragment *, 1),
                      .placed = GUARDED_ARRAY(graph->arena, Node *, graph->node_count) };
    for (size_t i = 0; i < graph->node_count; i++)
        cutter.placed[i] = cut_node(&cutter, graph->nodes[i]);
    return cutter.fragments;
}
