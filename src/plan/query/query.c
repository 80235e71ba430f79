/* query.c - reads a query's predicates, lowers them in the order that query.h describes, and
 * explains those that can never run. */
#include "plan/query/query.h"

#include "syntax/script.h"
#include "syntax/text.h"

enum {
    MOST_PREDICATES = 100,
    MOST_TERMS = 1000,
};

/* ---- Reading ---- */

static AstList items_of(const AstNode *list)
{
    return list ? (AstList){ list->items, list->count } : (AstList){ 0 };
}

static bool is_lone_boolean(AstList terms)
{
    return terms.count == 1 && terms.items[0]->kind == AST_BOOLEAN;
}

static bool switch_is_on(const Predicate *option)
{
    return strcmp(option->inputs.items[0]->text, "true") == 0;
}

static void read_option(Query *query, const Predicate *option)
{
    bool is_switch = is_lone_boolean(option->inputs);
    if (predicate_is(option, "cross-join") && option->inputs.count == 0) {
        query->cross_join = true;
    } else if (predicate_is(option, ":sort")) {
        query->sort = option;
    } else if (predicate_is(option, ":reverse") && is_switch) {
        query->reverse = switch_is_on(option);
    } else if (predicate_is(option, ":distinct") && is_switch) {
        query->distinct = option;
    } else {
        error_script(query->binder->err, option->where, "this is not an option of a query");
        error_hint(query->binder->err,
                   "There are (cross-join), (:distinct false), (:sort ?x) and (:reverse true).");
    }
}

static void read_predicate(Query *query, const AstNode *node, Predicate *predicate)
{
    *predicate = (Predicate){ PREDICATE_OPERATION, node->items[0], .where = node->span,
                              items_of(node->items[1]), items_of(node->items[2]) };
    const char *name = predicate->name->text;
    if (*name == ':' || predicate_is(predicate, "cross-join")) {
        predicate->kind = PREDICATE_OPTION;
        predicate->done = true;
        read_option(query, predicate);
    } else if (after_prefix(name, "c/")) {
        predicate->kind = PREDICATE_AGGREGATOR;
        if (predicate_is(predicate, "c/count") && !node->items[2]) {
            predicate->outputs = predicate->inputs;
            predicate->inputs = (AstList){ 0 };
        }
    } else if (*name != '@' && find_relation(query->binder, name)) {
        const Relation *relation = use_relation(query->binder, name, predicate->name->span);
        table_put(&query->environment.relations.meanings, NULL, name)->item =
            guarded_copy(query->binder->arena, relation, sizeof *relation);
        predicate->kind = node->items[2] ? PREDICATE_EXISTENCE : PREDICATE_GENERATOR;
        if (node->items[2] && !is_lone_boolean(predicate->outputs))
            error_script(query->binder->err, node->span,
                         "after a generator, :> takes true or false");
    }
}

static void note_variables(Query *query, AstList terms, bool binds, bool generates)
{
    Table seen = { .arena = query->binder->scratch };
    for (size_t i = 0; i < terms.count; i++) {
        const AstNode *term = terms.items[i];
        if (term->kind != AST_VARIABLE || table_put(&seen, NULL, term->text)->number++)
            continue;
        TableEntry *entry = table_put(&query->numbers, NULL, term->text);
        if (!entry->number) {
            Variable variable = { term, query_field_name(query, term->text), 0, 0 };
            GUARDED_PUSH(query->binder->scratch, query->variables, query->variable_count, variable);
            entry->number = query->variable_count;
        }
        query->variables[entry->number - 1].binders += binds;
        query->variables[entry->number - 1].generators += generates;
    }
}

/* The outputs come first, so that they get the plain names. */
static bool read_query(Query *query)
{
    const Statement *statement = query->statement;
    Error *err = query->binder->err;
    AstList outputs = items_of(statement->expression);
    size_t terms = outputs.count;
    for (size_t i = 0; i < statement->list.count; i++) {
        const AstNode *node = statement->list.items[i];
        terms += node->items[1]->count + items_of(node->items[2]).count;
    }
    if (statement->list.count > MOST_PREDICATES || terms > MOST_TERMS) {
        error_script(err, statement->span, "a query may have %d predicates and %d terms at most",
                     MOST_PREDICATES, MOST_TERMS);
        return false;
    }
    note_variables(query, outputs, false, false);
    if (outputs.count == 0 || query->variable_count < outputs.count)
        return error_script(err, statement->expression->span,
                            "the outputs must be one or more different variables");
    query->predicates = GUARDED_ARRAY(query->binder->scratch, Predicate, statement->list.count);
    for (size_t i = 0; i < statement->list.count; i++) {
        Predicate *predicate = &query->predicates[query->predicate_count++];
        read_predicate(query, statement->list.items[i], predicate);
        bool generates = predicate->kind == PREDICATE_GENERATOR;
        note_variables(query, predicate->inputs, generates, generates);
        note_variables(query, predicate->outputs, true, false);
    }
    return !query_failed(query);
}

/* ---- Mistakes ---- */

/* A misspelt alias reads as a function whose inputs nothing binds, so that is tried first. */
static void check_names(Query *query)
{
    Binder *binder = query->binder;
    for (size_t i = 0; i < query->predicate_count && !query_failed(query); i++) {
        const Predicate *predicate = &query->predicates[i];
        const char *name = predicate->name->text;
        if (predicate->kind != PREDICATE_OPERATION || predicate->outputs.count ||
            !script_is_field_name(name) || find_definition(binder, name))
            continue;
        Error *miss = GUARDED_NEW(binder->scratch, Error);
        if (!registry_function(binder->environment->registry, name, predicate->name->span,
                               &(Overloads){ 0 }, miss)) {
            use_relation(binder, name, predicate->name->span);
            error_detail(binder->err, "There is no function of that name either.");
        }
    }
}

static void check_bound(Query *query, AstList terms, const char *role)
{
    for (size_t i = 0; i < terms.count; i++) {
        const AstNode *term = terms.items[i];
        if (term->kind != AST_VARIABLE || query->variables[variable_number(query, term)].binders)
            continue;
        error_script(query->binder->err, term->span, "nothing binds the %s %s", role, term->text);
        error_hint(query->binder->err,
                   "Use it in a generator, or after :>. ?x, !x and !!x are three variables.");
    }
}

static void check_variables(Query *query)
{
    check_names(query);
    check_bound(query, items_of(query->statement->expression), "output");
    for (size_t i = 0; i < query->predicate_count; i++) {
        if (query->predicates[i].kind != PREDICATE_EXISTENCE)
            check_bound(query, query->predicates[i].inputs, "variable");
    }
}

static void refuse_unjoined(Query *query)
{
    const char *groups = NULL;
    for (size_t p = 0; p < 2; p++) {
        const char *names = NULL;
        for (size_t i = 0; i < query->variable_count; i++) {
            if (query->parts[p].has[i])
                names = query_append(query, names, " ", query->variables[i].first->text);
        }
        groups = query_append(query, groups, "] and [", names ? names : "");
    }
    Error *err = query->binder->err;
    error_script(err, query->statement->span,
                 "the query's generators share no variable, and it has no (cross-join)");
    error_detail(err, "Nothing joins [%s].", groups);
    error_hint(err, "Use one variable in both, or add (cross-join) for every pair of their rows.");
}

/* `before` is the result as it was before any grouping. */
static void check_all_ran(Query *query, const PartialResult *before)
{
    Error *err = query->binder->err;
    const AstNode *awaited = NULL;
    for (const Predicate *each = query->predicates;
         each < query->predicates + query->predicate_count; each++) {
        if (!each->done && each->kind == PREDICATE_AGGREGATOR)
            error_script(err, each->where, "%s cannot aggregate what is already aggregated",
                         each->name->text);
        for (size_t i = 0; !each->done && i < each->inputs.count; i++) {
            const AstNode *term = each->inputs.items[i];
            if (part_has(query, query->parts, term) ||
                !query->variables[variable_number(query, term)].binders)
                continue;
            awaited = awaited ? awaited : term;
            if (part_has(query, before, term))
                error_script(err, term->span,
                             "%s is not an output, so it has no value beside an aggregate",
                             term->text);
        }
    }
    if (awaited)
        error_script(err, awaited->span, "%s is never bound, as operations wait for each other",
                     awaited->text);
    if (query->sort && !query->grouped && !query_failed(query)) {
        error_script(err, query->sort->where,
                     ":sort orders what an aggregator sees, and this query has none");
        error_hint(err, "To order its rows, write r = (<- ...); and then ORDER r.");
    }
}

/* ---- Lowering ---- */

static bool join_generators(Query *query)
{
    for (size_t i = 0; i < query->predicate_count; i++) {
        Predicate *predicate = &query->predicates[i];
        if (predicate->kind != PREDICATE_GENERATOR)
            continue;
        PartialResult part = read_generator(query, predicate);
        GUARDED_PUSH(query->binder->scratch, query->parts, query->part_count, part);
        predicate->done = true;
    }
    check_variables(query);
    if (query->part_count == 0) {
        error_script(query->binder->err, query->statement->span,
                     "a query needs a generator: an alias, with a term for each field");
        return false;
    }
    do {
        query->parts->optional = query->part_count > 1 ? query->parts->optional : NULL;
        run_ready_predicates(query);
    } while (!query_failed(query) && join_next_pair(query));
    if (query->part_count > 1 && !query_failed(query))
        refuse_unjoined(query);
    return !query_failed(query);
}

const Plan *bind_query(Binder *binder, const Statement *statement, const Relation *inputs)
{
    (void)inputs;
    Table empty = { .arena = binder->scratch };
    Query query = {
        binder,           statement,      *binder->environment, text_buffer(binder->scratch),
        .numbers = empty, .fields = empty
    };
    query.environment.relations = (Namespace){ .meanings = empty };
    if (!read_query(&query) || !join_generators(&query))
        return NULL;
    const PartialResult before = *query.parts;
    run_aggregators(&query, query.parts);
    run_ready_predicates(&query);
    check_all_ran(&query, &before);

    const char *fields = NULL;
    for (size_t i = 0; i < statement->expression->count; i++)
        fields = query_append(&query, fields, ", ", query.variables[i].field);
    const char *rows = query_printf(&query, "FOREACH %s GENERATE %s", query.parts->alias, fields);
    if (query.distinct ? switch_is_on(query.distinct) : !query.grouped)
        rows = query_printf(&query, "DISTINCT (%s)", rows);
    const Relation *result = query_relation(&query, query_emit(&query, statement->span, rows));
    if (!result)
        return NULL;
    Plan *plan = guarded_copy(binder->arena, result->plan, sizeof *plan);
    plan->alias = binder->alias;
    plan->pig_latin = guarded_printf(binder->arena, "%s", buffer_text(query.script));
    return query.script->failed && !error_no_memory(binder->err) ? NULL : plan;
}
