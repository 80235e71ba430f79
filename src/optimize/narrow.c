/* A GROUP's bag holds only the fields that are read.
 *
 * FILTER, ORDER and LIMIT give the tuples that they are given, so what comes out of them is still
 * "the bag". Its fields are read by those operators' conditions and keys, by projections, by
 * aggregates and by FLATTEN; any other use reads them all. */
#include "optimize/passes.h"
#include "optimize/transform.h"

typedef struct Narrowing {
    size_t bag; /* The column. */
    size_t width;
    bool *read; /* For each field. */
    bool reads_all;
    bool keeps_places; /* A FLATTEN expects each field where it was. */
    size_t *places;    /* Where each field that is read has gone. */
    size_t new_width;
} Narrowing;

static bool passes_tuples_on(ExprKind kind)
{
    return kind == EXPR_BAG_FILTER || kind == EXPR_BAG_ORDER || kind == EXPR_BAG_LIMIT;
}

static bool is_the_bag(const Narrowing *narrowing, const Expr *expr)
{
    while (passes_tuples_on(expr->kind))
        expr = expr->args[0];
    return expr->kind == EXPR_COLUMN && expr->index == narrowing->bag;
}

/* For the inner expressions of an operator on the bag, which are walked as if at depth 0: the tuple
 * is column 0 there, and EXPR_OUTER leads out of sight. */
static bool leaves_scope(const Expr *expr, size_t depth)
{
    return depth == 0 && expr->kind == EXPR_OUTER;
}

static bool picks_field(const Expr *expr, size_t depth)
{
    return depth == 0 && expr_picks_field(expr);
}

/* ---- Finding what is read ---- */

static const Expr *note_field(Transform *transform, const Expr *expr, size_t depth)
{
    Narrowing *narrowing = transform->data;
    if (picks_field(expr, depth) && expr->index < narrowing->width) {
        narrowing->read[expr->index] = true;
        return expr;
    }
    narrowing->reads_all |= depth == 0 && expr->kind == EXPR_COLUMN;
    return leaves_scope(expr, depth) ? expr : NULL;
}

static void note_use(Transform *transform, const Expr *user)
{
    Narrowing *narrowing = transform->data;
    const TrFunction *function = user->kind == EXPR_CALL ? user->binding->function : NULL;
    unsigned flags = function && function->aggregate ? function->flags : 0;
    if (passes_tuples_on(user->kind) || user->kind == EXPR_BAG_GENERATE) {
        Transform inner = { .graph = transform->graph, .before = note_field, .data = narrowing };
        for (size_t i = 0; i < user->inner.count; i++)
            transform_expr(&inner, user->inner.at[i].expr, 0);
    } else if (flags & TR_READS_FIRST_FIELD) {
        narrowing->read[0] = true;
    } else if (!(flags & TR_READS_NO_FIELD)) {
        narrowing->reads_all = true;
    }
}

static const Expr *note_uses(Transform *transform, const Expr *expr, size_t depth)
{
    bool args_at_top = depth == (expr->kind == EXPR_OUTER);
    for (size_t i = 0; args_at_top && i < expr->arg_count; i++) {
        if (is_the_bag(transform->data, expr->args[i]))
            note_use(transform, expr);
    }
    return NULL;
}

static void note_items(Narrowing *narrowing, const Node *reader)
{
    size_t column = 0;
    for (const Item *item = reader->items; item < reader->items + reader->item_count; item++) {
        if (is_the_bag(narrowing, item->expr)) {
            narrowing->reads_all |= reader->ragged || !item->flatten;
            narrowing->keeps_places = true;
            for (size_t i = 0; !narrowing->reads_all && i < size_min(item->width, narrowing->width);
                 i++)
                narrowing->read[i] |= reader->live[column + i];
        }
        column += reader->ragged ? 0 : item_width(item);
    }
}

/* ---- Renumbering ---- */

static const Expr *renumber_field(Transform *transform, const Expr *expr, size_t depth)
{
    const Narrowing *narrowing = transform->data;
    if (!picks_field(expr, depth))
        return leaves_scope(expr, depth) ? expr : NULL;
    Expr *field = expr_clone(transform->graph, expr);
    field->index = narrowing->places[expr->index];
    return field;
}

static bool is_identity(const Narrowing *narrowing, const Expr *generate)
{
    for (size_t i = 0; i < generate->inner.count; i++) {
        const Item *item = &generate->inner.at[i];
        if (item->flatten || !picks_field(item->expr, 0) || item->expr->index != i)
            return false;
    }
    return generate->kind == EXPR_BAG_GENERATE && generate->inner.count == narrowing->new_width;
}

/* This goes top down, as a projection that is dropped leaves something that looks like the bag. */
static const Expr *renumber_operator(Transform *transform, const Expr *expr, size_t depth)
{
    Narrowing *narrowing = transform->data;
    if (depth > 0 || expr->inner.count == 0 || !is_the_bag(narrowing, expr->args[0]))
        return NULL;
    Graph *graph = transform->graph;
    Transform inner = { .graph = graph, .before = renumber_field, .data = narrowing };
    Item *items = guarded_copy(graph->arena, expr->inner.at, expr->inner.count * sizeof(Item));
    for (size_t i = 0; i < expr->inner.count; i++)
        items[i].expr = transform_expr(&inner, transform_expr(transform, items[i].expr, 1), 0);
    const Expr *bag = transform_expr(transform, expr->args[0], 0);
    Expr *renumbered = expr_clone(graph, expr);
    renumbered->args = guarded_copy(graph->arena, &bag, sizeof bag);
    renumbered->inner.at = items;
    return is_identity(narrowing, renumbered) ? bag : renumbered;
}

static void narrow(Graph *graph, const Node *group, NodeInput *input)
{
    size_t width = input->fields.count;
    Narrowing narrowing = { .bag = input->bag,
                            .width = width,
                            .read = GUARDED_ARRAY(graph->arena, bool, width + 1),
                            .places = GUARDED_ARRAY(graph->arena, size_t, width) };
    Transform finder = { .graph = graph, .before = note_uses, .data = &narrowing };
    for (size_t i = 0; i < group->reader_count; i++) {
        transform_node(&finder, group->readers[i]);
        note_items(&narrowing, group->readers[i]);
    }
    if (narrowing.reads_all)
        return;
    size_t *fields = input->fields.at;
    for (size_t i = 0; i < width; i++) {
        narrowing.places[i] = narrowing.new_width;
        if (narrowing.read[i] || narrowing.keeps_places)
            fields[narrowing.new_width++] = narrowing.read[i] ? fields[i] : NO_COLUMN;
    }
    input->fields.count = narrowing.new_width;
    Transform renumbering = { .graph = graph, .before = renumber_operator, .data = &narrowing };
    for (size_t i = 0; i < group->reader_count; i++)
        transform_node(&renumbering, group->readers[i]);
}

void narrow_bags(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *node = graph->nodes[i];
        if (!group_has_bags_for_computes(node))
            continue;
        for (size_t j = 0; j < node->input_count; j++) {
            if (node->inputs[j].bag != NO_COLUMN && !node->inputs[j].ragged)
                narrow(graph, node, &node->inputs[j]);
        }
    }
}
