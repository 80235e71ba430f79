/* Predicate and limit push-down: moves both towards the input. */
#include "optimize/passes.h"
#include "optimize/transform.h"
#include "value/cast.h"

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

/* The conditions of one node on their way to the inputs of its source. */
typedef struct Pushing {
    Graph *graph;
    const Node *node;
    Node *source;
    Node *filters[2];

    /* Once a condition that may count bad data has been met: */
    size_t side;         /* the input that it reads, */
    const Expr **doubts; /* and tests for the rows in which it, or a later one, might. */
    size_t doubt_count;
} Pushing;

static void add_filter(Pushing *pushing, size_t side, const Expr *condition)
{
    Graph *graph = pushing->graph;
    NodeInput *input = &pushing->source->inputs[side];
    if (!pushing->filters[side])
        input->node = pushing->filters[side] =
            compute_identity(graph, pushing->node->plan, input->node);
    Node *filter = pushing->filters[side];
    GUARDED_PUSH(graph->arena, filter->conditions, filter->condition_count, condition);
}

static bool move_condition(Pushing *pushing, const Expr *condition)
{
    for (size_t i = 0; i < pushing->source->input_count; i++) {
        const Expr *moved = condition_on_input(pushing->graph, pushing->source, i, condition);
        if (moved) {
            add_filter(pushing, i, moved);
            return true;
        }
    }
    return false;
}

static const Expr *new_test(Graph *graph, ExprKind kind, const Expr *const *args, size_t count)
{
    return expr_new(graph->arena, kind, field_of(TR_BOOLEAN), args[0]->where, args, count);
}

/* What one input's row must pass for the condition to be true, or NULL if nothing is known.
 * (a1 AND b1) OR (a2 AND b2) implies a1 OR a2. */
static const Expr *implied(const Pushing *pushing, size_t side, const Expr *condition, size_t depth)
{
    const size_t deepest = 4;
    Graph *graph = pushing->graph;
    if (condition->kind != EXPR_AND && condition->kind != EXPR_OR)
        return expr_facts(graph, condition).calls
                   ? NULL
                   : condition_on_input(graph, pushing->source, side, condition);
    const Expr **parts = NULL;
    size_t count = 0;
    for (size_t i = 0; i < condition->arg_count && depth < deepest; i++) {
        const Expr *part = implied(pushing, side, condition->args[i], depth + 1);
        if (part)
            GUARDED_PUSH(graph->arena, parts, count, part);
        else if (condition->kind == EXPR_OR)
            return NULL;
    }
    return count > 1 ? new_test(graph, condition->kind, parts, count) : count ? parts[0] : NULL;
}

static bool is_in_every_arm(const Expr *either, const Expr *test)
{
    for (size_t i = 0; i < either->arg_count; i++) {
        const Expr *arm = either->args[i];
        bool has_it = false;
        for (size_t k = 0; arm->kind == EXPR_AND && k < arm->arg_count; k++)
            has_it |= arm->args[k] == test;
        if (!has_it)
            return false;
    }
    return true;
}

/* A test that every arm of an OR makes goes first: it is cheap, and a source may take it. */
static void add_implied_filters(Pushing *pushing, const Expr *condition)
{
    const Expr *first = condition->kind == EXPR_OR ? condition->args[0] : NULL;
    for (size_t i = 0; first && i < first->arg_count; i++) {
        const Expr *test = first->args[i];
        if (!expr_facts(pushing->graph, test).calls && is_in_every_arm(condition, test))
            move_condition(pushing, test);
    }
    for (size_t side = 0; pushing->source->kind == NODE_JOIN && side < 2; side++) {
        const Expr *weaker = implied(pushing, side, condition, 0);
        if (weaker)
            add_filter(pushing, side, weaker);
    }
}

static const Expr *make_tentative(Transform *transform, const Expr *expr, size_t depth)
{
    Pushing *pushing = transform->data;
    Graph *graph = transform->graph;
    if (depth > 0 || expr->kind != EXPR_CAST || expr->type.type < TR_INT ||
        expr->type.type > TR_DOUBLE || !expr_facts(graph, expr).counts)
        return NULL;
    Expr *tentative = expr_clone(graph, expr);
    tentative->index = CAST_TENTATIVE;
    const Expr *cast = tentative;
    const Expr *doubt = new_test(graph, EXPR_IS_NULL, &cast, 1);
    GUARDED_PUSH(graph->arena, pushing->doubts, pushing->doubt_count, doubt);
    return cast;
}

/* For a condition that stays after a JOIN because it or an earlier one may count bad data: drops
 * beforehand the rows that fail it and convert cleanly in all of those. False if it cannot be
 * told in which rows this one counts, so that no later one can be treated so either. */
static bool screen(Pushing *pushing, const Expr *condition)
{
    Graph *graph = pushing->graph;
    ExprFacts facts = expr_facts(graph, condition);
    if (facts.calls)
        return false;
    if (pushing->doubt_count == 0)
        pushing->side = !condition_on_input(graph, pushing->source, 0, condition);
    const Expr *test = condition_on_input(graph, pushing->source, pushing->side, condition);
    if (!test)
        return !facts.counts;
    Transform transform = { .graph = graph, .after = make_tentative, .data = pushing };
    test = transform_expr(&transform, test, 0);
    const size_t most_doubts = 16;
    if (expr_facts(graph, test).counts || pushing->doubt_count > most_doubts)
        return false;
    const Expr **parts = GUARDED_ARRAY(graph->arena, const Expr *, pushing->doubt_count + 1);
    for (size_t i = 0; i < pushing->doubt_count; i++)
        parts[i] = pushing->doubts[i];
    parts[pushing->doubt_count] = test;
    add_filter(pushing, pushing->side, new_test(graph, EXPR_OR, parts, pushing->doubt_count + 1));
    return true;
}

/* A function stays where it is, since it might fail on a row that it was never meant to see.
 * Bad data is counted in the same rows as without this rewrite: a condition that may count some
 * stays after a JOIN, with all that follow it, and none passes an ORDER that may count some. */
static void push_conditions(Graph *graph, Node *node, size_t reach, bool may_deal)
{
    Node *source = node->inputs[0].node;
    if ((source->kind != NODE_JOIN && source->kind != NODE_ORDER) || source->reader_count != 1)
        return;
    if (source->kind == NODE_ORDER && has_untyped_key(source->plan->items))
        return;
    if (may_deal && plan_layout(source->plan, graph->settings).parts > 1)
        return; /* Fewer rows would be dealt out differently: see pig_tasks.c. */
    Pushing pushing = { .graph = graph, .node = node, .source = source };
    size_t *kept_before = GUARDED_ARRAY(graph->arena, size_t, node->condition_count + 1);
    size_t kept = 0;
    bool movable = true;
    bool screens = source->kind == NODE_JOIN;
    for (size_t i = 0; i < node->condition_count; i++) {
        const Expr *condition = node->conditions[i];
        ExprFacts facts = expr_facts(graph, condition);
        movable &= !facts.impure && !(facts.counts && source->kind == NODE_JOIN);
        if (!movable || facts.calls || !move_condition(&pushing, condition)) {
            node->conditions[kept++] = condition;
            if (movable)
                add_implied_filters(&pushing, condition);
            else
                screens = screens && screen(&pushing, condition);
        }
        kept_before[i + 1] = kept;
    }
    node->condition_count = kept;
    for (size_t i = 0; i < node->fused_count; i++)
        node->fused[i].conditions = kept_before[node->fused[i].conditions];
    for (size_t i = 0; i < COUNT_OF(pushing.filters) && reach > 0; i++) {
        if (pushing.filters[i])
            push_conditions(graph, pushing.filters[i], reach - 1, may_deal);
    }
}

void push_filters(Graph *graph)
{
    const size_t most_joins_crossed = 16;
    bool may_deal = has_calls_per_task(graph);
    for (size_t i = 0; i < graph->node_count; i++) {
        if (graph->nodes[i]->condition_count)
            push_conditions(graph, graph->nodes[i], most_joins_crossed, may_deal);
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
