/* nested_fields.c - tells a typed source which fields of its tuples and bags the script reads.
 * It follows a LOAD through FILTERs and FOREACHes. Whatever another operator takes, or an
 * expression uses as a whole, is read whole. */
#include "optimize/passes.h"

enum {
    MOST_STEPS = 100000, /* Expressions that are looked at for one LOAD; past them all is read. */
    MOST_COMPUTES = 100, /* In a row. */
};

/* A part of the LOAD's rows. A bag and its tuples are one part. */
typedef struct Part {
    struct Part *parent;
    struct Part *fields;
    size_t count;
    bool read;
    bool whole;
} Part;

typedef struct Tracer {
    Graph *graph;
    size_t steps;
} Tracer;

/* The part that each column is, or NULL for one that is something else. */
typedef struct PartScope {
    Part *const *columns;
    const struct PartScope *outer;
} PartScope;

static void make_parts(Graph *graph, Part *part, const Field *type)
{
    if (!type->fields || type->type == TR_MAP)
        return;
    part->fields = GUARDED_ARRAY(graph->scratch, Part, type->count);
    part->count = type->count;
    for (size_t i = 0; i < type->count; i++) {
        part->fields[i].parent = part;
        make_parts(graph, &part->fields[i], &type->fields[i]);
    }
}

static Part *touch(Part *part)
{
    for (Part *at = part; at; at = at->parent)
        at->read = true;
    return part;
}

static void read_whole(Part *part)
{
    if (part)
        touch(part)->whole = true;
}

static Part *field_of_part(Part *part, size_t index)
{
    if (part && index < part->count)
        return &part->fields[index];
    read_whole(part);
    return NULL;
}

static Part *trace(Tracer *tracer, const Expr *expr, const PartScope *scope);

static void trace_args(Tracer *tracer, const Expr *expr, size_t first, const PartScope *scope)
{
    for (size_t i = first; i < expr->arg_count; i++)
        read_whole(trace(tracer, expr->args[i], scope));
}

static Part *trace_bag_operator(Tracer *tracer, const Expr *expr, const PartScope *scope)
{
    Part *bag = touch(trace(tracer, expr->args[0], scope));
    trace_args(tracer, expr, 1, scope);
    for (size_t i = 0; i < expr->inner.count; i++)
        read_whole(trace(tracer, expr->inner.at[i].expr, &(PartScope){ &bag, scope }));
    return expr->kind == EXPR_BAG_GENERATE ? NULL : bag;
}

/* Marks what the expression reads. If it just is a part, that is returned for its user to mark. */
static Part *trace(Tracer *tracer, const Expr *expr, const PartScope *scope)
{
    if (++tracer->steps > MOST_STEPS)
        return NULL;
    const TrFunction *function = expr->kind == EXPR_CALL ? expr->binding->function : NULL;
    unsigned flags = function && function->aggregate && expr->arg_count == 1 ? function->flags : 0;
    if (expr->kind == EXPR_COLUMN)
        return scope->columns[expr->index];
    if (expr->kind == EXPR_OUTER)
        return trace(tracer, expr->args[0], scope->outer);
    if (expr->kind == EXPR_FIELD)
        return field_of_part(trace(tracer, expr->args[0], scope), expr->index);
    if (expr->kind >= EXPR_BAG_FILTER && expr->kind != EXPR_BAG_DISTINCT &&
        expr->kind != EXPR_BAG_CROSS)
        return trace_bag_operator(tracer, expr, scope);
    if (expr->kind == EXPR_IS_NULL || (flags & TR_READS_NO_FIELD))
        touch(trace(tracer, expr->args[0], scope));
    else if (flags & TR_READS_FIRST_FIELD)
        read_whole(field_of_part(trace(tracer, expr->args[0], scope), 0));
    else
        trace_args(tracer, expr, 0, scope);
    return NULL;
}

static Part **trace_compute(Tracer *tracer, const Node *node, const PartScope *scope)
{
    for (size_t i = 0; i < node->condition_count; i++)
        read_whole(trace(tracer, node->conditions[i], scope));
    Part **made = GUARDED_ARRAY(tracer->graph->scratch, Part *, node->width);
    size_t column = 0;
    for (const Item *item = node->items; item < node->items + node->item_count; item++) {
        Part *part = trace(tracer, item->expr, scope);
        if (node->ragged) {
            read_whole(part);
            continue;
        }
        if (!item->flatten)
            made[column] = part;
        for (size_t i = 0; item->flatten && i < item->width; i++)
            made[column + i] = field_of_part(part, i);
        touch(item->flatten ? part : NULL);
        column += item_width(item);
    }
    return made;
}

static void trace_readers(Tracer *tracer, const Node *node, Part *const *columns, size_t depth)
{
    for (size_t i = 0; i < node->reader_count; i++) {
        const Node *reader = node->readers[i];
        if (reader->kind == NODE_COMPUTE && depth < MOST_COMPUTES) {
            Part **made = trace_compute(tracer, reader, &(PartScope){ columns, NULL });
            trace_readers(tracer, reader, made, depth + 1);
            continue;
        }
        for (size_t c = 0; c < node->width; c++)
            read_whole(node->live[c] ? columns[c] : NULL);
    }
}

static TrWanted wanted_of(Graph *graph, const Part *part)
{
    TrWanted wanted = { .read = part->read };
    if (!part->read || part->whole || part->count == 0)
        return wanted;
    TrWanted *fields = GUARDED_ARRAY(graph->arena, TrWanted, part->count);
    for (size_t i = 0; i < part->count; i++) {
        fields[i] = wanted_of(graph, &part->fields[i]);
        wanted.fields = !fields[i].read || fields[i].fields ? fields : wanted.fields;
    }
    return wanted;
}

static void trace_load(Graph *graph, Node *load)
{
    const LoadSpec *spec = load->plan->load;
    Part row = { 0 };
    make_parts(graph, &row, &spec->schema);
    Part **columns = GUARDED_ARRAY(graph->scratch, Part *, load->width);
    for (size_t c = 0; c < size_min(load->width - spec->partitions.count, row.count); c++)
        columns[c] = load->live[c] ? touch(&row.fields[c]) : NULL;
    Tracer tracer = { graph, 0 };
    trace_readers(&tracer, load, columns, 0);
    if (tracer.steps <= MOST_STEPS)
        load->nested = wanted_of(graph, &row);
}

void push_nested_fields(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *node = graph->nodes[i];
        if (node->kind == NODE_LOAD && (node->plan->load->source.flags & TR_TYPED) &&
            schema_is_known(&node->plan->schema))
            trace_load(graph, node);
    }
}
