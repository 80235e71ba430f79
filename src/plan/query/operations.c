/* operations.c - functions, arithmetic and comparisons, which filter rows or bind variables. */
#include "plan/query/query.h"

#include "syntax/lexer.h"
#include "syntax/scan.h"

/* ---- As expressions ---- */

static const char *arithmetic(Query *query, const Predicate *operation)
{
    const char *sign = operation->name->text;
    bool divides = *sign == '/';
    const char *text = NULL;
    if (operation->inputs.count == 1)
        text = divides ? "1.0" : *sign == '*' ? "1" : "0";
    for (size_t i = 0; i < operation->inputs.count; i++) {
        const char *operand = term_text(query, operation->inputs.items[i]);
        text = query_append(query, text, query_printf(query, " %s ", sign),
                            divides ? query_printf(query, "(double)%s", operand) : operand);
    }
    return text;
}

/* Each neighbouring pair is compared, as in (< 0 ?x 10). */
static const char *comparison(Query *query, const Predicate *operation)
{
    const char *sign = operation->name->text;
    const char *text = NULL;
    for (size_t i = 1; i < operation->inputs.count; i++) {
        const AstNode *a = operation->inputs.items[i - 1];
        const AstNode *b = operation->inputs.items[i];
        const char *pair;
        if (*sign == '<' || *sign == '>')
            pair = query_printf(query, "%s %s %s", term_text(query, a), sign, term_text(query, b));
        else if (a->kind == AST_NULL)
            pair = term_equals(query, term_text(query, b), a);
        else
            pair = term_equals(query, term_text(query, a), b);
        text = query_append(query, text, " AND ", pair);
    }
    return text && *sign == 'n' ? query_printf(query, "NOT (%s)", text) : text;
}

static bool is_one_of(const Predicate *operation, const char *const *names)
{
    while (*names && !predicate_is(operation, *names))
        names++;
    return *names != NULL;
}

static bool names_function(const char *name)
{
    const char *end;
    while (scan_token(name, &end) == TK_NAME && *end == '.')
        name = end + 1;
    return scan_token(name, &end) == TK_NAME && !*end;
}

static const char *expression_of(Query *query, const Predicate *operation)
{
    const char *name = operation->name->text;
    const char *text = NULL;
    if (names_function(name)) {
        for (size_t i = 0; i < operation->inputs.count; i++)
            text = query_append(query, text, ", ", term_text(query, operation->inputs.items[i]));
        return query_printf(query, "%s(%s)", name, text ? text : "");
    }
    Error *err = query->binder->err;
    if (is_one_of(operation, (const char *[]){ "+", "-", "*", "/", NULL }))
        text = arithmetic(query, operation);
    else if (is_one_of(operation, (const char *[]){ "=", "not=", "<", "<=", ">", ">=", NULL }))
        text = comparison(query, operation);
    else if (!error_script(err, operation->name->span, "there is no operation \"%s\"", name))
        error_hint(err, "Use an alias, a function, or one of + - * / = not= < <= > >=.");
    if (!text)
        error_script(err, operation->where, "\"%s\" has too few terms", name);
    return text ? text : "null";
}

/* ---- Their results ---- */

void generate_outputs(Query *query, PartialResult *part, const Predicate *predicate,
                      const char *expression, Field type, Generation *generation)
{
    AstList outputs = predicate->outputs;
    /* One variable takes a tuple of several fields whole. */
    bool spreads =
        type.type == TR_BAG || outputs.count > 1 || (type.type == TR_TUPLE && type.count < 2);
    size_t width =
        type.type == TR_BAG || type.type == TR_TUPLE ? type.count : type.type != TR_BYTEARRAY;
    if (spreads && width && width != outputs.count)
        error_script(query->binder->err, predicate->where,
                     "%s gives %zu value%s for a row, but there %s %zu after \":>\"",
                     predicate->name->text, width, width == 1 ? "" : "s",
                     outputs.count == 1 ? "is" : "are", outputs.count);
    const char *names = NULL;
    for (size_t i = 0; i < outputs.count; i++) {
        const AstNode *term = outputs.items[i];
        bool binds = !part_has(query, part, term);
        const char *name = binds ? term_text(query, term) : query_field_name(query, "result");
        const char *test = NULL;
        if (binds)
            part->has[variable_number(query, term)] = true;
        if (binds && *term->text == '?')
            test = query_printf(query, "%s IS NOT NULL", name);
        else if (!binds && term->kind != AST_STAR)
            test = term_equals(query, name, term);
        if (test)
            generation->condition = query_append(query, generation->condition, " AND ", test);
        names = query_append(query, names, ", ", name);
    }
    const char *item = spreads ? query_printf(query, "FLATTEN(%s) AS (%s)", expression, names)
                               : query_printf(query, "%s AS %s", expression, names);
    generation->items = query_append(query, generation->items, ", ", item);
}

static void run_operation(Query *query, PartialResult *part, const Predicate *operation)
{
    const char *expression = expression_of(query, operation);
    Field type = query_type_of(query, part->alias, operation->where, expression);
    Generation step = { "*", operation->outputs.count ? NULL : expression };
    if (operation->outputs.count) {
        generate_outputs(query, part, operation, expression, type, &step);
        part->alias =
            query_emit(query, operation->where,
                       query_printf(query, "FOREACH %s GENERATE %s", part->alias, step.items));
    } else if (type.type != TR_BOOLEAN && type.type != TR_BYTEARRAY) {
        error_script(query->binder->err, operation->where,
                     "%s gives no boolean, so it cannot filter", operation->name->text);
        error_hint(query->binder->err, "Bind its result, with :> ?variable.");
    }
    query_filter(query, part, operation->where, step.condition);
}

/* ---- When they run ---- */

/* Before its outer join, the optional side takes only what concerns it alone. */
static bool is_ready(const Query *query, const PartialResult *part, const Predicate *predicate)
{
    bool is_set = predicate->kind == PREDICATE_EXISTENCE;
    bool is_own = false;
    for (size_t i = 0; i < predicate->inputs.count; i++) {
        const AstNode *term = predicate->inputs.items[i];
        const Variable *variable =
            term->kind == AST_VARIABLE ? &query->variables[variable_number(query, term)] : NULL;
        if (!variable || (is_set && variable->binders == 0))
            continue;
        if (!part_has(query, part, term) || (part->optional && after_prefix(term->text, "!!")))
            return false;
        is_own |= variable->generators < 2;
    }
    return !part->optional || is_own;
}

static bool run_one(Query *query, PartialResult *part)
{
    for (size_t i = 0; i < query->predicate_count; i++) {
        Predicate *predicate = &query->predicates[i];
        bool is_set = predicate->kind == PREDICATE_EXISTENCE;
        if (predicate->done || (!is_set && predicate->kind != PREDICATE_OPERATION) ||
            !is_ready(query, part, predicate))
            continue;
        if (is_set) {
            test_existence(query, part, predicate);
        } else if (names_function(predicate->name->text) &&
                   function_aggregates(query, part, predicate)) {
            predicate->kind = PREDICATE_AGGREGATOR;
            continue;
        } else {
            run_operation(query, part, predicate);
        }
        predicate->done = true;
        return !query_failed(query);
    }
    return false;
}

void run_ready_predicates(Query *query)
{
    for (int optional = 0; optional < 2; optional++) {
        for (PartialResult *part = query->parts; part < query->parts + query->part_count; part++) {
            while ((part->optional != NULL) == optional && run_one(query, part))
                continue;
        }
    }
}
