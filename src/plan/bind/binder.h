/* binder.h - the state of binding one statement, which all the files of this folder share.
 *
 *   statements.h   a statement becomes plan nodes
 *   expressions.h  an expression becomes a typed Expr, within a Scope
 *   names.h        what a name means: a field, an alias in a block, a relation or a DEFINE
 *   types.h        declared types, and the type that two others share
 *   name_errors.h  the error for an unknown name
 *
 * Both arenas are guarded, so no allocation is checked. A function
 * that meets a mistake words it in `err`, and returns NULL or false. A binder only reads the
 * environment: the planner adopts what it has made once the whole statement has succeeded. */
#pragma once

#include "plan/bind/table.h"
#include "plan/plan.h"
#include "syntax/ast.h"

/* Builtins that statements are lowered onto go by their full names, which no plugin can shadow. */
#define BUILTIN(name) "org.apache.pig.builtin." name

typedef struct Binder Binder;
typedef struct Scope Scope;

/* How the LOADs that may have given a statement's bytearrays cast them. */
typedef struct Casters {
    const Callee *own; /* One of them has this function. */
    bool others;       /* One has none, or another. */
} Casters;

/* What a statement reads, by itself and through the relations that it names. */
typedef struct Lineage {
    const LoadSpec **loads;
    size_t load_count;
    struct Lineage **parents;
    size_t parent_count;
    Casters casters;
} Lineage;

/* An alias in a FOREACH block. */
typedef struct Local {
    const Statement *statement;
    size_t position;        /* In Binder.locals. It sees only those before it. */
    struct Local *shadowed; /* The earlier one of the same name. */
    const Scope *home;      /* The scope of the block. */
    const Expr *expr;       /* In `home`; NULL if it means nothing there. */
    /* A bag operator is bound once, at home. Any other alias stands for its expression, whose
     * names are resolved where it is used; the latest such use is remembered. */
    bool relational;
    const Scope *away;
    const Expr *expr_away;
} Local;

typedef struct Relation {
    const Plan *plan;
    const char *alias; /* NULL for an inline relation, and after `=>`. */
    /* What GROUP calls its bag and JOIN puts before its fields. After `b = a;` it is still "a". */
    const char *name;
    const Statement
        *shaper; /* The statement that made its fields; a FILTER or the like does not. */
    Lineage *lineage;
    Local *const *locals; /* Of a FOREACH, for DESCRIBE. */
    size_t local_count;
} Relation;

/* What DEFINE has named: a function, or a command for STREAM. */
typedef struct Definition {
    Callee callee;
    const Statement *command;
} Definition;

/* Names and their latest meanings. */
typedef struct Namespace {
    Table meanings;
    const char **names; /* Oldest first. */
    size_t count;
} Namespace;

typedef struct Environment {
    Registry *registry;
    const Settings *settings;
    Namespace relations;
    Namespace definitions;
    const Relation *latest;
    size_t store_count;
} Environment;

struct Binder {
    const Environment *environment;
    GuardedArena *arena;   /* For what lasts as long as the plan. */
    GuardedArena *scratch; /* For what lasts as long as the statement. */
    Error *err;

    const char *alias; /* For the plan nodes that are being made, as is `parallel`. */
    size_t parallel;
    Lineage *lineage;

    Local **locals; /* Of the block in hand. */
    size_t local_count;
    size_t visible_locals;
    Table local_names;
    Table field_names; /* See find_field. */
    Table depths;      /* Of each Expr that has parts. */
    size_t nesting;    /* Calls of bind_expr under way. */

    /* For hints: the innermost call and GENERATE whose items are being bound. */
    const AstNode *call;
    AstList generating;
    bool on_trial; /* Nobody will read the error, so it needs no hint. */

    /* What the statement yields. */
    Relation **relations;
    size_t relation_count;
    Definition *definition;
    const Plan *store;
};

/* The fields that an expression can read. */
struct Scope {
    Binder *binder;
    Field schema;
    bool packed;              /* They arrive as one column of tuples. */
    const Scope *outer;       /* Around a bag operator. */
    const Relation *relation; /* Whose rows they are; NULL in a bag, and where there are none. */
};

static inline StorageScope binder_storage(const Binder *binder)
{
    const Environment *environment = binder->environment;
    return (StorageScope){ environment->registry, environment->settings, binder->arena, binder->err,
                           environment->store_count };
}
