/* From the logical plan to the physical one, step for step. */
#include "optimize/passes.h"
#include "optimize/transform.h"

#include <stdlib.h>

#define MOST_PARTS 100000

typedef struct Lowering {
    Graph *graph;
    PointerMap nodes;     /* For each plan lowered so far. */
    const Plan **pending; /* A stack. */
    size_t pending_count;
    size_t pending_capacity;
} Lowering;

static void add_schema_columns(Graph *graph, Node *node)
{
    const Field *schema = &node->plan->schema;
    for (size_t i = 0; i < schema_width(schema); i++)
        node_add_column(graph, node, schema_is_known(schema) ? schema->fields[i] : *schema);
}

/* Keys that are more than a column are computed first, into columns after the input's own. */
static void lower_keys(Graph *graph, const Plan *plan, NodeInput *input, Items keys)
{
    Node *compute = NULL;
    input->keys = columns_up_to(graph, keys.count);
    for (size_t i = 0; i < keys.count; i++) {
        const Expr *key = keys.at[i].expr;
        if (key->kind != EXPR_COLUMN && !compute)
            compute = compute_identity(graph, plan, input->node);
        input->keys.at[i] =
            key->kind == EXPR_COLUMN ? key->index : compute_add(graph, compute, key);
    }
    input->node = compute ? compute : input->node;
}

/* ---- Each takes a node that has its inputs, and returns the one that gives the rows ---- */

static Node *lower_plain(Graph *graph, Node *node)
{
    add_schema_columns(graph, node);
    return node;
}

/* A null stops a list of conditions but not an AND, so the later parts meet less bad data. That is
 * why this is not left to a rewrite. An impure function must still see all its rows. */
static void add_conditions(Graph *graph, Node *node, const Expr *condition)
{
    if (condition->kind == EXPR_AND && !expr_facts(graph, condition).impure) {
        for (size_t i = 0; i < condition->arg_count; i++)
            add_conditions(graph, node, condition->args[i]);
    } else {
        GUARDED_PUSH(graph->arena, node->conditions, node->condition_count, condition);
    }
}

static Node *lower_filter(Graph *graph, Node *node)
{
    Node *compute = compute_identity(graph, node->plan, node->inputs[0].node);
    add_conditions(graph, compute, node->plan->condition);
    return compute;
}

static Node *lower_foreach(Graph *graph, Node *node)
{
    Items items = node->plan->items;
    for (size_t i = 0; i < items.count; i++)
        GUARDED_PUSH(graph->arena, node->items, node->item_count, items.at[i]);
    node->ragged = !schema_is_known(&node->plan->schema);
    return lower_plain(graph, node);
}

/* The node gives the key's parts as columns, and a tuple of them is made afterwards. */
static Node *lower_group(Graph *graph, Node *node)
{
    const Plan *plan = node->plan;
    Items keys = plan->inputs[0].keys;
    const Expr **parts = GUARDED_ARRAY(graph->arena, const Expr *, keys.count);
    for (size_t i = 0; i < keys.count; i++)
        parts[i] = node_column(graph, node, node_add_column(graph, node, keys.at[i].expr->type));
    const Expr *key = keys.count == 1 ? parts[0]
                                      : expr_new(graph->arena, EXPR_TUPLE, plan->schema.fields[0],
                                                 plan->where, parts, keys.count);
    Node *result = graph_node(graph, NODE_COMPUTE, plan, node);
    compute_add(graph, result, key);
    for (size_t i = 0; i < plan->input_count; i++) {
        NodeInput *input = &node->inputs[i];
        lower_keys(graph, plan, input, plan->inputs[i].keys);
        input->bag = node_add_column(graph, node, plan->schema.fields[1 + i]);
        input->ragged = !schema_is_known(&plan->inputs[i].plan->schema);
        compute_add(graph, result, node_column(graph, node, input->bag));
    }
    return result;
}

static Node *lower_distinct(Graph *graph, Node *node)
{
    return distinct_new(graph, node->plan, node->inputs[0].node);
}

static Node *lower_join(Graph *graph, Node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        lower_keys(graph, node->plan, &node->inputs[i], node->plan->inputs[i].keys);
        node->inputs[i].outer = node->plan->inputs[i].outer;
    }
    return lower_plain(graph, node);
}

static Node *lower_sorted(Graph *graph, Node *node)
{
    lower_keys(graph, node->plan, &node->inputs[0], node->plan->items);
    return lower_plain(graph, node);
}

static bool is_shuffle(PlanKind kind)
{
    return kind == PLAN_GROUP || kind == PLAN_JOIN || kind == PLAN_DISTINCT || kind == PLAN_ORDER ||
           kind == PLAN_LIMIT;
}

/* Part files are named and counted after the last shuffle, as Apache Pig would have them. */
StoreLayout plan_layout(const Plan *plan, const Settings *settings)
{
    while (plan->input_count == 1 && !is_shuffle(plan->kind) && !plan->parallel)
        plan = plan->inputs->plan;
    if (!is_shuffle(plan->kind) && !(plan->kind == PLAN_RANK && plan->parallel))
        return (StoreLayout){ false, 1 };
    const char *usual = settings_property(settings, "default_parallel");
    size_t parts = plan->parallel ? plan->parallel : (size_t)labs(usual ? atol(usual) : 1);
    Items keys = plan->inputs->keys;
    bool has_one_key = keys.count == 1 && keys.at->expr->kind == EXPR_CONSTANT;
    bool is_whole = plan->kind == PLAN_LIMIT || (plan->kind == PLAN_GROUP && has_one_key);
    return (StoreLayout){ true, is_whole ? 1 : size_clamp(parts, 1, MOST_PARTS) };
}

static Node *lower_store(Graph *graph, Node *node)
{
    node->layout = plan_layout(node->plan, graph->settings);
    return node;
}

static Node *of_kind(Node *node, NodeKind kind)
{
    node->kind = kind;
    return node;
}

static Node *lower_by_kind(Graph *graph, Node *node)
{
    switch (node->plan->kind) {
    case PLAN_LOAD:
        return lower_plain(graph, of_kind(node, NODE_LOAD));
    case PLAN_ROWS:
        return lower_plain(graph, of_kind(node, NODE_ROWS));
    case PLAN_FILTER:
        return lower_filter(graph, of_kind(node, NODE_COMPUTE));
    case PLAN_FOREACH:
        return lower_foreach(graph, of_kind(node, NODE_COMPUTE));
    case PLAN_GROUP:
        return lower_group(graph, of_kind(node, NODE_GROUP));
    case PLAN_JOIN:
        return lower_join(graph, of_kind(node, NODE_JOIN));
    case PLAN_UNION:
        return lower_plain(graph, of_kind(node, NODE_UNION));
    case PLAN_DISTINCT:
        return lower_distinct(graph, of_kind(node, NODE_GROUP));
    case PLAN_ORDER:
        return lower_sorted(graph, of_kind(node, NODE_ORDER));
    case PLAN_LIMIT:
        return lower_plain(graph, of_kind(node, NODE_LIMIT));
    case PLAN_RANK:
        return lower_sorted(graph, of_kind(node, NODE_RANK));
    case PLAN_STREAM:
        return lower_plain(graph, of_kind(node, NODE_STREAM));
    case PLAN_STORE:
        return lower_store(graph, of_kind(node, NODE_STORE));
    case PLAN_ASSERT:
        return of_kind(node, NODE_ASSERT);
    case PLAN_COLLECT:
        return of_kind(node, NODE_COLLECT);
    }
    return NULL;
}

/* ---- Walking the plan ---- */

static Node *lowered(const Lowering *lowering, const Plan *plan)
{
    return pointer_map_get(&lowering->nodes, plan, 0);
}

static void require(Lowering *lowering, const Plan *plan)
{
    if (lowered(lowering, plan))
        return;
    if (lowering->pending_count == lowering->pending_capacity)
        GUARDED_PUSH(lowering->graph->arena, lowering->pending, lowering->pending_capacity, plan);
    lowering->pending[lowering->pending_count++] = plan;
}

static const Expr *require_scalar(Transform *transform, const Expr *expr, size_t depth)
{
    (void)depth;
    if (expr->kind != EXPR_SCALAR)
        return NULL;
    Graph *graph = transform->graph;
    Node *relation = lowered(transform->data, expr->relation);
    if (!relation) {
        require(transform->data, expr->relation);
    } else if (!pointer_map_get(&graph->scalars, expr->relation, 0)) {
        Node *scalar = graph_node(graph, NODE_SCALAR, expr->relation, relation);
        scalar->used_at = expr->where;
        pointer_map_put(&graph->scalars, expr->relation, 0, scalar);
    }
    return NULL;
}

static void transform_items(Transform *transform, Items items)
{
    for (size_t i = 0; i < items.count; i++)
        transform_expr(transform, items.at[i].expr, 0);
}

/* Stacks up whatever the plan reads that is not lowered yet. */
static void require_sources(Lowering *lowering, const Plan *plan)
{
    Transform finder = { .graph = lowering->graph, .before = require_scalar, .data = lowering };
    for (size_t i = 0; i < plan->input_count; i++) {
        require(lowering, plan->inputs[i].plan);
        transform_items(&finder, plan->inputs[i].keys);
    }
    transform_items(&finder, plan->items);
    if (plan->condition)
        transform_expr(&finder, plan->condition, 0);
    if (plan->count)
        transform_expr(&finder, plan->count, 0);
}

static void lower(Lowering *lowering, const Plan *plan)
{
    Graph *graph = lowering->graph;
    Node *node = GUARDED_NEW(graph->arena, Node);
    node->plan = plan;
    for (size_t i = 0; i < plan->input_count; i++)
        node_add_input(graph, node, lowered(lowering, plan->inputs[i].plan));
    pointer_map_put(&lowering->nodes, plan, 0, lower_by_kind(graph, node));
}

void lower_targets(Graph *graph, const Plan *const *targets, size_t count)
{
    Lowering lowering = { .graph = graph, .nodes.arena = graph->arena };
    for (size_t i = 0; i < count; i++) {
        require(&lowering, targets[i]);
        for (size_t depth; (depth = lowering.pending_count) > 0;) {
            const Plan *plan = lowering.pending[depth - 1];
            if (lowered(&lowering, plan)) {
                lowering.pending_count--;
                continue;
            }
            require_sources(&lowering, plan);
            if (lowering.pending_count == depth)
                lower(&lowering, plan);
        }
        GUARDED_PUSH(graph->arena, graph->targets, graph->target_count,
                     lowered(&lowering, targets[i]));
    }
}
