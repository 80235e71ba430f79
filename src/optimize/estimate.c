/* Sizes, and the choices that follow from them. They are guesses from the sizes of files alone, so
 * the same inputs always give the same plan. */
#include "optimize/graph.h"

/* Up to this the right input is built whatever the sizes, so that rows keep the left's order. */
#define SMALL_INPUT (1.0 * MIB)
#define USUAL_ROW_SIZE 100.0
/* Any factor below 1 makes a summary the smaller side of a join with its input. */
#define GROUP_FACTOR 0.25

/* A table cannot tell which of its rows found no match, so an outer side is streamed. */
static size_t choose_build_side(const NodeInput *inputs)
{
    if (inputs[0].outer != inputs[1].outer)
        return inputs[0].outer;
    return !(inputs[1].node->size > SMALL_INPUT && inputs[1].node->size > inputs[0].node->size);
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

void graph_estimate(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *node = graph->nodes[i];
        node->size = estimate(node);
        if (node->kind == NODE_JOIN)
            node->build = choose_build_side(node->inputs);
    }
}
