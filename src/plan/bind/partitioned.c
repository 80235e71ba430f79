#include "plan/bind/partitioned.h"

#include "plan/bind/expressions.h"
#include "plan/bind/types.h"

/* The items of a FOREACH, as they are gathered. */
typedef struct Picked {
    ExprList list;
    bool *taken; /* For each column of the input. */
} Picked;

static void pick(Binder *binder, Picked *picked, const Plan *input, size_t column, Span where)
{
    const Expr *expr = expr_column(binder->arena, column, input->schema.fields[column], where);
    if (!picked->taken[column])
        GUARDED_PUSH(binder->scratch, picked->list.at, picked->list.count, expr);
    picked->taken[column] = true;
}

static const Plan *add_picked(Binder *binder, const Plan *input, ExprList list, Span where)
{
    Field schema = { .type = TR_TUPLE, .fields = list_types(binder, list), .count = list.count };
    return add_foreach(binder, input, list_items(binder, list), schema, where);
}

const Plan *add_partitioned_load(Binder *binder, Plan *load, OutputColumns own,
                                 const Field *declared, const AstNode *as)
{
    const Partitions *partitions = &load->load->partitions;
    size_t width = own.count;
    Picked picked = { .taken = GUARDED_ARRAY(binder->scratch, bool, width + partitions->count) };
    bool in_place = true;
    /* A folder's column takes the place of the files' own of that name. */
    for (size_t i = 0; i < width; i++) {
        if (partitions_index(partitions, own.at[i].wanted.name) != SIZE_MAX) {
            picked.taken[i] = true;
            in_place = false;
        }
    }
    for (size_t k = 0; k < partitions->count; k++) {
        Field text = { .name = partitions->keys[k].name, .type = TR_CHARARRAY };
        GUARDED_PUSH(binder->scratch, own.at, own.count,
                     ((OutputColumn){ text, text, load->where }));
    }
    size_t *columns = GUARDED_ARRAY(binder->scratch, size_t, declared->count);
    for (size_t i = 0, next = 0; i < declared->count; i++) {
        const Field *field = &declared->fields[i];
        size_t key = partitions_index(partitions, field->name);
        columns[i] = key == SIZE_MAX ? next : width + key;
        next += key == SIZE_MAX ||
                (next < width && partitions_index(partitions, own.at[next].wanted.name) == key);
        in_place &= columns[i] == i;
        if (key == SIZE_MAX)
            continue;
        /* As from any file, its text may become any type. */
        OutputColumn *column = &own.at[columns[i]];
        column->where = as->items[i]->span;
        column->wanted = field->type == TR_BYTEARRAY ? column->given : *field;
    }
    const Plan *rows = add_casts(binder, load, own);
    if (in_place)
        return rows;
    for (size_t i = 0; i < declared->count; i++)
        pick(binder, &picked, rows, columns[i], load->where);
    for (size_t i = 0; i < own.count; i++)
        pick(binder, &picked, rows, i, load->where);
    return add_picked(binder, rows, picked.list, load->where);
}

const Plan *add_partitioning(Binder *binder, const Plan *rows, const Partitions *partitions,
                             Span where)
{
    size_t width = rows->schema.count;
    Picked picked = { .taken = GUARDED_ARRAY(binder->scratch, bool, width) };
    for (size_t k = 0; k < partitions->count; k++)
        picked.taken[partitions->keys[k].column] = true;
    for (size_t i = 0; i < width; i++)
        pick(binder, &picked, rows, i, where);
    Item *keys = GUARDED_ARRAY(binder->arena, Item, partitions->count);
    for (size_t k = 0; k < partitions->count; k++) {
        size_t column = partitions->keys[k].column;
        const Expr *text = coerce_as_declared(
            binder, expr_column(binder->arena, column, rows->schema.fields[column], where),
            field_of(TR_CHARARRAY));
        if (!list_add(binder, &picked.list, text))
            return NULL;
        keys[k].expr = expr_column(binder->arena, picked.list.count - 1, text->type, where);
    }
    Plan *order = add_node(binder, PLAN_ORDER, add_picked(binder, rows, picked.list, where), where);
    order->items = (Items){ keys, partitions->count };
    return order;
}
