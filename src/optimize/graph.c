#include "optimize/passes.h"
#include "optimize/transform.h"

const char *node_kind_name(NodeKind kind)
{
#define NODE_NAME(kind, name, type) name,
    static const char *const names[] = { NODE_KINDS(NODE_NAME) };
    return names[kind];
}

/* ---- Making nodes ---- */

Columns columns_up_to(Graph *graph, size_t count)
{
    Columns columns = { GUARDED_ARRAY(graph->arena, size_t, count), count };
    for (size_t i = 0; i < count; i++)
        columns.at[i] = i;
    return columns;
}

NodeInput *node_add_input(Graph *graph, Node *node, Node *input)
{
    NodeInput added = { .node = input,
                        .fields = columns_up_to(graph, input->width),
                        .side = node->input_count,
                        .bag = NO_COLUMN };
    GUARDED_PUSH(graph->arena, node->inputs, node->input_count, added);
    return &node->inputs[node->input_count - 1];
}

size_t node_add_column(Graph *graph, Node *node, Field type)
{
    GUARDED_PUSH(graph->arena, node->types, node->width, type);
    return node->width - 1;
}

Node *graph_node(Graph *graph, NodeKind kind, const Plan *plan, Node *input)
{
    Node *node = GUARDED_NEW(graph->arena, Node);
    *node = (Node){ .kind = kind, .plan = plan };
    if (input)
        node_add_input(graph, node, input);
    return node;
}

const Expr *node_column(Graph *graph, const Node *node, size_t column)
{
    return expr_column(graph->arena, column, node->types[column], node->plan->where);
}

size_t compute_add(Graph *graph, Node *compute, const Expr *expr)
{
    GUARDED_PUSH(graph->arena, compute->items, compute->item_count, (Item){ .expr = expr });
    return node_add_column(graph, compute, expr->type);
}

Node *compute_identity(Graph *graph, const Plan *plan, Node *input)
{
    Node *compute = graph_node(graph, NODE_COMPUTE, plan, input);
    for (size_t i = 0; i < input->width; i++)
        compute_add(graph, compute, node_column(graph, input, i));
    return compute;
}

Node *distinct_new(Graph *graph, const Plan *plan, Node *input)
{
    Node *group = graph_node(graph, NODE_GROUP, plan, input);
    group->inputs[0].keys = columns_up_to(graph, input->width);
    for (size_t i = 0; i < input->width; i++)
        node_add_column(graph, group, input->types[i]);
    return group;
}

Node *graph_spool(GuardedArena *arena, const Node *input)
{
    Graph unlinked = { .arena = arena };
    Node *spool = graph_node(&unlinked, NODE_SPOOL, input->plan, NULL);
    NodeInput rows = { .fields = columns_up_to(&unlinked, input->width), .bag = NO_COLUMN };
    GUARDED_PUSH(arena, spool->inputs, spool->input_count, rows);
    spool->types = input->types;
    spool->width = input->width;
    spool->live = input->live;
    return spool;
}

/* ---- Asking about nodes ---- */

bool group_has_bags_for_computes(const Node *node)
{
    bool has_bag = false;
    for (size_t i = 0; i < node->input_count; i++)
        has_bag |= node->inputs[i].bag != NO_COLUMN;
    for (size_t i = 0; has_bag && i < node->reader_count; i++) {
        if (node->readers[i]->kind != NODE_COMPUTE)
            return false;
    }
    return has_bag;
}

bool compute_flattens(const Node *node)
{
    for (size_t i = 0; i < node->item_count; i++) {
        if (node->items[i].flatten)
            return true;
    }
    return false;
}

/* ---- Linking ---- */

static const Expr *note_scalar(Transform *transform, const Expr *expr, size_t depth)
{
    (void)depth;
    Node *node = transform->data;
    if (expr->kind == EXPR_SCALAR) {
        Node *scalar = pointer_map_get(&transform->graph->scalars, expr->relation, 0);
        GUARDED_PUSH(transform->graph->arena, node->scalars, node->scalar_count, scalar);
    }
    return NULL;
}

static void find_scalars(Graph *graph, Node *node)
{
    node->scalar_count = 0;
    if (graph->scalars.count == 0)
        return;
    Transform finder = { .graph = graph, .before = note_scalar, .data = node };
    transform_node(&finder, node);
    if (node->kind == NODE_LIMIT)
        transform_expr(&finder, node->plan->count, 0);
}

typedef struct Visit {
    Node *node;
    size_t next; /* Counts through its scalars and then its inputs. */
} Visit;

/* Depth first, with a stack of our own, as a script may be thousands of steps long. */
typedef struct Walk {
    Graph *graph;
    PointerMap seen;
    Visit *stack;
    size_t capacity;
    size_t depth;
} Walk;

static void enter(Walk *walk, Node *node)
{
    if (pointer_map_get(&walk->seen, node, 0))
        return;
    pointer_map_put(&walk->seen, node, 0, node);
    node->reader_count = 0;
    find_scalars(walk->graph, node);
    if (walk->depth == walk->capacity)
        GUARDED_PUSH(walk->graph->arena, walk->stack, walk->capacity, (Visit){ 0 });
    walk->stack[walk->depth++] = (Visit){ node, 0 };
}

static void leave(Graph *graph, Node *node)
{
    node->index = graph->node_count;
    node->number = node->index + 1;
    GUARDED_PUSH(graph->arena, graph->nodes, graph->node_count, node);
    for (size_t i = 0; i < node->input_count; i++) {
        Node *input = node->inputs[i].node;
        GUARDED_PUSH(graph->arena, input->readers, input->reader_count, node);
    }
}

void graph_link(Graph *graph)
{
    Walk walk = { .graph = graph, .seen.arena = graph->scratch };
    graph->node_count = 0;
    for (size_t i = 0; i < graph->target_count; i++) {
        enter(&walk, graph->targets[i]);
        while (walk.depth > 0) {
            Node *node = walk.stack[walk.depth - 1].node;
            size_t next = walk.stack[walk.depth - 1].next++;
            if (next < node->scalar_count)
                enter(&walk, node->scalars[next]);
            else if (next < node->scalar_count + node->input_count)
                enter(&walk, node->inputs[next - node->scalar_count].node);
            else
                leave(graph, walk.stack[--walk.depth].node);
        }
    }
}

/* ---- Building ---- */

static void free_scratch(void *scratch)
{
    arena_free(scratch);
}

static void keep_all_columns(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *node = graph->nodes[i];
        node->live = memset(GUARDED_ARRAY(graph->arena, bool, node->width), true, node->width);
    }
}

Graph *graph_build(const Plan *const *targets, size_t count, const Settings *settings,
                   GuardedArena *arena)
{
    static void (*const rewrites[])(Graph *) = {
        fuse_computes,  push_filters,    fuse_computes,      push_limits, prune_columns,
        combine_groups, fuse_computes,   prune_columns,      narrow_bags, prune_columns,
        trim_bags,      push_predicates, push_nested_fields,
    };
    Graph *graph = GUARDED_NEW(arena, Graph);
    *graph = (Graph){
        .arena = arena, .settings = settings, .scalars.arena = arena, .facts.arena = arena
    };
    GuardedArena scratch = { GUARDED_NEW(arena, Arena), arena->escape };
    guarded_defer(arena, free_scratch, scratch.plain);
    graph->scratch = &scratch;
    lower_targets(graph, targets, count);
    graph_link(graph);
    keep_all_columns(graph);
    find_positions(graph);
    find_partition_tests(graph);
    find_whole_rows(graph);
    share_equal_parts(graph);
    for (size_t i = 0; settings->rewrite && i < COUNT_OF(rewrites); i++) {
        rewrites[i](graph);
        graph_link(graph);
        arena_free(scratch.plain);
    }
    place_pig_tasks(graph);
    graph_link(graph);
    graph->scratch = arena;
    return graph;
}
