/* A GROUP's bag that is read only through one nested ORDER and LIMIT, or one TOP, needs few of its
 * rows. Dropping the others early took top-n from 1.05 s to 0.88 s, and from 250 MiB to 150.
 * An untyped key needs them all, to be checked for numbers; see text_order.h. */
#include "function/builtins/top.h"
#include "optimize/passes.h"
#include "optimize/transform.h"

/* The keys of this many rows are held outside the sorter's buffer. */
#define MOST_KEPT 1000

typedef struct Trimming {
    size_t bag; /* The column. */
    BagOrder order;
    size_t top; /* 0 until a use has been found. */
    bool has_other_use;
} Trimming;

static bool is_the_bag(const Trimming *trimming, const Expr *expr, size_t depth)
{
    return depth == 0 && expr->kind == EXPR_COLUMN && expr->index == trimming->bag;
}

static bool note_order(Trimming *trimming, GuardedArena *arena, const Expr *expr, size_t depth)
{
    if (expr->kind != EXPR_BAG_ORDER || expr->index == 0 || has_untyped_key(expr->inner) ||
        !is_the_bag(trimming, expr->args[0], depth))
        return false;
    trimming->order = expr_bag_order(arena, expr);
    trimming->top = expr->index;
    return true;
}

static bool is_int_from(const Expr *expr, int64_t least)
{
    return expr->kind == EXPR_CONSTANT && expr->value.type == TR_INT &&
           expr->value.as.integer >= least;
}

static bool note_top(Trimming *trimming, GuardedArena *arena, const Expr *expr, size_t depth)
{
    if (expr->kind != EXPR_CALL || !binding_is_top(expr->binding) || expr->arg_count != 3 ||
        !is_int_from(expr->args[0], 1) || !is_int_from(expr->args[1], 0) ||
        !is_the_bag(trimming, expr->args[2], depth) ||
        top_key_is_untyped(&expr->type, (size_t)expr->args[1]->value.as.integer))
        return false;
    BagSortKey *key = GUARDED_NEW(arena, BagSortKey);
    *key = top_key(expr->binding, (size_t)expr->args[1]->value.as.integer);
    trimming->order = (BagOrder){ key, 1 };
    trimming->top = (size_t)expr->args[0]->value.as.integer;
    return true;
}

static const Expr *note_use(Transform *transform, const Expr *expr, size_t depth)
{
    Trimming *trimming = transform->data;
    GuardedArena *arena = transform->graph->arena;
    if (trimming->top == 0 &&
        (note_order(trimming, arena, expr, depth) || note_top(trimming, arena, expr, depth)))
        return expr;
    trimming->has_other_use |= is_the_bag(trimming, expr, depth);
    return NULL;
}

static void trim(Graph *graph, const Node *group, NodeInput *input)
{
    Trimming trimming = { .bag = input->bag };
    Transform finder = { .graph = graph, .before = note_use, .data = &trimming };
    for (size_t i = 0; i < group->reader_count; i++)
        transform_node(&finder, group->readers[i]);
    if (trimming.top == 0 || trimming.top > MOST_KEPT || trimming.has_other_use)
        return;
    input->order = trimming.order;
    input->top = trimming.top;
}

void trim_bags(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *node = graph->nodes[i];
        for (size_t j = 0; group_has_bags_for_computes(node) && j < node->input_count; j++) {
            if (node->inputs[j].bag != NO_COLUMN)
                trim(graph, node, &node->inputs[j]);
        }
    }
}
