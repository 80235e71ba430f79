/* Sizes, and the choices that follow from them. They are guesses from the sizes of files and the
 * forms of conditions alone, so the same inputs always give the same plan. */
#include "optimize/passes.h"

/* Up to this the right input, or the one that is not outer, is built whatever the sizes, so that
 * rows keep the other's order. */
#define SMALL_INPUT MIB
#define USUAL_ROW_SIZE 100.0
/* Any factor below 1 makes a summary the smaller side of a join with its input. */
#define GROUP_FACTOR 0.25
/* The shares of rows that conditions are taken to keep. They err towards keeping. */
#define EQUALITY_SHARE 0.2
#define RANGE_SHARE 0.5

/* An outer side's rows that find no match take a sort after the table, so it is built only if it is
 * much the smaller. */
#define OUTER_HANDICAP 2.0

static size_t choose_build_side(const NodeInput *inputs, double small_input)
{
    bool is_half_outer = inputs[0].outer != inputs[1].outer;
    size_t usual = !is_half_outer || inputs[0].outer;
    const Node *built = inputs[usual].node;
    const Node *other = inputs[1 - usual].node;
    double rival = other->size * other->kept * (is_half_outer ? OUTER_HANDICAP : 1);
    return built->size > small_input && built->size * built->kept > rival ? 1 - usual : usual;
}

/* A FULL join keeps the order of neither input, so a small one gives that of its keys. */
static void plan_join(Node *join, double small_input)
{
    const NodeInput *inputs = join->inputs;
    join->build = choose_build_side(inputs, small_input);
    join->has_no_table = inputs[0].outer && inputs[1].outer && join->size <= small_input;
}

static double estimate(const Node *node)
{
    double taken = 0;
    for (size_t i = 0; i < node->input_count; i++)
        taken += node->inputs[i].node->size;
    double most = USUAL_ROW_SIZE * (double)node->top;
    switch (node->kind) {
    case NODE_LOAD:
        return node->size;
    case NODE_GROUP:
        return GROUP_FACTOR * taken;
    case NODE_LIMIT:
        return node->top && most < taken ? most : taken;
    case NODE_ROWS:
    case NODE_COMPUTE:
    case NODE_JOIN:
    case NODE_UNION:
    case NODE_ORDER:
    case NODE_SPOOL:
    case NODE_RANK:
    case NODE_STREAM:
    case NODE_SCALAR:
    case NODE_STORE:
    case NODE_COLLECT:
    case NODE_ASSERT:
    case NODE_SEND:
    case NODE_RECEIVE:
    case NODE_RENUMBER:
        break;
    }
    return taken;
}

static double selectivity(const Expr *condition, size_t depth)
{
    const size_t deepest = 4;
    bool is_and = condition->kind == EXPR_AND;
    if (depth < deepest && (is_and || condition->kind == EXPR_OR)) {
        double share = is_and;
        for (size_t i = 0; i < condition->arg_count; i++) {
            double part = selectivity(condition->args[i], depth + 1);
            share = is_and ? share * part : share + part - share * part;
        }
        return share;
    }
    if (condition->kind == EXPR_EQUAL)
        return EQUALITY_SHARE;
    return condition->kind == EXPR_NOT && condition->args[0]->kind == EXPR_IS_NULL ? 1
                                                                                   : RANGE_SHARE;
}

/* In an inner join, what is filtered out of one side takes its matches with it. */
static double share_kept(const Node *node)
{
    bool is_inner = node->kind == NODE_JOIN && !node->inputs[0].outer && !node->inputs[1].outer;
    double kept = is_inner || node->input_count == 0;
    for (size_t i = 0; i < node->input_count; i++) {
        double own = node->inputs[i].node->kept;
        kept = is_inner ? kept * own : own > kept ? own : kept;
    }
    for (size_t i = 0; i < node->condition_count; i++)
        kept *= selectivity(node->conditions[i], 0);
    return kept;
}

void graph_estimate(Graph *graph)
{
    double small_input = (double)settings_piece_size(graph->settings, SMALL_INPUT);
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *node = graph->nodes[i];
        node->size = estimate(node);
        node->kept = share_kept(node);
        if (node->kind == NODE_JOIN)
            plan_join(node, small_input);
    }
    if (graph->settings->rewrite)
        place_key_filters(graph);
}

/* No task could tell which rows of a table that all of them have found no match. */
static size_t choose_cluster_build_side(const NodeInput *inputs)
{
    return inputs[0].outer != inputs[1].outer ? inputs[0].outer
                                              : choose_build_side(inputs, SMALL_INPUT);
}

void graph_plan_cluster_joins(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *node = graph->nodes[i];
        node->kept = 1;
        node->filters_keys = false;
        node->key_range_count = 0;
        for (size_t k = 0; k < node->input_count; k++)
            node->inputs[k].key_filter_count = 0;
        if (node->kind == NODE_JOIN)
            node->build = choose_cluster_build_side(node->inputs);
    }
}
