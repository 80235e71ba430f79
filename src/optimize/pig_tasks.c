/* A Java function may keep state between rows, so it gets an instance wherever Apache Pig would
 * have a task: for each 128 MiB of a LOAD, and after a shuffle for each of PARALLEL. Sources put
 * the rows' task in Context.pig_task, and give all of one task's rows before the next's.
 *
 * A LOAD knows the task from the place in its input. A shuffle cannot until all its rows are
 * counted, so it is followed by a spool that deals them out in equal runs. */
#include "optimize/passes.h"
#include "optimize/transform.h"

static const Expr *note_call(Transform *transform, const Expr *expr, size_t depth)
{
    (void)depth;
    if (expr->kind == EXPR_CALL && (expr->binding->function->flags & PER_PIG_TASK))
        *(bool *)transform->data = true;
    return NULL;
}

static bool calls_per_task(Graph *graph, Node *node)
{
    bool found = false;
    Transform finder = { .graph = graph, .before = note_call, .data = &found };
    transform_node(&finder, node);
    return found;
}

bool has_calls_per_task(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        if (calls_per_task(graph, graph->nodes[i]))
            return true;
    }
    return false;
}

/* RANK and STREAM hold rows back, so their rows are dealt out as if they were the shuffle. */
static size_t reducer_count(const Graph *graph, const Node *node)
{
    bool deals = node->kind == NODE_GROUP || node->kind == NODE_JOIN || node->kind == NODE_ORDER ||
                 node->kind == NODE_RANK || node->kind == NODE_STREAM;
    return deals ? plan_layout(node->plan, graph->settings).parts : 1;
}

/* The rows of a key must meet one instance, so the JOIN also passes on its keys, for the spool. */
static void sort_by_join_keys(Graph *graph, Node *join, NodeInput *rows)
{
    const Node old = *join;
    size_t own = 0;
    join->types = NULL;
    join->width = 0;
    join->live = GUARDED_ARRAY(graph->arena, bool, old.width + 2 * join->inputs->keys.count);
    for (NodeInput *input = join->inputs; input < join->inputs + join->input_count; input++) {
        Columns fields = input->fields;
        input->fields = (Columns){ 0 };
        for (size_t i = 0; i < fields.count + input->keys.count; i++) {
            bool is_key = i >= fields.count;
            size_t from = is_key ? input->keys.at[i - fields.count] : fields.at[i];
            GUARDED_PUSH(graph->arena, input->fields.at, input->fields.count, from);
            size_t column =
                node_add_column(graph, join, is_key ? input->node->types[from] : old.types[own]);
            join->live[column] = is_key || old.live[own];
            if (is_key)
                GUARDED_PUSH(graph->arena, rows->keys.at, rows->keys.count, column);
            else
                rows->fields.at[own++] = column;
        }
    }
}

/* The node itself becomes the spool, so that it keeps its readers. */
static void deal_rows(Graph *graph, Node *node, size_t tasks)
{
    Node *shuffle = guarded_copy(graph->arena, node, sizeof *node);
    shuffle->readers = NULL;
    shuffle->top = 0; /* A later LIMIT must not change the runs. */
    *node = *graph_spool(graph->arena, shuffle);
    node->inputs->node = shuffle;
    node->pig_tasks = tasks;
    if (shuffle->kind == NODE_JOIN && shuffle->inputs->keys.count)
        sort_by_join_keys(graph, shuffle, node->inputs);
}

void place_pig_tasks(Graph *graph)
{
    bool *has_several = GUARDED_ARRAY(graph->scratch, bool, graph->node_count);
    for (size_t i = 0; i < graph->node_count; i++) {
        const Node *node = graph->nodes[i];
        has_several[i] = node->kind == NODE_COMPUTE
                             ? has_several[node->inputs->node->index]
                             : node->kind == NODE_LOAD || node->kind == NODE_UNION ||
                                   reducer_count(graph, node) > 1;
    }
    bool *wanted = GUARDED_ARRAY(graph->scratch, bool, graph->node_count);
    for (size_t i = graph->node_count; i-- > 0;) {
        Node *node = graph->nodes[i];
        if (node->kind == NODE_COMPUTE)
            node->follows_pig_tasks = has_several[i] && calls_per_task(graph, node);
        if (!wanted[i] && !node->follows_pig_tasks)
            continue;
        if (node->kind == NODE_COMPUTE || node->kind == NODE_UNION) {
            for (size_t k = 0; k < node->input_count; k++)
                wanted[node->inputs[k].node->index] = true;
        } else if (reducer_count(graph, node) > 1) {
            deal_rows(graph, node, reducer_count(graph, node));
        } else {
            node->pig_tasks = 1;
        }
    }
}
