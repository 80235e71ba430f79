/* ast.h - the syntax tree: a script as a list of statements, with nothing resolved.
 * Parameters, macros and IMPORT are gone by the time a caller sees it, and a macro's private
 * aliases are renamed. The tree lives in the reader's arena and is never changed. Every text has a
 * NUL after it. Neither inline relations nor nodes nest deeper than SYNTAX_MAX_DEPTH, so the
 * tree can be walked by recursion. */
#pragma once

#include "base/source.h"

#include <stdbool.h>

enum {
    SYNTAX_MAX_DEPTH = 1000
};

/* Each comment gives the written form, then what `text` and `items` hold. */
typedef enum AstKind {
    /* Constants. A number's text has its minus sign, if any, but no suffix. Its range is unchecked.
     */
    AST_NULL,
    AST_BOOLEAN, /* text: "true" or "false" */
    AST_INT,
    AST_LONG,
    AST_FLOAT,
    AST_DOUBLE,
    AST_BIGINTEGER,
    AST_BIGDECIMAL,
    AST_STRING, /* text: without quotes, and with escapes decoded, so it may hold NUL */

    /* Columns. */
    AST_NAME,     /* text: "x", "a::b::x", or "group" in the case that it was written in */
    AST_POSITION, /* $3          text: the digits */
    AST_STAR,     /* *           wherever a list of expressions is allowed, as is a range */
    AST_RANGE,    /* a .. b      items: two names or positions; an open end is NULL */
    AST_PROJECT,  /* x.(a, $1)   items: x, then one or more names or positions */
    AST_LOOKUP,   /* x#'k'       items: x, then an AST_STRING or AST_NULL */

    /* Values built from expressions. Brackets that only group leave no node. */
    AST_TUPLE,        /* (a, b), (), (*), (a .. b), and a lone constant such as (1) */
    AST_BAG,          /* {a, b}, {} */
    AST_MAP,          /* [k, v, k, v], which means TOMAP */
    AST_MAP_CONSTANT, /* ['k'#1], []   items: key, value, key, value... */

    /* Operators. items: the operands. text: the operator, as written. */
    AST_NEGATE,
    AST_ADD,
    AST_SUBTRACT,
    AST_MULTIPLY,
    AST_DIVIDE,
    AST_MODULO,
    AST_EQUAL, /* == and eq, and likewise below */
    AST_NOT_EQUAL,
    AST_LESS,
    AST_LESS_EQUAL,
    AST_GREATER,
    AST_GREATER_EQUAL,
    AST_MATCHES,
    AST_IS_NULL, /* IS NOT NULL and NOT IN are an AST_NOT around the plain form. */
    AST_IN,      /* items: the subject, then the list */
    AST_NOT,
    AST_AND,     /* two or more items */
    AST_OR,      /* two or more items */
    AST_BINCOND, /* c ? a : b */
    AST_CASE,    /* items: subject or NULL, then WHEN and THEN in pairs, then ELSE or NULL */
    AST_CAST,    /* items: the type, the operand */
    AST_CALL,    /* text: the full name, dots and all. items: the arguments. After USING and DEFINE
                     these are all AST_STRING, and the brackets may have been left out. */

    /* Found only where a statement says so. */
    AST_FLATTEN,    /* items: the operand */
    AST_AS,         /* items: an expression or AST_FLATTEN, then an AST_TUPLE_TYPE */
    AST_DESCENDING, /* items: a sort key; ASC leaves no node */
    AST_CUBE,       /* items: the dimensions */
    AST_ROLLUP,
    AST_BRANCH,    /* b IF c      text: the alias, which the span covers. items: the condition */
    AST_OTHERWISE, /* b OTHERWISE, likewise but with no items */
    AST_OTHERWISE_ALL,
    AST_CLAUSE,  /* text: "ship", "cache" or "stderr"; items: strings.
                     text: "input" or "output"; items: AST_CHANNELs. */
    AST_CHANNEL, /* items: an AST_STRING, or the AST_NAME "stdin" or "stdout"; USING's call or
                     NULL */

    /* Queries. A term is one of the first three, AST_STAR for _, AST_STRING, AST_BOOLEAN or
     * AST_NULL. */
    AST_VARIABLE,  /* text: with its marks */
    AST_NUMBER,    /* text: as written */
    AST_VECTOR,    /* [?a ?b]   items: terms */
    AST_PREDICATE, /* items: its AST_NAME, a list of terms, and the list after :> or NULL */

    /* Schemas. */
    AST_FIELD,       /* text: the name or NULL. items: the type, or none */
    AST_SIMPLE_TYPE, /* text: "int", "chararray"... in lower case */
    AST_TUPLE_TYPE,  /* items: AST_FIELDs; none for tuple() */
    AST_BAG_TYPE,    /* text: the tuple's name or NULL. items: an AST_TUPLE_TYPE, or none */
    AST_MAP_TYPE,    /* text: the value's name or NULL. items: the value's type, or none */
} AstKind;

typedef struct AstNode {
    AstKind kind;
    unsigned depth; /* Levels from here down, this one included. */
    bool literal;   /* An unsigned constant, or brackets that hold nothing else. */
    Span span;
    const char *text;
    size_t length; /* Of `text`. */
    /* For a string that is taken as a path: an empty parameter that stands for a whole part. */
    const char *empty_part;
    struct AstNode **items;
    size_t count;
} AstNode;

typedef struct AstList {
    AstNode **items;
    size_t count;
} AstList;

/* Each comment names the members of Statement that the kind uses, beyond `alias`, `inputs`,
 * `parallel` and `partitioner`. Those in brackets may be NULL or empty. */
typedef enum StatementKind {
    STATEMENT_LOAD,      /* text: the path; [function]; [schema]; bare_path */
    STATEMENT_STORE,     /* text: the path; [function] */
    STATEMENT_ALIAS,     /* b = a; */
    STATEMENT_FILTER,    /* expression */
    STATEMENT_FOREACH,   /* [block]; list: GENERATE's expressions, AST_FLATTENs and AST_ASes */
    STATEMENT_GROUP,     /* GROUP and COGROUP. [text]: the hint */
    STATEMENT_JOIN,      /* [text]: the hint; join */
    STATEMENT_CROSS,     /* nothing more */
    STATEMENT_UNION,     /* on_schema */
    STATEMENT_DISTINCT,  /* nothing more */
    STATEMENT_ORDER,     /* list: keys, which may be any expression; [function]: the comparator */
    STATEMENT_RANK,      /* [list]: keys; dense */
    STATEMENT_LIMIT,     /* expression */
    STATEMENT_SAMPLE,    /* expression */
    STATEMENT_CUBE,      /* list: AST_CUBEs and AST_ROLLUPs */
    STATEMENT_SPLIT,     /* list: AST_BRANCHes, and perhaps an OTHERWISE last */
    STATEMENT_ASSERT,    /* expression; [text]: the message */
    STATEMENT_STREAM,    /* text: an AST_STRING command or an AST_NAME; [schema] */
    STATEMENT_QUERY,     /* expression: the AST_VECTOR of outputs; list: AST_PREDICATEs */
    STATEMENT_DEFINE,    /* alias: the new name. Either function, or text: the command and [list]:
                            AST_CLAUSEs */
    STATEMENT_REGISTER,  /* text: the path; [function]: USING's language; [alias]: AS's namespace */
    STATEMENT_COMMAND,   /* A Grunt command, DUMP, DESCRIBE and SET among them: command; [list]: its
                            words as AST_STRINGs, without quotes; text: all of them, as written.
                            An input takes the place of an alias among the words */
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
    AstNode *name;        /* An AST_NAME, which is "@" for the latest relation. In a block, any
                          expression. */
    Statement *statement; /* An inline relation. */
    AstList keys;         /* BY's expressions, without their brackets; none for GROUP ALL. */
    bool inner;           /* GROUP ... INNER */
} StatementInput;

typedef struct StatementList {
    Statement **items;
    size_t count;
} StatementList;

struct Statement {
    StatementKind kind;
    unsigned depth;
    Span span;      /* All of it, from the alias on. */
    AstNode *alias; /* An AST_NAME; NULL when there is none, and after `=>`. */
    StatementInput *inputs;
    size_t input_count;
    AstNode *expression;
    AstList list;
    AstNode *text;        /* An AST_STRING. */
    AstNode *function;    /* An AST_CALL. */
    AstNode *schema;      /* An AST_TUPLE_TYPE; `AS x` and `AS (x)` give the same. */
    AstNode *parallel;    /* An AST_INT or NULL. */
    AstNode *partitioner; /* An AST_CALL or NULL. */
    StatementList block;  /* What precedes GENERATE in braces; each statement has an alias. */
    const char *command;  /* As script_command spells it: \d is "dump". */
    struct Element *call;
    JoinSide join;
    bool on_schema;
    bool dense;
    bool bare_path; /* A LOAD that was written as its path alone, after a command. */
};

/* The quoted path that a command has as its input, or NULL. */
static inline const AstNode *command_path(const Statement *s)
{
    const Statement *input = s->input_count ? s->inputs->statement : NULL;
    return input && input->bare_path ? input->text : NULL;
}

static inline bool statement_is_command(const Statement *s, const char *command)
{
    return s && s->kind == STATEMENT_COMMAND && strcmp(s->command, command) == 0;
}
