/* parser.h - substituted text into elements: statements, and the macros and IMPORTs among them.
 * parser.c feeds tokens to grammar.y, whose actions call tree.h. A token that the grammar would
 * refuse is never fed, so syntax_errors.c can still ask what would have been accepted in its place.
 */
#pragma once

#include "syntax/lexer.h"
#include "syntax/text.h"

typedef enum ElementKind {
    ELEMENT_STATEMENT, /* statement */
    ELEMENT_IMPORT,    /* name: the path */
    ELEMENT_MACRO,     /* DEFINE name(arguments) RETURNS results body */
    ELEMENT_CALL,      /* results = name(arguments); an argument's text is what the body will see */
} ElementKind;

typedef struct Element {
    ElementKind kind;
    const Token *first; /* Its tokens lie in an array, */
    const Token *last;  /* up to this semicolon. */
    Statement *statement;
    AstNode *name;
    AstList arguments;
    AstList results;
    const Token *body;
} Element;

typedef struct ElementList {
    Element **items;
    size_t count;
} ElementList;

/* The tokens are counted against `*room`. */
bool parse_elements(GuardedArena *arena, const Text *text, size_t *room, ElementList *out,
                    Error *err);

/* The rest is shared by the parser's own files. */

typedef struct Parser {
    GuardedArena *arena;
    Error *err;
    const Text *text;
    Token *tokens; /* The first is an unwritten end of statement, and the last has kind 0. */
    Token *at;     /* The one that is being fed. */
    void *engine;  /* Lemon's state. */
    ElementList elements;
} Parser;

bool grammar_run(Parser *p); /* Sets up the engine around parser_feed_all. */
bool grammar_accepts(const Parser *p, int kind);
void grammar_feed(Parser *p, int kind, Token *token);

bool parser_feed_all(Parser *p);
bool parser_explain_mistake(Parser *p); /* Words the refusal of `at`, and returns false. */

const Token *statement_start(const Token *token); /* The first token of its statement. */
