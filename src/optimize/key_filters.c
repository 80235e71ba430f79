/* key_filters.c - takes the keys of a join's table to the steps before its probe side, so that they
 * can drop the rows that the join would drop. A COGROUP does the same with the keys of a small
 * input, if its reader drops every group to which that input gave nothing.
 *
 * A key is followed back through FOREACHes, other joins and the keys of GROUPs, for as long as
 * nothing could miss a row: each step has one reader, and none can count bad data or is impure.
 * A typed LOAD that a whole number reaches is also told the range of the table's keys.
 *
 * A relation that is joined with a summary of itself waits in a spool until the summary is done. If
 * the summary's keys passed an earlier join, that join's filter thins out the rows that wait. */
#include "optimize/passes.h"
#include "optimize/transform.h"
#include "value/bag.h"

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

/* Which of an input's keys a column is, or NO_COLUMN. */
static size_t key_at(const NodeInput *input, size_t column)
{
    for (size_t key = 0; key < input->keys.count; key++) {
        if (input->keys.at[key] == column)
            return key;
    }
    return NO_COLUMN;
}

/* ---- FOREACH ---- */

static bool is_silent(Graph *graph, const Expr *expr)
{
    ExprFacts facts = expr_facts(graph, expr);
    return !facts.counts && !facts.impure;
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
        if (input->bag == bag && !input->ragged && field < input->fields.count)
            return key_at(input, input->fields.at[field]);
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

static bool aggregates_silently(const Node *node)
{
    for (const NodeInput *input = node->inputs; input < node->inputs + node->input_count; input++) {
        for (size_t i = 0; i < input->aggregate_count; i++) {
            if (call_may_count(input->aggregates[i].binding))
                return false;
        }
    }
    return true;
}

static void place_on_side(KeyTrail trail, Node *node, size_t side, size_t column)
{
    bool is_built = side == node->build && (node->kind == NODE_JOIN || node->filters_keys);
    trail.filter.feeds_table |= is_built;
    trail.thinned[node->index] |= is_built;
    place_on(trail, &node->inputs[side], column);
}

static bool follow_group(KeyTrail trail, Node *node, size_t column)
{
    if (column >= node->inputs->keys.count || !aggregates_silently(node))
        return false;
    for (size_t i = 0; i < node->input_count; i++)
        place_on_side(trail, node, i, node->inputs[i].keys.at[column]);
    return true;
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
    size_t key = key_at(own, column);
    if (key != NO_COLUMN)
        place_on_side(trail, node, 1 - side, other->keys.at[key]);
    return true;
}

/* A typed source skips what it likes, by chance too, so not on the way to a table. */
static void offer_range(KeyTrail trail, Node *load, size_t column)
{
    const LoadSpec *spec = load->plan->load;
    Type type = load->types[column].type;
    if (!(spec->source.flags & TR_TYPED) || column >= load->width - spec->partitions.count ||
        (type != TR_INT && type != TR_LONG) || trail.filter.owner->kind != NODE_JOIN ||
        trail.filter.feeds_table)
        return;
    trail.filter.column = column;
    GUARDED_PUSH(trail.graph->arena, load->key_ranges, load->key_range_count, trail.filter);
}

/* Whether the filter has found a place before the node. */
static bool follow(KeyTrail trail, Node *node, size_t column)
{
    if (node->reader_count != 1 || trail.steps++ == MOST_STEPS_CROSSED)
        return false;
    if (node->kind == NODE_LOAD)
        offer_range(trail, node, column);
    if (node->kind == NODE_COMPUTE)
        return follow_compute(trail, node, column);
    if (node->kind == NODE_GROUP)
        return follow_group(trail, node, column);
    return node->kind == NODE_JOIN && follow_join(trail, node, column);
}

/* ---- Filters that follow from equal keys ---- */

/* The filter of an earlier join that all of a column's values pass. It has no owner if none does.
 */
static KeyFilter filter_passed(const Node *node, size_t column)
{
    for (size_t steps = 0; steps < MOST_STEPS_CROSSED && column != NO_COLUMN; steps++) {
        const NodeInput *input = node->inputs;
        if (node->kind == NODE_COMPUTE && !node->ragged) {
            column = origin_of(node, column);
        } else if (node->kind == NODE_GROUP && node->input_count == 1) {
            column = column < input->keys.count ? input->keys.at[column] : NO_COLUMN;
        } else if (node->kind == NODE_JOIN) {
            if (column >= input->fields.count)
                column -= input++->fields.count;
            column = input->fields.at[column];
            size_t key = key_at(input, column);
            if (node->filters_keys && key != NO_COLUMN)
                return (KeyFilter){ .owner = node, .key = key };
        } else {
            break;
        }
        node = input->node;
    }
    return (KeyFilter){ 0 };
}

static bool streams_from_shared_rows(const Node *node)
{
    for (size_t steps = 0; steps < MOST_STEPS_CROSSED && node->reader_count == 1; steps++) {
        if (node->kind != NODE_COMPUTE && node->kind != NODE_JOIN)
            return false;
        node = node->inputs[node->kind == NODE_JOIN ? 1 - node->build : 0].node;
    }
    return node->reader_count > 1;
}

static void borrow_filters(Graph *graph, Node *join)
{
    const NodeInput *built = &join->inputs[join->build];
    NodeInput *probe = &join->inputs[1 - join->build];
    if (probe->outer || !streams_from_shared_rows(probe->node))
        return;
    for (size_t key = 0; key < built->keys.count; key++) {
        KeyFilter filter = filter_passed(built->node, built->keys.at[key]);
        filter.column = probe->keys.at[key];
        if (filter.owner)
            GUARDED_PUSH(graph->arena, probe->key_filters, probe->key_filter_count, filter);
    }
}

/* ---- Choosing the owners ---- */

/* Whether a condition on a GROUP's row is sure not to hold when this input has given nothing. */
static bool fails_without(Graph *graph, const Node *group, const NodeInput *input,
                          const Expr *condition)
{
    GuardedArena *arena = graph->arena;
    const Expr **columns = GUARDED_ARRAY(arena, const Expr *, group->width);
    const Expr *empty = expr_constant(arena, bag_empty(), field_of(TR_BAG), NOWHERE);
    if (input->bag != NO_COLUMN)
        columns[input->bag] = empty;
    for (size_t i = 0; i < input->aggregate_count; i++) {
        size_t output = input->aggregates[i].output;
        Expr *call = expr_new(arena, EXPR_CALL, group->types[output], NOWHERE, &empty, 1);
        call->binding = input->aggregates[i].binding;
        columns[output] = call;
    }
    bool *read = GUARDED_ARRAY(arena, bool, group->width);
    Transform marker = column_marker(graph, read);
    transform_expr(&marker, condition, 0);
    for (size_t i = 0; i < group->width; i++) {
        if (read[i] && !columns[i])
            return false;
    }
    Transform substitute = substitution(graph, columns);
    const Expr *result = expr_facts(graph, condition).captures
                             ? NULL
                             : expr_fold(graph, transform_expr(&substitute, condition, 0));
    return result && !value_is_true(result->value);
}

static bool is_required(Graph *graph, const Node *group, const NodeInput *input)
{
    const Node *reader = group->readers[0];
    for (const Item *item = reader->items; item < reader->items + reader->item_count; item++) {
        const Expr *bag = expr_is_projection(item->expr) ? item->expr->args[0] : item->expr;
        if (item->flatten && bag->kind == EXPR_COLUMN && bag->index == input->bag)
            return true;
    }
    for (size_t i = 0; i < reader->condition_count; i++) {
        if (fails_without(graph, group, input, reader->conditions[i]))
            return true;
    }
    return false;
}

static void choose_required_input(Graph *graph, Node *group)
{
    if (group->input_count < 2 || group->reader_count != 1 ||
        group->readers[0]->kind != NODE_COMPUTE || !aggregates_silently(group) ||
        !computes_silently(graph, group->readers[0]))
        return;
    double smallest = 0;
    for (size_t i = 0; i < group->input_count; i++)
        smallest += SMALL_SHARE * group->inputs[i].node->size;
    for (size_t i = 0; i < group->input_count; i++) {
        const Node *input = group->inputs[i].node;
        if (input->size * input->kept < smallest && is_required(graph, group, &group->inputs[i])) {
            smallest = input->size * input->kept;
            group->build = i;
            group->filters_keys = true;
        }
    }
}

static bool is_selective_join(const Node *node, bool is_thinned)
{
    if (node->inputs[1 - node->build].outer)
        return false;
    const Node *built = node->inputs[node->build].node;
    return is_thinned || built->kept < 1 ||
           built->size < SMALL_SHARE * node->inputs[1 - node->build].node->size;
}

void place_key_filters(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        if (graph->nodes[i]->kind == NODE_GROUP)
            choose_required_input(graph, graph->nodes[i]);
    }
    bool *thinned = GUARDED_ARRAY(graph->arena, bool, graph->node_count);
    for (size_t i = graph->node_count; i-- > 0;) {
        Node *node = graph->nodes[i];
        if (node->kind == NODE_JOIN)
            node->filters_keys = is_selective_join(node, thinned[i]);
        for (size_t side = 0; node->filters_keys && side < node->input_count; side++) {
            NodeInput *input = &node->inputs[side];
            for (size_t key = 0; side != node->build && key < input->keys.count; key++)
                place_on((KeyTrail){ graph, thinned, { .owner = node, .key = key }, 0 }, input,
                         input->keys.at[key]);
        }
    }
    for (size_t i = 0; i < graph->node_count; i++) {
        if (graph->nodes[i]->kind == NODE_JOIN)
            borrow_filters(graph, graph->nodes[i]);
    }
}
