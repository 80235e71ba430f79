/* ast.h - the syntax tree: a script as a list of statements, with nothing resolved.
 * Parameters, macros and IMPORT are gone by the time a caller sees it, and a macro's private
 * aliases are renamed. The tree lives in the reader's arena and is never changed. Every text has a
 * NUL after it. Neither inline relations nor nodes nest deeper than SYNTAX_MAX_DEPTH, so the
 * tree can be walked by recursion. */
#ifndef TROTTER_SYNTAX_AST_H
#define TROTTER_SYNTAX_AST_H

#include "base/source.h"

#include <stdbool.h>

enum {
    SYNTAX_MAX_DEPTH = 1000
};

/* Each comment gives the written form, then what `text` and `items` hold. */
typedef enum NodeKind {
    /* Constants. A number's text has its minus sign, if any, but no suffix. Its range is unchecked.
     */
    NODE_NULL,
    NODE_BOOLEAN, /* text: "true" or "false" */
    NODE_INT,
    NODE_LONG,
    NODE_FLOAT,
    NODE_DOUBLE,
    NODE_BIGINTEGER,
    NODE_BIGDECIMAL,
    NODE_STRING, /* text: without quotes, and with escapes decoded, so it may hold NUL */

    /* Columns. */
    NODE_NAME,     /* text: "x", "a::b::x", or "group" in the case that it was written in */
    NODE_POSITION, /* $3          text: the digits */
    NODE_STAR,     /* *           wherever a list of expressions is allowed, as is a range */
    NODE_RANGE,    /* a .. b      items: two names or positions; an open end is NULL */
    NODE_PROJECT,  /* x.(a, $1)   items: x, then one or more names or positions */
    NODE_LOOKUP,   /* x#'k'       items: x, then a NODE_STRING or NODE_NULL */

    /* Values built from expressions. Brackets that only group leave no node. */
    NODE_TUPLE,        /* (a, b), (), (*), (a .. b), and a lone constant such as (1) */
    NODE_BAG,          /* {a, b}, {} */
    NODE_MAP,          /* [k, v, k, v], which means TOMAP */
    NODE_MAP_CONSTANT, /* ['k'#1], []   items: key, value, key, value... */

    /* Operators. items: the operands. text: the operator, as written. */
    NODE_NEGATE,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_MODULO,
    NODE_EQUAL, /* == and eq, and likewise below */
    NODE_NOT_EQUAL,
    NODE_LESS,
    NODE_LESS_EQUAL,
    NODE_GREATER,
    NODE_GREATER_EQUAL,
    NODE_MATCHES,
    NODE_IS_NULL, /* IS NOT NULL and NOT IN are a NODE_NOT around the plain form. */
    NODE_IN,      /* items: the subject, then the list */
    NODE_NOT,
    NODE_AND,     /* two or more items */
    NODE_OR,      /* two or more items */
    NODE_BINCOND, /* c ? a : b */
    NODE_CASE,    /* items: subject or NULL, then WHEN and THEN in pairs, then ELSE or NULL */
    NODE_CAST,    /* items: the type, the operand */
    NODE_CALL,    /* text: the full name, dots and all. items: the arguments. After USING and DEFINE
                     these are all NODE_STRING, and the brackets may have been left out. */

    /* Found only where a statement says so. */
    NODE_FLATTEN,    /* items: the operand */
    NODE_AS,         /* items: an expression or NODE_FLATTEN, then a NODE_TUPLE_TYPE */
    NODE_DESCENDING, /* items: a sort key; ASC leaves no node */
    NODE_CUBE,       /* items: the dimensions */
    NODE_ROLLUP,
    NODE_BRANCH,    /* b IF c      text: the alias, which the span covers. items: the condition */
    NODE_OTHERWISE, /* b OTHERWISE, likewise but with no items */
    NODE_OTHERWISE_ALL,
    NODE_CLAUSE,  /* text: "ship", "cache" or "stderr"; items: strings.
                     text: "input" or "output"; items: NODE_CHANNELs. */
    NODE_CHANNEL, /* items: a NODE_STRING, or the NODE_NAME "stdin" or "stdout"; USING's call or
                     NULL */

    /* Schemas. */
    NODE_FIELD,       /* text: the name or NULL. items: the type, or none */
    NODE_SIMPLE_TYPE, /* text: "int", "chararray"... in lower case */
    NODE_TUPLE_TYPE,  /* items: NODE_FIELDs; none for tuple() */
    NODE_BAG_TYPE,    /* text: the tuple's name or NULL. items: a NODE_TUPLE_TYPE, or none */
    NODE_MAP_TYPE,    /* text: the value's name or NULL. items: the value's type, or none */
} NodeKind;

typedef struct Node {
    NodeKind kind;
    unsigned depth; /* Levels from here down, this one included. */
    bool literal;   /* An unsigned constant, or brackets that hold nothing else. */
    Span span;
    const char *text;
    size_t length; /* Of `text`. */
    /* For a string that is taken as a path: an empty parameter that stands for a whole part. */
    const char *empty_part;
    struct Node **items;
    size_t count;
} Node;

typedef struct NodeList {
    Node **items;
    size_t count;
} NodeList;

/* Each comment names the members of Statement that the kind uses, beyond `alias`, `inputs`,
 * `parallel` and `partitioner`. Those in brackets may be NULL or empty. */
typedef enum StatementKind {
    STATEMENT_LOAD,      /* text: the path; [function]; [schema] */
    STATEMENT_STORE,     /* text: the path; [function] */
    STATEMENT_ALIAS,     /* b = a; */
    STATEMENT_FILTER,    /* expression */
    STATEMENT_FOREACH,   /* [block]; list: GENERATE's expressions, NODE_FLATTENs and NODE_ASes */
    STATEMENT_GROUP,     /* GROUP and COGROUP. [text]: the hint */
    STATEMENT_JOIN,      /* [text]: the hint; join */
    STATEMENT_CROSS,     /* nothing more */
    STATEMENT_UNION,     /* on_schema */
    STATEMENT_DISTINCT,  /* nothing more */
    STATEMENT_ORDER,     /* list: keys, which may be any expression; [function]: the comparator */
    STATEMENT_RANK,      /* [list]: keys; dense */
    STATEMENT_LIMIT,     /* expression */
    STATEMENT_SAMPLE,    /* expression */
    STATEMENT_CUBE,      /* list: NODE_CUBEs and NODE_ROLLUPs */
    STATEMENT_SPLIT,     /* list: NODE_BRANCHes, and perhaps an OTHERWISE last */
    STATEMENT_ASSERT,    /* expression; [text]: the message */
    STATEMENT_STREAM,    /* text: a NODE_STRING command or a NODE_NAME; [schema] */
    STATEMENT_DEFINE,    /* alias: the new name. Either function, or text: the command and [list]:
                            NODE_CLAUSEs */
    STATEMENT_REGISTER,  /* text: the path; [function]: USING's language; [alias]: AS's namespace */
    STATEMENT_COMMAND,   /* A Grunt command, DUMP, DESCRIBE and SET among them: command; [list]: its
                            words as NODE_STRINGs, without quotes; text: all of them, as written */
    STATEMENT_LATE_CALL, /* Of a macro that a `run` before it may yet define: call, which
                            script_expand_late takes */
    STATEMENT_EXPRESSION /* Only in a block, for `x = a * b;` and `p = bag.x;`: expression */
} StatementKind;

typedef enum JoinSide {
    JOIN_SIDE_NONE, /* An inner join. */
    JOIN_SIDE_LEFT,
    JOIN_SIDE_RIGHT,
    JOIN_SIDE_FULL,
} JoinSide;

typedef struct Statement Statement;

/* What a statement reads. Exactly one of `name` and `statement` is set. */
typedef struct StatementInput {
    Span span;
    Node *name;           /* A NODE_NAME, which is "@" for the latest relation. In a block, any
                             expression. */
    Statement *statement; /* An inline relation. */
    NodeList keys;        /* BY's expressions, without their brackets; none for GROUP ALL. */
    bool inner;           /* GROUP ... INNER */
} StatementInput;

typedef struct StatementList {
    Statement **items;
    size_t count;
} StatementList;

struct Statement {
    StatementKind kind;
    unsigned depth;
    Span span;   /* All of it, from the alias on. */
    Node *alias; /* A NODE_NAME; NULL when there is none, and after `=>`. */
    StatementInput *inputs;
    size_t input_count;
    Node *expression;
    NodeList list;
    Node *text;          /* A NODE_STRING. */
    Node *function;      /* A NODE_CALL. */
    Node *schema;        /* A NODE_TUPLE_TYPE; `AS x` and `AS (x)` give the same. */
    Node *parallel;      /* A NODE_INT or NULL. */
    Node *partitioner;   /* A NODE_CALL or NULL. */
    StatementList block; /* What precedes GENERATE in braces; each statement has an alias. */
    const char *command; /* As script_command spells it: \d is "dump". */
    struct Step *call;
    JoinSide join;
    bool on_schema;
    bool dense;
};

#endif
