/* Predicate and limit push-down: moves both towards the input. */
#include "optimize/passes.h"
#include "optimize/transform.h"

/* ---- Filters ---- */

typedef struct Shift {
    size_t first; /* The input's columns start here in the output. */
    size_t count;
    bool strays; /* The expression reads some other column. */
} Shift;

static const Expr *shift_column(Transform *transform, const Expr *expr, size_t depth)
{
    Shift *shift = transform->data;
    if (depth > 0 || expr->kind != EXPR_COLUMN)
        return NULL;
    shift->strays |= expr->index < shift->first || expr->index >= shift->first + shift->count;
    Expr *shifted = expr_clone(transform->graph, expr);
    shifted->index -= shift->first;
    return shifted;
}

/* The condition in terms of one input of `node`, or NULL if it cannot be tested there. */
static const Expr *condition_on_input(Graph *graph, const Node *node, size_t input,
                                      const Expr *condition)
{
    bool padded = node->kind == NODE_JOIN && node->inputs[1 - input].outer;
    Shift shift = { input ? node->inputs[0].fields.count : 0, node->inputs[input].fields.count,
                    padded };
    Transform transform = { .graph = graph, .before = shift_column, .data = &shift };
    const Expr *shifted = transform_expr(&transform, condition, 0);
    return shift.strays ? NULL : shifted;
}

static bool move_condition(Graph *graph, const Node *node, Node **filters, const Expr *condition)
{
    Node *source = node->inputs[0].node;
    for (size_t i = 0; i < (source->kind == NODE_JOIN ? 2 : 1); i++) {
        const Expr *moved = condition_on_input(graph, source, i, condition);
        if (!moved)
            continue;
        NodeInput *input = &source->inputs[i];
        if (!filters[i])
            input->node = filters[i] = compute_identity(graph, node->plan, input->node);
        GUARDED_PUSH(graph->arena, filters[i]->conditions, filters[i]->condition_count, moved);
        return true;
    }
    return false;
}

/* A function stays where it is, since it might fail on a row that it was never meant to see.
 * Bad data is counted in the same rows as without this rewrite: a condition that may count some
 * stays after a JOIN, with all that follow it, and none passes an ORDER that may count some. */
static void push_conditions(Graph *graph, Node *node, size_t reach)
{
    Node *source = node->inputs[0].node;
    if ((source->kind != NODE_JOIN && source->kind != NODE_ORDER) || source->reader_count != 1)
        return;
    if (source->kind == NODE_ORDER && has_untyped_key(source->plan->items))
        return;
    Node *filters[2] = { NULL, NULL };
    size_t *kept_before = GUARDED_ARRAY(graph->arena, size_t, node->condition_count + 1);
    size_t kept = 0;
    bool movable = true;
    for (size_t i = 0; i < node->condition_count; i++) {
        const Expr *condition = node->conditions[i];
        ExprFacts facts = expr_facts(graph, condition);
        movable &= !facts.impure && !(facts.counts && source->kind == NODE_JOIN);
        if (!movable || facts.calls || !move_condition(graph, node, filters, condition))
            node->conditions[kept++] = condition;
        kept_before[i + 1] = kept;
    }
    node->condition_count = kept;
    for (size_t i = 0; i < node->fused_count; i++)
        node->fused[i].conditions = kept_before[node->fused[i].conditions];
    for (size_t i = 0; i < COUNT_OF(filters) && reach > 0; i++) {
        if (filters[i])
            push_conditions(graph, filters[i], reach - 1);
    }
}

void push_filters(Graph *graph)
{
    const size_t most_joins_crossed = 16;
    for (size_t i = 0; i < graph->node_count; i++) {
        if (graph->nodes[i]->condition_count)
            push_conditions(graph, graph->nodes[i], most_joins_crossed);
    }
}

/* ---- Limits ---- */

static bool keeps_every_row(const Node *node)
{
    return node->kind == NODE_COMPUTE && node->condition_count == 0 && !compute_flattens(node);
}

/* The planner may have cast a constant int to long. */
static uint64_t constant_count(const Expr *count)
{
    if (count->kind == EXPR_CAST)
        count = count->args[0];
    Value value = count->value;
    bool whole = count->kind == EXPR_CONSTANT && (value.type == TR_INT || value.type == TR_LONG);
    return whole && value.as.integer > 0 ? (uint64_t)value.as.integer : 0;
}

void push_limits(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *limit = graph->nodes[i];
        if (limit->kind != NODE_LIMIT)
            continue;
        limit->top = constant_count(limit->plan->count);
        Node *source = limit->inputs[0].node;
        while (source->reader_count == 1 && keeps_every_row(source))
            source = source->inputs[0].node;
        if (source->reader_count == 1 && source->kind == NODE_ORDER)
            source->top = limit->top;
    }
}
