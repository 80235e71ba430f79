#include "cluster/stages.h"

#include "optimize/transform.h"

#include <stdlib.h>
#include <strings.h>

#define LEAST_SPLIT_PROPERTY "trotter.spark.least.split"
#define BROADCAST_PROPERTY "trotter.spark.broadcast.limit"
#define PARALLEL_FUNCTIONS_PROPERTY "trotter.spark.parallel.functions"

#define LEAST_SPLIT (8 * MIB) /* Less is done sooner than Spark starts another task. */
#define LARGEST_SPLIT (128 * MIB)
#define LARGEST_BROADCAST (32 * MIB)
#define MOST_TASKS 100000

typedef struct Cutter {
    Graph *graph;
    GuardedArena *arena;
    const NodeFacts *facts;
    size_t cores;
    Stages stages;
    ClusterStep **steps; /* For each node, the one that gives its rows; for a scalar, the sender. */
    PointerMap scalars;  /* By node and stage: the step that holds it there. */
} Cutter;

/* ---- Counting tasks ---- */

static size_t number_property(const Cutter *cutter, const char *key, size_t otherwise)
{
    const char *text = settings_property(cutter->graph->settings, key);
    return text ? (size_t)labs(atol(text)) : otherwise;
}

/* One for each core, unless that would make them too small or too large. */
static size_t tasks_for(const Cutter *cutter, double size)
{
    size_t least_split = size_max(number_property(cutter, LEAST_SPLIT_PROPERTY, LEAST_SPLIT), 1);
    size_t bytes = size < (double)(SIZE_MAX / 2) ? (size_t)size : SIZE_MAX / 2;
    size_t tasks =
        size_min(size_max(cutter->cores, bytes / LARGEST_SPLIT + 1), bytes / least_split);
    return size_clamp(tasks, 1, MOST_TASKS);
}

static bool groups_all(const Node *node)
{
    Items keys = node->plan->inputs->keys;
    return node->kind == NODE_GROUP && node->inputs->keys.count == 1 && keys.count == 1 &&
           keys.at->expr->kind == EXPR_CONSTANT;
}

static size_t partitions_for(const Cutter *cutter, const Node *node)
{
    if (node->top || groups_all(node))
        return 1;
    size_t asked = node->plan->parallel;
    asked = asked ? asked : number_property(cutter, "default_parallel", 0);
    double size = 0;
    for (size_t i = 0; i < node->input_count; i++)
        size += cutter->facts[node->inputs[i].node->index].size;
    return asked ? size_min(asked, MOST_TASKS) : tasks_for(cutter, size);
}

/* ---- Making stages and steps ---- */

static ClusterStage *new_stage(Cutter *cutter, size_t tasks)
{
    ClusterStage *stage = GUARDED_NEW(cutter->arena, ClusterStage);
    *stage = (ClusterStage){ .index = cutter->stages.count, .tasks = tasks };
    GUARDED_PUSH(cutter->arena, cutter->stages.at, cutter->stages.count, stage);
    return stage;
}

static ClusterStep *add_step(Cutter *cutter, ClusterStage *stage, const Node *node)
{
    ClusterStep *step = GUARDED_NEW(cutter->arena, ClusterStep);
    *step = (ClusterStep){ .node = node, .stage = stage, .index = stage->step_count };
    GUARDED_PUSH(cutter->arena, stage->steps, stage->step_count, step);
    return step;
}

static ClusterStep *follow(Cutter *cutter, ClusterStep *writer, StepKind kind, const Node *node,
                           size_t input)
{
    ClusterStep *step = add_step(cutter, writer->stage, node);
    step->kind = kind;
    step->writer = writer;
    step->input = input;
    return step;
}

static ClusterStep *input_of(const Cutter *cutter, const Node *node, size_t input)
{
    return cutter->steps[node->inputs[input].node->index];
}

static ClusterStep *send_input(Cutter *cutter, const Node *node, size_t input)
{
    return follow(cutter, input_of(cutter, node, input), STEP_SEND, node, input);
}

static ClusterStep *link_steps(Cutter *cutter, ClusterStep *sender, Routing routing,
                               ClusterStep *receiver)
{
    ClusterStage *stage = receiver->stage;
    sender->routing = routing;
    sender->partitions = stage->tasks;
    receiver->routing = routing;
    GUARDED_PUSH(cutter->arena, receiver->senders, receiver->sender_count, sender);
    GUARDED_PUSH(cutter->arena, stage->needs, stage->need_count, sender);
    return receiver;
}

/* Moves a step's rows, in order, to a new stage. It has one task, unless they go ROUTE_IN_ORDER. */
static ClusterStep *move_rows(Cutter *cutter, ClusterStep *rows, Routing routing)
{
    const Node *node = rows->node;
    const Node *spool = node->kind == NODE_SPOOL ? node : graph_spool(cutter->graph, node);
    ClusterStage *stage = new_stage(cutter, routing == ROUTE_IN_ORDER ? rows->stage->tasks : 1);
    return link_steps(cutter, follow(cutter, rows, STEP_SEND, spool, 0), routing,
                      add_step(cutter, stage, spool));
}

static ClusterStep *into_one_task(Cutter *cutter, ClusterStep *rows)
{
    return rows->stage->tasks == 1 ? rows : move_rows(cutter, rows, ROUTE_BY_HASH);
}

/* ---- Broadcasts ---- */

static bool depends_on(Cutter *cutter, const ClusterStage *stage, const ClusterStage *other)
{
    const ClusterStage **found = NULL;
    size_t count = 0;
    bool *seen = GUARDED_ARRAY(cutter->arena, bool, cutter->stages.count);
    GUARDED_PUSH(cutter->arena, found, count, stage);
    for (size_t i = 0; i < count; i++) {
        if (found[i] == other)
            return true;
        for (size_t k = 0; k < found[i]->need_count; k++) {
            const ClusterStage *needed = found[i]->needs[k]->stage;
            if (!seen[needed->index])
                GUARDED_PUSH(cutter->arena, found, count, needed);
            seen[needed->index] = true;
        }
    }
    return false;
}

/* The same rows, in a stage that can wait for the sender. */
static ClusterStep *after(Cutter *cutter, ClusterStep *rows, const ClusterStep *sender)
{
    bool is_circular = depends_on(cutter, sender->stage, rows->stage);
    return is_circular ? move_rows(cutter, rows, ROUTE_IN_ORDER) : rows;
}

static void bring_scalar(Cutter *cutter, ClusterStage *stage, const Node *scalar)
{
    if (pointer_map_get(&cutter->scalars, scalar, stage->index))
        return;
    ClusterStep *sender = cutter->steps[scalar->index];
    ClusterStep *row =
        link_steps(cutter, sender, ROUTE_TO_ALL, add_step(cutter, stage, sender->node));
    pointer_map_put(&cutter->scalars, scalar, stage->index,
                    follow(cutter, row, STEP_RUN, scalar, 0));
}

/* Runs a node of one input on each partition of the rows. */
static ClusterStep *run_on(Cutter *cutter, ClusterStep *rows, const Node *node)
{
    for (size_t i = 0; i < node->scalar_count; i++)
        rows = after(cutter, rows, cutter->steps[node->scalars[i]->index]);
    for (size_t i = 0; i < node->scalar_count; i++)
        bring_scalar(cutter, rows->stage, node->scalars[i]);
    return follow(cutter, rows, STEP_RUN, node, 0);
}

/* ---- Each of these returns the step that gives the node's rows ---- */

static ClusterStep *cut_source(Cutter *cutter, const Node *node)
{
    NodeFacts facts = cutter->facts[node->index];
    size_t tasks = size_clamp(facts.most_tasks, 1, tasks_for(cutter, facts.size));
    return add_step(cutter, new_stage(cutter, tasks), node);
}

typedef struct SerialSearch {
    bool builtins_only;
    bool found;
} SerialSearch;

static const Expr *note_serial_call(Transform *transform, const Expr *expr, size_t depth)
{
    (void)depth;
    SerialSearch *search = transform->data;
    if (expr->kind == EXPR_CALL && !(expr->binding->function->flags & TR_PARALLEL))
        search->found |= expr->binding->builtin || !search->builtins_only;
    return NULL;
}

/* A function that is not TR_PARALLEL has been promised every row, in order. */
static ClusterStep *cut_compute(Cutter *cutter, const Node *node)
{
    const char *waived = settings_property(cutter->graph->settings, PARALLEL_FUNCTIONS_PROPERTY);
    SerialSearch search = { .builtins_only = waived && strcasecmp(waived, "true") == 0 };
    Transform finder = { .graph = cutter->graph, .before = note_serial_call, .data = &search };
    transform_node(&finder, (Node *)node);
    ClusterStep *rows = input_of(cutter, node, 0);
    return run_on(cutter, search.found ? into_one_task(cutter, rows) : rows, node);
}

static ClusterStep *cut_in_place(Cutter *cutter, const Node *node)
{
    return run_on(cutter, input_of(cutter, node, 0), node);
}

static ClusterStep *cut_shuffle(Cutter *cutter, const Node *node)
{
    ClusterStep *step = add_step(cutter, new_stage(cutter, partitions_for(cutter, node)), node);
    bool by_range = node->kind == NODE_ORDER && step->stage->tasks > 1;
    for (size_t i = 0; i < node->input_count; i++) {
        size_t input = (cutter->facts[node->index].build + i) % node->input_count;
        link_steps(cutter, send_input(cutter, node, input),
                   by_range ? ROUTE_BY_RANGE : ROUTE_BY_HASH, step);
    }
    return step;
}

static ClusterStep *cut_join(Cutter *cutter, const Node *node)
{
    size_t build = cutter->facts[node->index].build;
    const NodeInput *built = &node->inputs[build];
    size_t limit = number_property(cutter, BROADCAST_PROPERTY, LARGEST_BROADCAST);
    bool is_small = cutter->facts[built->node->index].size < (double)limit && !node->plan->parallel;
    if (built->outer || !(is_small || built->keys.count == 0))
        return cut_shuffle(cutter, node);
    ClusterStep *sender = send_input(cutter, node, build);
    ClusterStep *rows = after(cutter, input_of(cutter, node, 1 - build), sender);
    return link_steps(cutter, sender, ROUTE_TO_ALL,
                      follow(cutter, rows, STEP_RUN, node, 1 - build));
}

static ClusterStep *cut_union(Cutter *cutter, const Node *node)
{
    size_t tasks = 0;
    for (size_t i = 0; i < node->input_count; i++)
        tasks += input_of(cutter, node, i)->stage->tasks;
    const Node *spool = graph_spool(cutter->graph, node);
    ClusterStep *step = add_step(cutter, new_stage(cutter, tasks), spool);
    for (size_t i = 0; i < node->input_count; i++)
        link_steps(cutter, follow(cutter, input_of(cutter, node, i), STEP_SEND, spool, 0),
                   ROUTE_IN_ORDER, step);
    return step;
}

/* Each task stops at the limit, and then one takes the first of what they have kept. */
static ClusterStep *cut_limit(Cutter *cutter, const Node *node)
{
    ClusterStep *step = run_on(cutter, input_of(cutter, node, 0), node);
    return step->stage->tasks == 1 ? step : run_on(cutter, into_one_task(cutter, step), node);
}

/* Rows that tie are in one partition, as the ORDER before a RANK BY cuts only between keys. */
static ClusterStep *cut_rank(Cutter *cutter, const Node *node)
{
    ClusterStep *ranker = run_on(cutter, input_of(cutter, node, 0), node);
    if (ranker->stage->tasks == 1)
        return ranker;
    ClusterStep *rows = move_rows(cutter, ranker, ROUTE_IN_ORDER);
    ClusterStep *step = follow(cutter, rows, STEP_RENUMBER, rows->node, 0);
    step->ranker = ranker;
    return step;
}

static ClusterStep *cut_scalar(Cutter *cutter, const Node *node)
{
    Node *spool = graph_spool(cutter->graph, node->inputs->node);
    spool->top = 2; /* Enough to tell that there are too many. */
    return follow(cutter, input_of(cutter, node, 0), STEP_SEND, spool, 0);
}

static ClusterStep *cut_target(Cutter *cutter, const Node *node)
{
    ClusterStep *rows = input_of(cutter, node, 0);
    const StoreSpec *store = node->plan->store;
    if (!store || !store->path) {
        rows = move_rows(cutter, rows, ROUTE_TO_ALL);
        rows->stage->at_home = true;
    } else if (store->folder.one_part) {
        rows = into_one_task(cutter, rows);
    }
    return run_on(cutter, rows, node);
}

Stages stages_cut(Graph *graph, const NodeFacts *facts, size_t cores)
{
    static ClusterStep *(*const cuts[NODE_KIND_COUNT])(Cutter *, const Node *) = {
        [NODE_LOAD] = cut_source,     [NODE_ROWS] = cut_source,     [NODE_COMPUTE] = cut_compute,
        [NODE_GROUP] = cut_shuffle,   [NODE_JOIN] = cut_join,       [NODE_UNION] = cut_union,
        [NODE_ORDER] = cut_shuffle,   [NODE_LIMIT] = cut_limit,     [NODE_RANK] = cut_rank,
        [NODE_STREAM] = cut_in_place, [NODE_SCALAR] = cut_scalar,   [NODE_STORE] = cut_target,
        [NODE_COLLECT] = cut_target,  [NODE_ASSERT] = cut_in_place,
    };
    GuardedArena *arena = graph->arena;
    Cutter cutter = { graph, arena, facts, cores, .scalars.arena = arena };
    cutter.steps = GUARDED_ARRAY(arena, ClusterStep *, graph->node_count);
    for (size_t i = 0; i < graph->node_count; i++)
        cutter.steps[i] = cuts[graph->nodes[i]->kind](&cutter, graph->nodes[i]);
    return cutter.stages;
}
