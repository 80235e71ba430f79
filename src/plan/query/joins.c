/* joins.c - generators, and the joins that their shared variables call for. */
#include "plan/query/query.h"

/* ---- Generators ---- */

static void check_width(Query *query, const Predicate *generator)
{
    const char *alias = generator->name->text;
    const Field *schema = &query_relation(query, alias)->plan->schema;
    size_t terms = generator->inputs.count;
    if (!schema_is_known(schema) || schema->count == terms)
        return;
    const char *names = NULL;
    for (size_t i = 0; i < size_min(schema->count, 20); i++) {
        const char *name = schema->fields[i].name;
        names = query_append(query, names, " ", name ? name : query_printf(query, "$%zu", i));
    }
    Error *err = query->binder->err;
    error_script(err, generator->where, "the generator \"%s\" has %zu field%s, but %zu term%s",
                 alias, schema->count, schema->count == 1 ? "" : "s", terms, terms == 1 ? "" : "s");
    error_detail(err, "Its fields are: %s%s", names, schema->count > 20 ? " ..." : "");
    error_hint(err, "Give a term for each field, with _ for those that do not matter.");
}

PartialResult read_generator(Query *query, const Predicate *generator)
{
    check_width(query, generator);
    PartialResult part = { generator->name->text,
                           GUARDED_ARRAY(query->binder->scratch, bool, query->variable_count),
                           NULL };
    const char **columns =
        GUARDED_ARRAY(query->binder->scratch, const char *, query->variable_count);
    Generation step = { 0 };
    for (size_t i = 0; i < generator->inputs.count; i++) {
        const AstNode *term = generator->inputs.items[i];
        const char *column = query_printf(query, "$%zu", i);
        const char *test = NULL;
        size_t number = term->kind == AST_VARIABLE ? variable_number(query, term) : 0;
        if (term->kind != AST_VARIABLE) {
            test = term->kind == AST_STAR ? NULL : term_equals(query, column, term);
        } else if (part.has[number]) {
            test = query_printf(query, "%s == %s", column, columns[number]);
        } else {
            part.has[number] = true;
            columns[number] = column;
            step.items =
                query_append(query, step.items, ", ",
                             query_printf(query, "%s AS %s", column, term_text(query, term)));
            test = *term->text == '?' ? query_printf(query, "%s IS NOT NULL", column) : NULL;
            if (!part.optional && after_prefix(term->text, "!!"))
                part.optional = term->text;
        }
        step.condition = test ? query_append(query, step.condition, " AND ", test) : step.condition;
    }
    query_filter(query, &part, generator->where, step.condition);
    part.alias = query_emit(query, generator->where,
                            query_printf(query, "FOREACH %s GENERATE %s", part.alias,
                                         step.items ? step.items : "true"));
    return part;
}

/* ---- Joining two ---- */

/* NULL if they share no variable. */
static const char *shared_fields(Query *query, const PartialResult *a, const PartialResult *b)
{
    const char *fields = NULL;
    for (size_t i = 0; i < query->variable_count; i++) {
        if (a->has[i] && b->has[i])
            fields = query_append(query, fields, ", ", query->variables[i].field);
    }
    return fields;
}

/* `side` is "", " LEFT" or " FULL". An outer join with nothing shared matches every pair. */
static const char *join(Query *query, const PartialResult *a, const PartialResult *b,
                        const char *side, Span where)
{
    const char *keys = shared_fields(query, a, b);
    if (!keys && !*side)
        return query_emit(query, where, query_printf(query, "CROSS %s, %s", a->alias, b->alias));
    keys = !keys ? "1" : strchr(keys, ',') ? query_printf(query, "(%s)", keys) : keys;
    return query_emit(
        query, where,
        query_printf(query, "JOIN %s BY %s%s, %s BY %s", a->alias, keys, side, b->alias, keys));
}

/* Makes `a` the rows of `joined`, with one field for each variable of either side. */
static void merge_sides(Query *query, PartialResult *a, const PartialResult *b, const char *joined,
                        Span where)
{
    const char *items = NULL;
    for (size_t i = 0; i < query->variable_count; i++) {
        if (!a->has[i] && !b->has[i])
            continue;
        const char *field = query->variables[i].field;
        const char *value = query_printf(query, "%s::%s", (a->has[i] ? a : b)->alias, field);
        if (a->has[i] && b->has[i] && a->optional)
            value =
                query_printf(query, "(%s IS NULL ? %s::%s : %s)", value, b->alias, field, value);
        items = query_append(query, items, ", ", query_printf(query, "%s AS %s", value, field));
        a->has[i] = true;
    }
    a->alias =
        query_emit(query, where,
                   query_printf(query, "FOREACH %s GENERATE %s", joined, items ? items : "true"));
}

void test_existence(Query *query, PartialResult *part, const Predicate *set)
{
    PartialResult keys = read_generator(query, set);
    const char *fields = shared_fields(query, part, &keys);
    if (!fields) {
        error_script(query->binder->err, set->where,
                     "this test of \"%s\" shares no variable with the rest of the query",
                     set->name->text);
        return;
    }
    for (size_t i = 0; i < query->variable_count; i++)
        keys.has[i] &= part->has[i];
    keys.alias =
        query_emit(query, set->where,
                   query_printf(query, "DISTINCT (FOREACH %s GENERATE %s)", keys.alias, fields));
    bool wants_match = strcmp(set->outputs.items[0]->text, "true") == 0;
    PartialResult joined = { .alias =
                                 join(query, part, &keys, wants_match ? "" : " LEFT", set->where) };
    if (!wants_match)
        query_filter(
            query, &joined, set->where,
            query_printf(query, "%s::%.*s IS NULL", keys.alias, (int)strcspn(fields, ","), fields));
    merge_sides(query, part, &keys, joined.alias, set->where);
}

/* ---- Choosing the order ---- */

/* Best first. Outer joins come after inner ones, so that they keep the rows of all of those. */
typedef enum JoinRank {
    RANK_INNER,
    RANK_CROSS,
    RANK_LEFT,
    RANK_FULL,
    RANK_LEFT_CROSS,
    RANK_FULL_CROSS,
    RANK_NONE,
} JoinRank;

static JoinRank rank_join(const Query *query, const PartialResult *a, const PartialResult *b)
{
    bool shares = false;
    for (size_t i = 0; i < query->variable_count && !shares; i++)
        shares = a->has[i] && b->has[i];
    if (a == b || (a->optional && !b->optional) || (!shares && !query->cross_join))
        return RANK_NONE;
    if (!b->optional)
        return shares ? RANK_INNER : RANK_CROSS;
    if (!a->optional)
        return shares ? RANK_LEFT : RANK_LEFT_CROSS;
    return shares ? RANK_FULL : RANK_FULL_CROSS;
}

/* The order of outer joins can change the rows, so it goes by names and not by the query's order.
 */
static bool goes_before(const PartialResult *a, const PartialResult *b, const PartialResult *best_a,
                        const PartialResult *best_b)
{
    int order = a->optional ? strcmp(a->optional, best_a->optional) : 0;
    return order ? order < 0 : b->optional && strcmp(b->optional, best_b->optional) < 0;
}

bool join_next_pair(Query *query)
{
    PartialResult *end = query->parts + query->part_count;
    PartialResult *left = NULL;
    PartialResult *right = NULL;
    JoinRank best = RANK_NONE;
    for (PartialResult *a = query->parts; a < end; a++) {
        for (PartialResult *b = query->parts; b < end; b++) {
            JoinRank rank = rank_join(query, a, b);
            if (rank < best || (rank == best && left && goes_before(a, b, left, right))) {
                best = rank;
                left = a;
                right = b;
            }
        }
    }
    if (!left)
        return false;
    Span where = query->statement->span;
    const char *side = left->optional ? " FULL" : right->optional ? " LEFT" : "";
    merge_sides(query, left, right, join(query, left, right, side, where), where);
    memmove(right, right + 1, (size_t)(end - right - 1) * sizeof *right);
    query->part_count--;
    return true;
}
