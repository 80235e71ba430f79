/* lexer_state.h - where a lexer stands. It is apart from lexer.h so that script.h can hold one
 * without showing the tokens. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum LexerMode {
    LEXER_BETWEEN,   /* Between statements. */
    LEXER_STATEMENT, /* Reading tokens. */
    LEXER_COMMAND,   /* Reading words. */
    LEXER_SHELL,     /* Reading the words of `sh`, where --name is no comment. */
    LEXER_CLOSING,   /* A semicolon is implied next. */
} LexerMode;

/* Start with { .at = text }, where the text ends in a NUL. */
typedef struct Lexer {
    const char *at;
    LexerMode mode;
    int previous; /* The kind of the last token. */
    size_t open_braces;
    size_t open_parentheses;
    size_t query_depth; /* The parentheses that are open inside a query, with its own. */
    bool query_runs;    /* The query is a whole statement, and needs no semicolon. */
    bool is_input;      /* The tokens are a command's input, and its words come after them. */
    bool in_block;      /* The open braces hold a GENERATE. */
    bool expects_body;  /* RETURNS was seen, so the next brace opens a macro's body. */
    bool cut_short;     /* The text ended inside something. */
} Lexer;
