/* Finding the highest position that a script reads in the rows of each LOAD without a schema, so
 * that the scan can say if no line has it. Rows are followed for as long as they stay whole:
 * through FILTER, ORDER, DISTINCT and LIMIT, and into the bags of a GROUP. */
#include "optimize/passes.h"
#include "optimize/transform.h"

/* `reach` has, for each column in reach, the LOAD whose rows it holds, or NULL. */
static Node *load_behind(Node *const *reach, const Expr *expr)
{
    while (expr->kind == EXPR_BAG_FILTER || expr->kind == EXPR_BAG_ORDER ||
           expr->kind == EXPR_BAG_DISTINCT || expr->kind == EXPR_BAG_LIMIT)
        expr = expr->args[0];
    return expr->kind == EXPR_COLUMN ? reach[expr->index] : NULL;
}

static const Expr *note_position(Transform *transform, const Expr *expr, size_t depth)
{
    if (depth > 0 || expr->kind == EXPR_OUTER)
        return expr;
    Node *load = expr->arg_count ? load_behind(transform->data, expr->args[0]) : NULL;
    if (load && expr->kind == EXPR_FIELD &&
        (!load->furthest || expr->index > load->furthest->index))
        load->furthest = expr;
    Transform inside = { .graph = transform->graph, .before = note_position, .data = &load };
    for (size_t i = 0; load && i < expr->inner.count; i++)
        transform_expr(&inside, expr->inner.at[i].expr, 0);
    return NULL;
}

static void search_compute(Graph *graph, const Node *node, Node **reach, Node **loads)
{
    Transform finder = { .graph = graph, .before = note_position, .data = reach };
    bool keeps_columns = !node->ragged && !compute_flattens(node);
    for (size_t i = 0; i < node->condition_count; i++)
        transform_expr(&finder, node->conditions[i], 0);
    for (size_t i = 0; i < node->item_count; i++) {
        transform_expr(&finder, node->items[i].expr, 0);
        if (keeps_columns)
            loads[i] = load_behind(reach, node->items[i].expr);
    }
}

void find_positions(Graph *graph)
{
    Node ***found = GUARDED_ARRAY(graph->arena, Node **, graph->node_count);
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *node = graph->nodes[i];
        Node **loads = found[i] = GUARDED_ARRAY(graph->arena, Node *, node->width + 1);
        if (node->kind == NODE_LOAD && !schema_is_known(&node->plan->schema))
            loads[0] = node;
        for (const NodeInput *input = node->inputs;
             input && input < node->inputs + node->input_count; input++) {
            Node **reach = found[input->node->index];
            if (node->kind == NODE_COMPUTE)
                search_compute(graph, node, reach, loads);
            else if (node->kind == NODE_GROUP && input->ragged)
                loads[input->bag] = reach[0];
            else if (node->kind == NODE_ORDER || node->kind == NODE_LIMIT ||
                     node->plan->kind == PLAN_DISTINCT)
                memcpy(loads, reach, node->width * sizeof *loads);
        }
    }
}
