/* A bag that only feeds aggregates is never built.
 *
 * What an aggregate reads of a GROUP's bag is traced back, through projections, casts, FILTERs and
 * DISTINCTs, to a TracedBag: an expression and a condition on the GROUP's input rows. Those are
 * computed before the GROUP, which then runs the aggregate as the rows arrive. A nested DISTINCT
 * becomes one more input of the GROUP: the distinct rows of the key and the tuple.
 *
 * It takes two rounds. The first is a trial that shows which bags would still be read. */
#include "optimize/passes.h"
#include "optimize/transform.h"

/* A future input of the GROUP. */
typedef struct Feed {
    NodeInput input; /* Its node is a NODE_COMPUTE that the aggregates add their arguments to. */
    bool covered;    /* Another feed has all its keys. */
} Feed;

typedef struct TracedBag {
    Feed *feed; /* NULL when the bag cannot be traced. */
    const Expr *tuple;
    const Expr *condition; /* May be NULL. */
} TracedBag;

typedef struct Combining {
    Graph *graph;
    Node group;       /* A copy, which gains the aggregates' columns. */
    const bool *keep; /* For each column: a bag that is to stay. */
    Feed **feeds;     /* The GROUP's own inputs come first. */
    size_t feed_count;
    PointerMap streams;
    bool guarded; /* The reader in hand does not compute everything for every group. */
} Combining;

static TracedBag trace(Combining *combining, const Expr *bag);

static Feed *add_feed(Combining *combining, NodeInput input)
{
    Graph *graph = combining->graph;
    Feed *feed = GUARDED_NEW(graph->arena, Feed);
    feed->input = input;
    feed->input.node = compute_identity(graph, combining->group.plan, input.node);
    GUARDED_PUSH(graph->arena, combining->feeds, combining->feed_count, feed);
    return feed;
}

static const Expr *tuple_of(Graph *graph, const Expr *const *fields, size_t count)
{
    return expr_new(graph->arena, EXPR_TUPLE, field_of(TR_TUPLE), NOWHERE, fields, count);
}

static const Expr *tuple_of_columns(Graph *graph, const Node *node, size_t first, size_t count)
{
    const Expr **fields = GUARDED_ARRAY(graph->arena, const Expr *, count);
    for (size_t i = 0; i < count; i++)
        fields[i] = node_column(graph, node, first + i);
    return tuple_of(graph, fields, count);
}

static const Expr *only_if(Graph *graph, const Expr *condition, const Expr *expr)
{
    if (!condition)
        return expr;
    const Expr *args[] = { condition, expr, expr_null(graph, expr->type) };
    return expr_new(graph->arena, EXPR_CHOICE, expr->type, expr->where, args, COUNT_OF(args));
}

/* ---- Tracing ---- */

static TracedBag trace_column(Combining *combining, const Expr *column)
{
    for (size_t i = 0; i < combining->group.input_count && !combining->keep[column->index]; i++) {
        const NodeInput *input = &combining->group.inputs[i];
        if (input->bag != column->index)
            continue;
        Graph *graph = combining->graph;
        const Expr *tuple = input->ragged
                                ? node_column(graph, input->node, 0)
                                : tuple_of_columns(graph, input->node, 0, input->fields.count);
        return (TracedBag){ combining->feeds[i], tuple, NULL };
    }
    return (TracedBag){ 0 };
}

/* A bag operator's inner expressions in terms of the input row, or NULL if they must stay. */
static const Expr **inner_on_input(Combining *combining, const Expr *bag, const TracedBag *stream)
{
    Graph *graph = combining->graph;
    Transform transform = substitution(graph, &stream->tuple);
    const Expr **exprs = GUARDED_ARRAY(graph->arena, const Expr *, bag->inner.count);
    for (size_t i = 0; i < bag->inner.count; i++) {
        const Item *item = &bag->inner.at[i];
        ExprFacts facts = expr_facts(graph, item->expr);
        if (item->flatten || facts.impure || facts.captures || (facts.calls && combining->guarded))
            return NULL;
        exprs[i] = transform_expr(&transform, item->expr, 0);
    }
    return exprs;
}

static TracedBag trace_inner(Combining *combining, const Expr *bag, TracedBag stream)
{
    const Expr **inner = inner_on_input(combining, bag, &stream);
    if (!inner)
        return (TracedBag){ 0 };
    if (bag->kind == EXPR_BAG_FILTER)
        stream.condition = only_if(combining->graph, stream.condition, inner[0]);
    else
        stream.tuple = tuple_of(combining->graph, inner, bag->inner.count);
    return stream;
}

static TracedBag trace_cast(Combining *combining, const Expr *cast, TracedBag stream)
{
    GuardedArena *arena = combining->graph->arena;
    const Field *to = &cast->type;
    if (to->type != TR_BAG)
        return (TracedBag){ 0 };
    if (!schema_is_known(to))
        return stream;
    const Expr **fields = GUARDED_ARRAY(arena, const Expr *, to->count);
    for (size_t i = 0; i < to->count; i++) {
        const Expr *field = expr_field(arena, stream.tuple, i, field_of(TR_BYTEARRAY), cast->where);
        fields[i] = expr_new(arena, EXPR_CAST, to->fields[i], cast->where, &field, 1);
    }
    stream.tuple = tuple_of(combining->graph, fields, to->count);
    return stream;
}

static TracedBag trace_distinct(Combining *combining, const Expr *bag, TracedBag stream)
{
    (void)bag;
    Graph *graph = combining->graph;
    const NodeInput *from = &stream.feed->input;
    Node *source = from->node->inputs[0].node;
    Node *rows = graph_node(graph, NODE_COMPUTE, combining->group.plan, source);
    if (stream.condition)
        GUARDED_PUSH(graph->arena, rows->conditions, rows->condition_count, stream.condition);
    stream.feed->covered |= !stream.condition;
    size_t key_count = from->keys.count;
    for (size_t i = 0; i < key_count; i++)
        compute_add(graph, rows, node_column(graph, source, from->keys.at[i]));
    bool opened = expr_is_plain_tuple(graph, stream.tuple);
    size_t width = opened ? stream.tuple->arg_count : 1;
    for (size_t i = 0; i < width; i++)
        compute_add(graph, rows, opened ? stream.tuple->args[i] : stream.tuple);

    Node *distinct = distinct_new(graph, combining->group.plan, rows);
    NodeInput input = { .node = distinct,
                        .keys = columns_up_to(graph, key_count),
                        .side = from->side,
                        .bag = NO_COLUMN };
    const Expr *tuple = opened ? tuple_of_columns(graph, distinct, key_count, width)
                               : node_column(graph, distinct, key_count);
    return (TracedBag){ add_feed(combining, input), tuple, NULL };
}

static TracedBag trace(Combining *combining, const Expr *bag)
{
    static TracedBag (*const steps[EXPR_KIND_COUNT])(Combining *, const Expr *, TracedBag) = {
        [EXPR_BAG_FILTER] = trace_inner,
        [EXPR_BAG_GENERATE] = trace_inner,
        [EXPR_BAG_DISTINCT] = trace_distinct,
        [EXPR_CAST] = trace_cast,
    };
    const TracedBag *known = pointer_map_get(&combining->streams, bag, combining->guarded);
    if (known)
        return *known;
    TracedBag stream = { 0 };
    if (bag->kind == EXPR_COLUMN)
        stream = trace_column(combining, bag);
    else if (steps[bag->kind] && (stream = trace(combining, bag->args[0])).feed)
        stream = steps[bag->kind](combining, bag, stream);
    pointer_map_put(&combining->streams, bag, combining->guarded,
                    guarded_copy(combining->graph->arena, &stream, sizeof stream));
    return stream;
}

/* ---- Moving the aggregates ---- */

static size_t add_argument(Graph *graph, TracedBag stream, const Binding *binding)
{
    unsigned flags = binding->function->flags;
    if (flags & TR_READS_NO_FIELD)
        return NO_COLUMN;
    const Expr *argument = stream.tuple;
    if (flags & TR_READS_FIRST_FIELD)
        argument = expr_field(graph->arena, argument, 0, field_of(TR_BYTEARRAY), NOWHERE);
    return compute_add(graph, stream.feed->input.node, only_if(graph, stream.condition, argument));
}

static const Expr *move_aggregate(Transform *transform, const Expr *call, size_t depth)
{
    Combining *combining = transform->data;
    Graph *graph = transform->graph;
    if (depth > 0 || call->kind != EXPR_CALL || !call->binding->function->aggregate ||
        call->arg_count != 1 || expr_facts(graph, call).impure)
        return NULL;
    TracedBag stream = trace(combining, call->args[0]);
    if (!stream.feed)
        return NULL;
    NodeInput *input = &stream.feed->input;
    Aggregate aggregate = {
        .binding = call->binding,
        .argument = add_argument(graph, stream, call->binding),
        .condition =
            stream.condition ? compute_add(graph, input->node, stream.condition) : NO_COLUMN,
        .output = node_add_column(graph, &combining->group, call->type),
    };
    GUARDED_PUSH(graph->arena, input->aggregates, input->aggregate_count, aggregate);
    return expr_column(graph->arena, aggregate.output, call->type, call->where);
}

static bool is_guarded(Graph *graph, const Node *reader)
{
    bool guarded = reader->condition_count > 0;
    for (size_t i = 0; i < reader->item_count; i++)
        guarded |= expr_facts(graph, reader->items[i].expr).branches;
    return guarded;
}

static Combining begin_round(Graph *graph, const Node *group, const bool *keep)
{
    Combining combining = {
        .graph = graph, .group = *group, .keep = keep, .streams.arena = graph->arena
    };
    for (size_t i = 0; i < group->input_count; i++)
        add_feed(&combining, group->inputs[i]);
    return combining;
}

static void move_aggregates(Combining *combining, Node *reader)
{
    Transform transform = { .graph = combining->graph,
                            .before = move_aggregate,
                            .data = combining };
    combining->guarded = is_guarded(combining->graph, reader);
    transform_node(&transform, reader);
}

/* Marks the columns that would still be read if every aggregate were moved. */
static bool *try_moving(Graph *graph, const Node *group)
{
    GuardedArena *arena = graph->arena;
    Combining trial = begin_round(graph, group, GUARDED_ARRAY(arena, bool, group->width));
    Node *copies = GUARDED_ARRAY(arena, Node, group->reader_count);
    for (size_t i = 0; i < group->reader_count; i++) {
        Node *copy = &copies[i];
        *copy = *group->readers[i];
        copy->items = guarded_copy(arena, copy->items, copy->item_count * sizeof(Item));
        copy->conditions =
            guarded_copy(arena, copy->conditions, copy->condition_count * sizeof(Expr *));
        move_aggregates(&trial, copy);
    }
    bool *still_read = GUARDED_ARRAY(arena, bool, trial.group.width);
    Transform marker = column_marker(graph, still_read);
    for (size_t i = 0; i < group->reader_count; i++)
        transform_node(&marker, &copies[i]);
    return still_read;
}

static void combine(Graph *graph, Node *group)
{
    const bool *keep = try_moving(graph, group);
    Combining combining = begin_round(graph, group, keep);
    for (size_t i = 0; i < group->reader_count; i++)
        move_aggregates(&combining, group->readers[i]);
    if (combining.group.width == group->width)
        return;

    *group = combining.group;
    group->input_count = 0;
    group->inputs = NULL;
    for (size_t i = 0; i < combining.feed_count; i++) {
        const Feed *feed = combining.feeds[i];
        NodeInput input = feed->input;
        if (input.bag != NO_COLUMN && !keep[input.bag])
            input.bag = NO_COLUMN;
        if (input.bag != NO_COLUMN || input.aggregate_count || !feed->covered)
            GUARDED_PUSH(graph->arena, group->inputs, group->input_count, input);
    }
}

void combine_groups(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *node = graph->nodes[i];
        if (group_has_bags_for_computes(node))
            combine(graph, node);
    }
}
