#include "plan.h"

#include "bytes.h"
#include "common/merge.h"

typedef struct Planner {
    TrCall *call;
    Matching matching;
    Plan *plan;
    size_t capacity;
} Planner;

static bool plan_node(Planner *planner, const Shape *shape, const TrField *type,
                      const TrWanted *wanted, Node *node);

static bool add_column(Planner *planner, const Shape *shape, Node *node)
{
    Plan *plan = planner->plan;
    if (plan->column_count == planner->capacity) {
        tr_fail(planner->call, "its schema names a column twice");
        return false;
    }
    *node = (Node){ .shape = shape, .first = plan->column_count, .end = plan->column_count + 1 };
    plan->columns[plan->column_count++] = &shape->column;
    return true;
}

/* The first scalar in a shape, or NULL. */
static const Shape *first_scalar(const Shape *shape)
{
    if (!shape->children)
        return shape->column.element ? shape : NULL;
    const Shape *found = NULL;
    for (size_t i = 0; !found && i <= shape->field.count; i++)
        found = first_scalar(&shape->children[i]);
    return found;
}

/* A guide lies under the node, but may lie under further lists too. So it needs their nodes. */
static bool plan_guide(Planner *planner, const Shape *shape, Node *node)
{
    const Shape *child = shape->children;
    while (!first_scalar(child))
        child++;
    if (!child->children)
        return add_column(planner, child, node);
    static const TrField no_fields = { 0 };
    TrField bare = { .type = child->field.type, .fields = &no_fields };
    return plan_node(planner, child, &bare, NULL, node);
}

static const Shape *find_child(const Planner *planner, const Shape *shape, const TrField *type,
                               size_t index, bool by_place)
{
    size_t found = by_place ? index : merge_find(type, index, &shape->field);
    bool is_lone_item = type->type == TR_BAG && type->count == 1 && shape->field.count == 1;
    if (planner->matching != MATCH_MERGED && is_lone_item)
        found = 0;
    return found < shape->field.count ? &shape->children[found] : NULL;
}

static bool plan_children(Planner *planner, const TrField *type, const TrWanted *wanted, Node *node)
{
    const Shape *shape = node->shape;
    bool is_map = type->type == TR_MAP;
    bool by_place = is_map || type == &shape->field || planner->matching == MATCH_PLACES;
    node->count = is_map ? 2 : type->count;
    node->children = new_array(planner->call, node->count + 1, sizeof(Node));
    if (!node->children)
        return false;
    for (size_t i = 0; i < type->count; i++) {
        if (!plan_node(planner, find_child(planner, shape, type, i, by_place), &type->fields[i],
                       is_map ? NULL : tr_wanted_field(wanted, i), &node->children[i]))
            return false;
    }
    const Shape *keys = &shape->children[1];
    if (is_map && !plan_node(planner, keys, &keys->field, NULL, &node->children[1]))
        return false;
    return planner->plan->column_count > node->first || !first_scalar(shape) ||
           plan_guide(planner, shape, &node->children[node->count]);
}

static bool plan_node(Planner *planner, const Shape *shape, const TrField *type,
                      const TrWanted *wanted, Node *node)
{
    if (!shape || shape->field.type == TR_NULL || !tr_is_wanted(wanted))
        return true;
    const TrField *cast =
        type->type != shape->field.type && type->type != TR_BYTEARRAY ? type : NULL;
    if (type->type != shape->field.type || !type->fields) {
        type = &shape->field;
        wanted = NULL;
    }
    *node = (Node){ .shape = shape, .first = planner->plan->column_count };
    bool planned = shape->children ? plan_children(planner, type, wanted, node)
                                   : add_column(planner, shape, node);
    node->end = planner->plan->column_count;
    node->cast = cast;
    if (node->end == node->first)
        node->shape = NULL;
    return planned;
}

bool plan_make(TrCall *call, const TrScan *scan, const Shape *row, size_t file_columns,
               Matching matching, Plan *plan)
{
    Planner planner = { call, matching, plan, file_columns };
    *plan = (Plan){ .width = scan->wanted ? scan->width : 1 };
    plan->fields = new_array(call, plan->width, sizeof(Node));
    plan->columns = new_array(call, file_columns, sizeof(ColumnType *));
    if (!plan->fields || !plan->columns)
        return false;
    const TrField *schema = scan->schema && scan->schema->fields ? scan->schema : &row->field;
    if (!scan->wanted)
        return plan_node(&planner, row, schema, NULL, plan->fields);
    bool by_place = matching == MATCH_PLACES || schema == &row->field;
    for (size_t c = 0; c < smaller(plan->width, schema->count); c++) {
        if (scan->wanted[c] &&
            !plan_node(&planner, find_child(&planner, row, schema, c, by_place), &schema->fields[c],
                       tr_wanted_field(scan->nested, c), &plan->fields[c]))
            return false;
    }
    return true;
}
