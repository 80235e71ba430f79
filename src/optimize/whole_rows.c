/* whole_rows.c - finds the LOADs whose rows reach an output without their fields being named.
 * A column that such a LOAD's schema lacks would be lost unnoticed, so its source may refuse it.
 * As that decides whether a script fails, this looks at the plan before any rewrite. */
#include "optimize/passes.h"

enum {
    MOST_STEPS = 2000, /* That are followed from one LOAD. Past them, the rows count as whole. */
};

/* Where a node has the rows: in columns side by side, or as the tuples of one bag. */
typedef struct RowPlace {
    size_t first;
    size_t count;
    size_t row_width;
    bool in_bag;
} RowPlace;

static bool same_place(Span a, Span b)
{
    return a.source == b.source && a.offset == b.offset && a.length == b.length;
}

/* The columns that a `*`, a range or a FILTER passes on all stem from one place in the script. */
static bool passes_on(const Node *compute, size_t item, RowPlace held)
{
    const Item *items = compute->items + item;
    bool passes = item + held.count <= compute->item_count;
    for (size_t i = 0; passes && i < held.count; i++)
        passes = items[i].expr->kind == EXPR_COLUMN && items[i].expr->index == held.first + i &&
                 same_place(items[i].expr->where, items->expr->where);
    return passes && (held.count > 1 || held.in_bag || compute->plan->kind != PLAN_FOREACH);
}

/* Whether it is the FOREACH by which a STORE puts its partition columns last. */
static bool belongs_to_store(const Node *compute)
{
    const Node *node = compute;
    while (node->reader_count == 1 && same_place(node->readers[0]->plan->where, node->plan->where))
        node = node->readers[0];
    return node->kind == NODE_STORE && node->plan->store->partitions.count > 0;
}

static bool keeps_rows(const Node *node, RowPlace held, size_t *steps);

static bool compute_keeps_rows(const Node *compute, RowPlace held, size_t *steps)
{
    if (belongs_to_store(compute))
        return true;
    for (size_t i = 0, column = 0; i < compute->item_count; i++) {
        if (passes_on(compute, i, held)) {
            RowPlace next = held;
            next.first = column;
            next.in_bag &= !compute->items[i].flatten;
            next.count = held.in_bag && !next.in_bag ? held.row_width : held.count;
            if (compute->ragged || keeps_rows(compute, next, steps))
                return true;
        }
        column += compute->ragged ? 0 : item_width(&compute->items[i]);
    }
    return false;
}

static bool reader_keeps_rows(const Node *reader, size_t input, RowPlace held, size_t *steps)
{
    size_t bag = reader->inputs[input].bag;
    if (reader->kind == NODE_COMPUTE)
        return compute_keeps_rows(reader, held, steps);
    if (reader->kind == NODE_GROUP && reader->plan->kind == PLAN_GROUP)
        return keeps_rows(reader, (RowPlace){ bag, 1, reader->inputs[input].fields.count, true },
                          steps);
    if (reader->kind == NODE_STORE || reader->kind == NODE_COLLECT || reader->kind == NODE_STREAM)
        return true;
    held.first += reader->kind == NODE_RANK;
    held.first += reader->kind == NODE_JOIN && input > 0 ? reader->inputs[0].fields.count : 0;
    return keeps_rows(reader, held, steps);
}

static bool keeps_rows(const Node *node, RowPlace held, size_t *steps)
{
    for (size_t i = 0; i < node->reader_count; i++) {
        const Node *reader = node->readers[i];
        for (size_t k = 0; k < reader->input_count; k++) {
            if (reader->inputs[k].node == node &&
                (++*steps > MOST_STEPS || reader_keeps_rows(reader, k, held, steps)))
                return true;
        }
    }
    return false;
}

void find_whole_rows(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *load = graph->nodes[i];
        if (load->kind != NODE_LOAD || load->plan->load->is_declared)
            continue;
        /* The statement's own casts come first. */
        const Node *rows = load;
        while (rows->reader_count == 1 && rows->readers[0]->plan->kind == PLAN_FOREACH &&
               same_place(rows->readers[0]->plan->where, load->plan->where))
            rows = rows->readers[0];
        load->whole_rows =
            !schema_is_known(&load->plan->schema) ||
            keeps_rows(rows, (RowPlace){ 0, rows->width, rows->width, false }, &(size_t){ 0 });
    }
}
