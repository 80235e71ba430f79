/* Column pruning. Works back from the targets: each function marks the columns that a node needs
 * of its inputs, given those that are needed of it. */
#include "optimize/passes.h"
#include "optimize/transform.h"

static void mark(const NodeInput *input, size_t column)
{
    if (column != NO_COLUMN)
        input->node->live[column] = true;
}

static void mark_all(const NodeInput *input, Columns columns)
{
    for (size_t i = 0; i < columns.count; i++)
        mark(input, columns.at[i]);
}

/* For the nodes whose columns are their inputs' fields: side by side, after a RANK's number, or in
 * a UNION on top of each other. */
static void mark_passed_on(Node *node)
{
    size_t first = node->kind == NODE_RANK;
    for (const NodeInput *input = node->inputs; input < node->inputs + node->input_count; input++) {
        mark_all(input, input->keys);
        for (size_t i = 0; i < input->fields.count; i++) {
            if (node->live[first + i])
                mark(input, input->fields.at[i]);
        }
        first += node->kind == NODE_JOIN ? input->fields.count : 0;
    }
}

static void mark_computed(Graph *graph, Node *node)
{
    size_t column = 0;
    for (Item *item = node->items; item < node->items + node->item_count; item++) {
        bool needed = item->flatten || node->live[node->ragged ? 0 : column];
        if (!needed && item->expr->kind != EXPR_CONSTANT && !expr_facts(graph, item->expr).impure)
            item->expr = expr_null(graph, item->expr->type);
        column += node->ragged ? 0 : item_width(item);
    }
    Transform marker = column_marker(graph, node->inputs[0].node->live);
    transform_node(&marker, node);
}

static void mark_grouped(Node *node)
{
    for (NodeInput *input = node->inputs; input < node->inputs + node->input_count; input++) {
        mark_all(input, input->keys);
        if (input->bag != NO_COLUMN && !node->live[input->bag])
            input->bag = NO_COLUMN;
        if (input->bag != NO_COLUMN)
            mark_all(input, input->fields);
        for (size_t i = 0; i < input->aggregate_count; i++) {
            mark(input, input->aggregates[i].argument);
            mark(input, input->aggregates[i].condition);
        }
    }
}

static void mark_inputs(Graph *graph, Node *node)
{
    switch (node->kind) {
    case NODE_COMPUTE:
        mark_computed(graph, node);
        break;
    case NODE_GROUP:
        mark_grouped(node);
        break;
    case NODE_JOIN:
    case NODE_UNION:
    case NODE_ORDER:
    case NODE_SPOOL:
    case NODE_LIMIT:
    case NODE_RANK:
        mark_passed_on(node);
        break;
    case NODE_STREAM:
    case NODE_SCALAR:
    case NODE_STORE:
    case NODE_COLLECT:
        mark_all(node->inputs, node->inputs->fields);
        break;
    case NODE_LOAD:
    case NODE_ROWS:
    case NODE_ASSERT:
    case NODE_SEND:
    case NODE_RECEIVE:
    case NODE_RENUMBER:
        break;
    }
}

void prune_columns(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++)
        graph->nodes[i]->live = GUARDED_ARRAY(graph->arena, bool, graph->nodes[i]->width);
    for (size_t i = graph->node_count; i-- > 0;)
        mark_inputs(graph, graph->nodes[i]);
}
