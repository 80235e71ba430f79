/* A chain of FILTERs and FOREACHes becomes one node, by putting each column's expression in its
 * place. Expressions are computed on demand, so a field is then converted only in the rows that
 * pass the filters, and only if something reads it. */
#include "optimize/passes.h"
#include "optimize/transform.h"

/* Fusing stops here, which keeps evaluation shallow and planning linear. */
#define TALLEST_FUSED 64
#define MOST_FUSED_STATEMENTS 32

static ExprFacts item_facts(Graph *graph, const Node *node)
{
    ExprFacts facts = { 0 };
    for (size_t i = 0; i < node->item_count; i++)
        facts = facts_union(facts, expr_facts(graph, node->items[i].expr));
    return facts;
}

static bool is_column_or_tuple_of_columns(const Expr *expr)
{
    for (size_t i = 0; i < expr->arg_count; i++) {
        if (expr->args[i]->kind != EXPR_COLUMN)
            return false;
    }
    return expr->kind == EXPR_COLUMN || expr->kind == EXPR_TUPLE;
}

/* Such a node costs nothing to repeat in each of its readers. */
static bool only_rearranges(const Node *node)
{
    for (size_t i = 0; i < node->item_count; i++) {
        if (!is_column_or_tuple_of_columns(node->items[i].expr))
            return false;
    }
    return node->condition_count == 0;
}

static bool can_fuse(Graph *graph, const Node *input)
{
    if (input->kind != NODE_COMPUTE || input->ragged || compute_flattens(input) ||
        input->fused_count >= MOST_FUSED_STATEMENTS)
        return false;
    ExprFacts facts = item_facts(graph, input);
    return !facts.impure && facts.height < TALLEST_FUSED &&
           (input->reader_count == 1 || only_rearranges(input));
}

static void inherit_history(Graph *graph, Node *node, const Node *input)
{
    const FusedStep *own = node->fused;
    size_t own_count = node->fused_count;
    node->fused_count = 0;
    node->fused = NULL;
    FusedStep last = { input->plan->alias, input->condition_count };
    bool is_own_step = input->plan->kind == PLAN_FILTER || input->plan->kind == PLAN_FOREACH;
    for (size_t i = 0; i < input->fused_count + is_own_step; i++) {
        FusedStep earlier = i < input->fused_count ? input->fused[i] : last;
        GUARDED_PUSH(graph->arena, node->fused, node->fused_count, earlier);
    }
    for (size_t i = 0; i < own_count; i++) {
        FusedStep later = { own[i].alias, input->condition_count + own[i].conditions };
        GUARDED_PUSH(graph->arena, node->fused, node->fused_count, later);
    }
}

static void fuse(Graph *graph, Node *node, const Node *input)
{
    const Expr **columns = GUARDED_ARRAY(graph->arena, const Expr *, input->item_count);
    for (size_t i = 0; i < input->item_count; i++)
        columns[i] = input->items[i].expr;
    Transform transform = substitution(graph, columns);
    transform_node(&transform, node);

    const Expr **own = node->conditions;
    size_t total = input->condition_count + node->condition_count;
    node->condition_count = 0;
    node->conditions = NULL;
    for (size_t i = 0; i < total; i++) {
        const Expr *condition =
            i < input->condition_count ? input->conditions[i] : own[i - input->condition_count];
        GUARDED_PUSH(graph->arena, node->conditions, node->condition_count, condition);
    }
    inherit_history(graph, node, input);
    node->inputs[0] = input->inputs[0];
    /* While other readers still go through `input`, its own input has one reader more. */
    Node *source = node->inputs[0].node;
    if (input->reader_count > 1)
        GUARDED_PUSH(graph->arena, source->readers, source->reader_count, node);
}

void fuse_computes(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *node = graph->nodes[i];
        if (node->kind != NODE_COMPUTE)
            continue;
        if (can_fuse(graph, node->inputs[0].node))
            fuse(graph, node, node->inputs[0].node);
        simplify_node(graph, node);
    }
}
