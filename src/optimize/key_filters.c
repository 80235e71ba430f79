/* key_filters.c - takes the keys of a join's table to the steps before its probe side, so that they
 * can drop the rows that the join would drop.
 *
 * A key is followed back through FOREACHes, other joins and the keys of GROUPs, for as long as
 * nothing could miss a row: each step has one reader, and none can fail or count bad data. */
#include "optimize/passes.h"
#include "optimize/transform.h"

#define MOST_STEPS_CROSSED 24
/* A build side with no filter may still lack most keys, and at this share it is cheap to try. */
#define SMALL_SHARE 0.125

typedef struct KeyTrail {
    Graph *graph;
    bool *thinned; /* For each join, whether a key filter has reached its build side. */
    KeyFilter filter;
    size_t steps;
} KeyTrail;

static bool follow(KeyTrail trail, Node *node, size_t column);

static void place_on(KeyTrail trail, NodeInput *input, size_t column)
{
    if (follow(trail, input->node, column))
        return;
    trail.filter.column = column;
    GUARDED_PUSH(trail.graph->arena, input->key_filters, input->key_filter_count, trail.filter);
}

/* ---- FOREACH ---- */

/* Only a sum of whole numbers can overflow. */
static bool is_silent_aggregate(const Expr *expr)
{
    return expr->kind == EXPR_CALL && expr->binding->builtin &&
           expr->binding->function->aggregate &&
           (expr->type.type == TR_DOUBLE || (expr->binding->function->flags & TR_READS_NO_FIELD));
}

static const Expr *drop_silent_parts(Transform *transform, const Expr *expr, size_t depth)
{
    (void)transform;
    (void)depth;
    if (is_silent_aggregate(expr) && expr->arg_count == 1)
        return expr->args[0];
    return expr_is_projection(expr) ? expr->args[0] : NULL;
}

static bool is_silent(Graph *graph, const Expr *expr)
{
    Transform transform = { .graph = graph, .after = drop_silent_parts };
    ExprFacts facts = expr_facts(graph, transform_expr(&transform, expr, 0));
    return !facts.calls && !facts.counts;
}

static bool computes_silently(Graph *graph, const Node *node)
{
    bool silent = !node->ragged;
    for (size_t i = 0; silent && i < node->condition_count; i++)
        silent = is_silent(graph, node->conditions[i]);
    for (size_t i = 0; silent && i < node->item_count; i++)
        silent = !item_may_cut(&node->items[i]) && is_silent(graph, node->items[i].expr);
    return silent;
}

/* The key column of a GROUP that equals this field in all of a bag's tuples, or NO_COLUMN. */
static size_t key_in_bag(const Node *group, size_t bag, size_t field)
{
    for (size_t i = 0; group->kind == NODE_GROUP && i < group->input_count; i++) {
        const NodeInput *input = &group->inputs[i];
        if (input->bag != bag || input->ragged || field >= input->fields.count)
            continue;
        for (size_t key = 0; key < input->keys.count; key++) {
            if (input->keys.at[key] == input->fields.at[field])
                return key;
        }
    }
    return NO_COLUMN;
}

/* The input column that a NODE_COMPUTE's column is a copy of, or NO_COLUMN. */
static size_t origin_of(const Node *node, size_t column)
{
    const Item *item = node->items;
    for (; column >= item_width(item); item++)
        column -= item_width(item);
    const Expr *expr = item->expr;
    if (expr->kind == EXPR_CAST && expr->type.type == TR_LONG && expr->args[0]->type.type == TR_INT)
        expr = expr->args[0];
    if (expr->kind != EXPR_COLUMN)
        return NO_COLUMN;
    return item->flatten ? key_in_bag(node->inputs->node, expr->index, column) : expr->index;
}

static bool follow_compute(KeyTrail trail, Node *node, size_t column)
{
    if (!computes_silently(trail.graph, node))
        return false;
    size_t origin = origin_of(node, column);
    return origin != NO_COLUMN && follow(trail, node->inputs->node, origin);
}

/* ---- GROUP and JOIN ---- */

static bool follow_group(KeyTrail trail, Node *node, size_t column)
{
    if (column >= node->inputs->keys.count)
        return false;
    for (const NodeInput *input = node->inputs; input < node->inputs + node->input_count; input++) {
        for (size_t i = 0; i < input->aggregate_count; i++) {
            const Aggregate *aggregate = &input->aggregates[i];
            Expr call = { EXPR_CALL, node->types[aggregate->output],
                          .binding = aggregate->binding };
            if (!is_silent_aggregate(&call))
                return false;
        }
    }
    for (NodeInput *input = node->inputs; input < node->inputs + node->input_count; input++)
        place_on(trail, input, input->keys.at[column]);
    return true;
}

static void place_on_side(KeyTrail trail, Node *join, size_t side, size_t column)
{
    trail.filter.feeds_table |= side == join->build;
    trail.thinned[join->index] |= side == join->build;
    place_on(trail, &join->inputs[side], column);
}

static bool follow_join(KeyTrail trail, Node *node, size_t column)
{
    size_t side = column >= node->inputs[0].fields.count;
    const NodeInput *own = &node->inputs[side];
    const NodeInput *other = &node->inputs[1 - side];
    if (other->outer)
        return false;
    column = own->fields.at[column - (side ? other->fields.count : 0)];
    place_on_side(trail, node, side, column);
    for (size_t key = 0; key < own->keys.count; key++) {
        if (own->keys.at[key] == column) {
            place_on_side(trail, node, 1 - side, other->keys.at[key]);
            break;
        }
    }
    return true;
}

/* Whether the filter has found a place before the node. */
static bool follow(KeyTrail trail, Node *node, size_t column)
{
    if (node->reader_count != 1 || trail.steps++ == MOST_STEPS_CROSSED)
        return false;
    if (node->kind == NODE_COMPUTE)
        return follow_compute(trail, node, column);
    if (node->kind == NODE_GROUP)
        return follow_group(trail, node, column);
    return node->kind == NODE_JOIN && follow_join(trail, node, column);
}

void place_key_filters(Graph *graph)
{
    bool *thinned = GUARDED_ARRAY(graph->arena, bool, graph->node_count);
    for (size_t i = graph->node_count; i-- > 0;) {
        Node *join = graph->nodes[i];
        if (join->kind != NODE_JOIN || join->inputs[0].outer || join->inputs[1].outer)
            continue;
        const Node *built = join->inputs[join->build].node;
        NodeInput *probe = &join->inputs[1 - join->build];
        join->filters_keys =
            thinned[i] || built->kept < 1 || built->size < SMALL_SHARE * probe->node->size;
        for (size_t key = 0; join->filters_keys && key < probe->keys.count; key++)
            place_on((KeyTrail){ graph, thinned, { .join = join, .key = key }, 0 }, probe,
                     probe->keys.at[key]);
    }
}
