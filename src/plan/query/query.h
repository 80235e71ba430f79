/* query.h - lowers a Cascalog query to Pig Latin. Private to this folder.
 *
 * Each generator becomes a relation with a field for each of its variables. Operations run on such
 * a partial result as soon as it has their inputs, and partial results that share a variable are
 * joined, until one is left. That one is grouped for the aggregators, if there are any.
 *
 * Every step is written as the text of a statement, then parsed and bound at once, so later steps
 * can ask for types and EXPLAIN can show the text. The aliases are private to the query, and every
 * place in the text maps to the predicate that caused it. After a mistake each call does nothing,
 * so only loops need to check. */
#pragma once

#include "plan/bind/statements.h"

typedef struct Variable {
    const AstNode *first; /* Its first mention. */
    const char *field;    /* Its name in Pig Latin. */
    size_t binders;       /* The predicates that can give it a value, */
    size_t generators;    /* and the generators among them. */
} Variable;

typedef enum PredicateKind {
    PREDICATE_GENERATOR,
    PREDICATE_EXISTENCE, /* A generator with `:> true` or `:> false`. */
    PREDICATE_OPERATION,
    PREDICATE_AGGREGATOR, /* A function counts as an operation until its types show otherwise. */
    PREDICATE_OPTION,
} PredicateKind;

typedef struct Predicate {
    PredicateKind kind;
    const AstNode *name;
    Span where;
    AstList inputs;
    AstList outputs;
    bool done;
    bool bag_for_each; /* An aggregator that takes a bag for each variable, not one of them all. */
} Predicate;

typedef struct PartialResult {
    const char *alias;
    bool *has; /* For each variable. */
    /* The first `!!` variable of a generator that is still to be outer-joined, or NULL. */
    const char *optional;
} PartialResult;

typedef struct Query {
    Binder *binder;
    const Statement *statement;
    Environment environment; /* Its relations are the generators and the query's own steps. */
    Buffer *script;          /* The statements so far. */
    size_t names_made;

    Table numbers; /* Of the variables, from 1. */
    Table fields;  /* The names that are taken. */
    Variable *variables;
    size_t variable_count;
    Predicate *predicates;
    size_t predicate_count;
    PartialResult *parts;
    size_t part_count;

    bool cross_join;
    bool reverse;
    bool grouped;
    const Predicate *distinct;
    const Predicate *sort;
} Query;

static inline bool query_failed(const Query *query)
{
    return error_failed(query->binder->err);
}

static inline bool predicate_is(const Predicate *predicate, const char *name)
{
    return strcmp(predicate->name->text, name) == 0;
}

/* ---- Writing Pig Latin (writing.c) ---- */

#define query_printf(query, ...) guarded_printf((query)->binder->scratch, __VA_ARGS__)

/* `list` with `item` after it. A list starts as NULL. */
const char *query_append(Query *query, const char *list, const char *separator, const char *item);
const char *query_field_name(Query *query, const char *spelling); /* One that is not yet taken. */
size_t variable_number(const Query *query, const AstNode *variable);
const char *term_text(Query *query, const AstNode *term);
/* The condition that `text` equals the term, where nil stands for null. */
const char *term_equals(Query *query, const char *text, const AstNode *term);
bool part_has(const Query *query, const PartialResult *part,
              const AstNode *term); /* Or constant. */

/* Binds the operation as the query's next statement, and returns its alias. */
const char *query_emit(Query *query, Span where, const char *operation);
void query_filter(Query *query, PartialResult *part, Span where,
                  const char *condition); /* Or NULL. */
const Relation *query_relation(const Query *query, const char *alias);
/* The type of the first field that FOREACH would give with this body, such as "GENERATE x". */
Field query_type_in(Query *query, const char *alias, Span where, const char *body);
Field query_type_of(Query *query, const char *alias, Span where, const char *expression);

/* ---- Generators and joins (joins.c) ---- */

PartialResult read_generator(Query *query, const Predicate *generator);
void test_existence(Query *query, PartialResult *part, const Predicate *set);
bool join_next_pair(Query *query); /* False if no two can be joined. */

/* ---- Operations (operations.c) ---- */

/* Runs each operation and test of existence whose inputs are there. */
void run_ready_predicates(Query *query);

/* The items of a GENERATE that is being written, and the condition for its rows afterwards. */
typedef struct Generation {
    const char *items;
    const char *condition;
} Generation;

/* Adds an expression, whose value binds the predicate's outputs or is compared with them. */
void generate_outputs(Query *query, PartialResult *part, const Predicate *predicate,
                      const char *expression, Field type, Generation *generation);

/* ---- Aggregators (aggregators.c) ---- */

/* Whether the function needs a bag where the operation gives it a plain variable. */
bool function_aggregates(Query *query, const PartialResult *part, Predicate *operation);
void run_aggregators(Query *query, PartialResult *part); /* Does nothing if there are none. */
