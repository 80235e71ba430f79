/* partition_tests.c - finds what a partition's columns must pass for any reader to want its rows.
 * It follows a LOAD through FILTERs, FOREACHes and UNIONs, as far as the first function that must
 * see every row. The conditions stay where they are.
 *
 * This is no rewrite: a script may rely on a partition not being read, so it always runs. */
#include "optimize/passes.h"
#include "optimize/transform.h"

enum {
    MOST_STEPS = 2000, /* That are followed from one LOAD. */
};

typedef struct Finder {
    Graph *graph;
    const Node *load;
    size_t steps;
} Finder;

/* For each column of a node, how the LOAD's partition columns alone give it; or NULL. */
typedef struct Derived {
    const Expr **columns;
    size_t width;
} Derived;

static bool *columns_read(Graph *graph, const Expr *expr, size_t width)
{
    bool *read = GUARDED_ARRAY(graph->arena, bool, width);
    Transform marker = column_marker(graph, read);
    transform_expr(&marker, expr, 0);
    return read;
}

static const Expr *derive(Graph *graph, const Expr *expr, Derived from)
{
    if (expr->kind == EXPR_COLUMN)
        return from.columns[expr->index];
    if (expr_facts(graph, expr).captures)
        return NULL;
    const bool *read = columns_read(graph, expr, from.width);
    for (size_t i = 0; i < from.width; i++) {
        if (read[i] && !from.columns[i])
            return NULL;
    }
    Transform substitute = substitution(graph, from.columns);
    expr = transform_expr(&substitute, expr, 0);
    return expr_facts(graph, expr).height < DEEPEST_EXPR ? expr : NULL;
}

/* Here and below, NULL is the test that all pass. */
static void add_part(Graph *graph, PartitionTest *test, const PartitionTest *part)
{
    if (part)
        GUARDED_PUSH(graph->arena, test->parts, test->count, part);
}

static const PartitionTest *finish(Graph *graph, PartitionTest test)
{
    if (test.count <= 1)
        return test.count ? test.parts[0] : NULL;
    return guarded_copy(graph->arena, &test, sizeof test);
}

static const PartitionTest *test_of(Finder *finder, const Expr *condition, Derived from);

/* False if it met a condition that is not pure, and so stopped. */
static bool add_conditions(Finder *finder, PartitionTest *all, const Expr *const *conditions,
                           size_t count, Derived from)
{
    for (size_t i = 0; i < count; i++) {
        const Expr *condition = conditions[i];
        if (condition->kind == EXPR_AND) {
            if (!add_conditions(finder, all, condition->args, condition->arg_count, from))
                return false;
        } else if (finder->steps++ > MOST_STEPS || expr_facts(finder->graph, condition).impure) {
            return false;
        } else {
            add_part(finder->graph, all, test_of(finder, condition, from));
        }
    }
    return true;
}

static const PartitionTest *test_of(Finder *finder, const Expr *condition, Derived from)
{
    Graph *graph = finder->graph;
    PartitionTest test = { .any = true, .condition = derive(graph, condition, from) };
    if (test.condition) {
        const Node *load = finder->load;
        test.reads = columns_read(graph, test.condition, load->width) + load->width -
                     load->plan->load->partitions.count;
        return guarded_copy(graph->arena, &test, sizeof test);
    }
    for (size_t i = 0; condition->kind == EXPR_OR && i < condition->arg_count; i++) {
        PartitionTest all = { 0 };
        add_conditions(finder, &all, &condition->args[i], 1, from);
        if (all.count == 0)
            return NULL;
        add_part(graph, &test, finish(graph, all));
    }
    return finish(graph, test);
}

static const PartitionTest *test_readers(Finder *finder, const Node *node, Derived columns);

static const PartitionTest *test_compute(Finder *finder, const Node *node, Derived from)
{
    Graph *graph = finder->graph;
    PartitionTest all = { 0 };
    bool goes_on = add_conditions(finder, &all, node->conditions, node->condition_count, from) &&
                   !node->ragged;
    Derived made = { GUARDED_ARRAY(graph->arena, const Expr *, node->width), node->width };
    for (size_t i = 0, column = 0; goes_on && i < node->item_count; i++) {
        const Item *item = &node->items[i];
        goes_on = !expr_facts(graph, item->expr).impure;
        if (!item->flatten)
            made.columns[column] = derive(graph, item->expr, from);
        column += item_width(item);
    }
    if (goes_on)
        add_part(graph, &all, test_readers(finder, node, made));
    return finish(graph, all);
}

static const PartitionTest *test_readers(Finder *finder, const Node *node, Derived columns)
{
    PartitionTest any = { .any = true };
    for (size_t i = 0; i < node->reader_count; i++) {
        const Node *reader = node->readers[i];
        const PartitionTest *test = NULL;
        if (finder->steps++ > MOST_STEPS)
            return NULL;
        if (reader->kind == NODE_COMPUTE)
            test = test_compute(finder, reader, columns);
        else if (reader->kind == NODE_UNION && reader->width == node->width)
            test = test_readers(finder, reader, columns);
        if (!test)
            return NULL;
        add_part(finder->graph, &any, test);
    }
    return finish(finder->graph, any);
}

void find_partition_tests(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *load = graph->nodes[i];
        size_t keys = load->kind == NODE_LOAD ? load->plan->load->partitions.count : 0;
        if (keys == 0 || !schema_is_known(&load->plan->schema))
            continue;
        Derived own = { GUARDED_ARRAY(graph->arena, const Expr *, load->width), load->width };
        for (size_t c = load->width - keys; c < load->width; c++)
            own.columns[c] = node_column(graph, load, c);
        load->partition_test = test_readers(&(Finder){ graph, load, 0 }, load, own);
    }
}
