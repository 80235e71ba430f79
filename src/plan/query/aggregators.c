/* aggregators.c - one GROUP by the outputs that are bound so far, and one FOREACH with an item for
 * each aggregator. */
#include "plan/query/query.h"

/* ---- Functions of a bag ---- */

/* NULL if the function does not take such arguments. */
static const Binding *try_call(Query *query, const Predicate *call, const Field *args, size_t count)
{
    Binder *binder = query->binder;
    Callee callee;
    Error *refusal = GUARDED_NEW(binder->scratch, Error);
    if (query_failed(query) || !bind_callee(binder, call->name, false, &callee))
        return NULL;
    const Binding *binding =
        function_bind(binder->environment->registry, binder->environment->settings, callee,
                      (CallShape){ args, count, false }, binder->scratch, refusal);
    if (!binding && refusal->kind != ERROR_SCRIPT)
        *binder->err = *refusal;
    return binding;
}

/* Whether it takes its variables in bags. Constants stay where they are. */
static bool takes_bags(Query *query, const Predicate *call, const Field *types)
{
    AstList terms = call->inputs;
    Field *args = GUARDED_ARRAY(query->binder->scratch, Field, terms.count);
    Field *members = GUARDED_ARRAY(query->binder->scratch, Field, terms.count);
    Field *bag = NULL;
    size_t count = 0;
    for (size_t i = 0; i < terms.count; i++) {
        if (terms.items[i]->kind != AST_VARIABLE) {
            args[count++] = types[i];
            continue;
        }
        if (!bag || call->bag_for_each) {
            bag = &args[count++];
            *bag = (Field){ .type = TR_BAG, .fields = members };
        }
        *members++ = types[i];
        bag->count++;
    }
    return bag && try_call(query, call, args, count);
}

bool function_aggregates(Query *query, const PartialResult *part, Predicate *operation)
{
    AstList terms = operation->inputs;
    Field *types = GUARDED_ARRAY(query->binder->scratch, Field, terms.count);
    for (size_t i = 0; i < terms.count; i++)
        types[i] =
            query_type_of(query, part->alias, operation->where, term_text(query, terms.items[i]));
    /* An untyped variable passes for a bag, which it would be cast to. */
    const Binding *plain = try_call(query, operation, types, terms.count);
    bool lacks_bag = !plain;
    for (size_t i = 0; plain && i < terms.count; i++)
        lacks_bag |= plain->params[i].type == TR_BAG && types[i].type != TR_BAG;
    if (!lacks_bag || takes_bags(query, operation, types))
        return lacks_bag;
    operation->bag_for_each = true;
    return takes_bags(query, operation, types);
}

/* ---- The items ---- */

typedef struct Aggregation {
    const PartialResult *rows; /* Before the GROUP. Their alias names its bag. */
    const char *alias;
    const char *block;   /* The nested statements. */
    const char *ordered; /* The bag in the order of :sort. */
} Aggregation;

/* The variables among the terms, as in `(a, b)`. */
static const char *projection(Query *query, const Aggregation *group, const Predicate *predicate)
{
    const char *fields = NULL;
    for (size_t i = 0; i < predicate->inputs.count; i++) {
        const AstNode *term = predicate->inputs.items[i];
        if (!part_has(query, group->rows, term)) {
            error_script(query->binder->err, term->span,
                         "%s has no value before the rows are grouped", term->text);
            error_hint(
                query->binder->err,
                "To aggregate an aggregate, make a query of the first, and use it as a generator.");
        }
        if (term->kind == AST_VARIABLE)
            fields = query_append(query, fields, ", ", term_text(query, term));
    }
    if (!fields && !predicate_is(predicate, "c/count"))
        error_script(query->binder->err, predicate->where, "%s needs a variable",
                     predicate->name->text);
    return fields && strchr(fields, ',') ? query_printf(query, "(%s)", fields) : fields;
}

static const char *add_nested(Query *query, Aggregation *group, const char *name,
                              const char *operation)
{
    const char *alias = query_field_name(query, name);
    group->block = query_printf(query, "%s%s = %s; ", group->block, alias, operation);
    return alias;
}

static const char *function_call(Query *query, const Aggregation *group, const Predicate *call,
                                 const char *fields)
{
    const char *args = NULL;
    for (size_t i = 0; i < call->inputs.count; i++) {
        const AstNode *term = call->inputs.items[i];
        const char *arg = term_text(query, term);
        if (term->kind == AST_VARIABLE) {
            if (!fields)
                continue;
            arg = query_printf(query, "%s.%s", group->ordered, call->bag_for_each ? arg : fields);
            fields = call->bag_for_each ? fields : NULL;
        }
        args = query_append(query, args, ", ", arg);
    }
    return query_printf(query, "%s(%s)", call->name->text, args);
}

static const char *limit_call(Query *query, Aggregation *group, const Predicate *limit,
                              const char *fields)
{
    const AstNode *size = limit->inputs.items[0];
    if (size->kind != AST_VECTOR || size->count != 1 || size->items[0]->kind != AST_NUMBER) {
        error_script(query->binder->err, limit->where, "write this as (c/limit [10] ?x :> ?y)");
        return "null";
    }
    const char *first =
        query_printf(query, "LIMIT %s %s", group->ordered, term_text(query, size->items[0]));
    return query_printf(query, "%s.%s", add_nested(query, group, "first", first), fields);
}

static const char *aggregator_call(Query *query, Aggregation *group, const Predicate *aggregator)
{
    static const char *const simple[][2] = {
        { "c/!count", "COUNT" }, { "c/sum", "SUM" }, { "c/min", "MIN" },
        { "c/max", "MAX" },      { "c/avg", "AVG" },
    };
    Error *err = query->binder->err;
    const char *name = aggregator->name->text;
    const char *bag = group->rows->alias;
    const char *fields = projection(query, group, aggregator);
    if (query_failed(query))
        return "null";
    if (!after_prefix(name, "c/"))
        return function_call(query, group, aggregator, fields);
    if (predicate_is(aggregator, "c/count") && aggregator->inputs.count == 0)
        return query_printf(query, "COUNT_STAR(%s)", bag);
    if (predicate_is(aggregator, "c/limit"))
        return limit_call(query, group, aggregator, fields);
    if (predicate_is(aggregator, "c/distinct-count"))
        return query_printf(query, *fields == '(' ? "COUNT_STAR(%s)" : "COUNT(%s)",
                            add_nested(query, group, "different",
                                       query_printf(query, "DISTINCT %s.%s", bag, fields)));
    for (size_t i = 0; i < COUNT_OF(simple); i++) {
        if (predicate_is(aggregator, simple[i][0]) && aggregator->inputs.count == 1)
            return query_printf(query, "%s(%s.%s)", simple[i][1], bag, fields);
    }
    error_script(err, aggregator->where, "there is no aggregator %s of %zu term%s", name,
                 aggregator->inputs.count, aggregator->inputs.count == 1 ? "" : "s");
    error_hint(err, "Write (c/count ?n), (c/limit [10] ?x :> ?y), or (c/sum ?x :> ?y) with one of "
                    "c/sum, c/min, c/max, c/avg, c/!count and c/distinct-count.");
    return "null";
}

/* ---- The GROUP ---- */

static void order_bag(Query *query, Aggregation *group)
{
    projection(query, group, query->sort);
    const char *keys = NULL;
    for (size_t i = 0; i < query->sort->inputs.count; i++)
        keys =
            query_append(query, keys, ", ",
                         query_printf(query, "%s%s", term_text(query, query->sort->inputs.items[i]),
                                      query->reverse ? " DESC" : ""));
    if (keys)
        group->ordered =
            add_nested(query, group, "sorted",
                       query_printf(query, "ORDER %s BY %s", group->rows->alias, keys));
}

/* Marks in `keys` those of the terms that have a value already, and adds their fields. */
static const char *add_keys(Query *query, const PartialResult *rows, AstList terms,
                            PartialResult *keys, const char *fields)
{
    for (size_t i = 0; i < terms.count; i++) {
        const AstNode *term = terms.items[i];
        if (!part_has(query, rows, term) || part_has(query, keys, term))
            continue;
        keys->has[variable_number(query, term)] = true;
        fields = query_append(query, fields, ", ", term_text(query, term));
    }
    return fields;
}

void run_aggregators(Query *query, PartialResult *part)
{
    const PartialResult rows = *part;
    PartialResult groups = { .has = GUARDED_ARRAY(query->binder->scratch, bool,
                                                  query->variable_count) };
    const AstNode *outputs = query->statement->expression;
    const char *keys =
        add_keys(query, &rows, (AstList){ outputs->items, outputs->count }, &groups, NULL);
    Predicate *end = query->predicates + query->predicate_count;
    for (const Predicate *each = query->predicates; each < end; each++) {
        query->grouped |= each->kind == PREDICATE_AGGREGATOR;
        if (each->kind == PREDICATE_AGGREGATOR)
            keys = add_keys(query, &rows, each->outputs, &groups, keys);
    }
    if (!query->grouped)
        return;

    Span where = query->statement->span;
    bool several = keys && strchr(keys, ',');
    Generation step = {
        keys ? query_printf(query, several ? "FLATTEN(group) AS (%s)" : "group AS %s", keys) : NULL,
        NULL
    };
    const char *by = !keys ? "ALL" : query_printf(query, several ? "BY (%s)" : "BY %s", keys);
    Aggregation group = {
        &rows, query_emit(query, where, query_printf(query, "GROUP %s %s", rows.alias, by)), "",
        rows.alias
    };
    if (query->sort)
        order_bag(query, &group);
    for (Predicate *each = query->predicates; each < end; each++) {
        if (each->kind != PREDICATE_AGGREGATOR)
            continue;
        if (each->outputs.count == 0)
            error_script(query->binder->err, each->where,
                         "the aggregator %s needs :> and a variable for its result",
                         each->name->text);
        const char *call = aggregator_call(query, &group, each);
        const char *trial = query_printf(query, "{ %sGENERATE %s; }", group.block, call);
        if (!query_failed(query))
            generate_outputs(query, &groups, each, call,
                             query_type_in(query, group.alias, each->where, trial), &step);
        each->done = true;
    }
    if (query_failed(query))
        return;
    const char *form = *group.block ? "FOREACH %s { %sGENERATE %s; }" : "FOREACH %s %sGENERATE %s";
    groups.alias =
        query_emit(query, where, query_printf(query, form, group.alias, group.block, step.items));
    query_filter(query, &groups, where, step.condition);
    *part = groups;
}
