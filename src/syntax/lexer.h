/* lexer.h - text into tokens, and tokens into statements.
 * Pig Latin mixes two notations. A statement is made of tokens and ends at a semicolon or after a
 * block; a Grunt command is made of words and ends with its line. The lexer tells them apart and
 * closes each with a TK_SEMICOLON, written or not, so that the grammar sees one notation.
 * It serves before parameters are substituted as well as after. It never fails and needs no
 * memory: what it cannot read becomes a token that the grammar refuses. */
#pragma once

#include "base/bytes.h"
#include "syntax/ast.h"
#include "syntax/grammar.h"
#include "syntax/lexer_state.h"

typedef struct Token {
    int kind;            /* A TK_ constant; 0 at the end of the text. */
    bool keyword;        /* A word of the language, which may still be allowed as a name. */
    bool ends_statement; /* False for a semicolon inside a block. */
    bool in_query;
    const char *text;
    size_t length; /* 0 for a token that was not written. */
    Span span;     /* The parser sets this and `node`. */
    AstNode *node; /* The leaf made from it, if any. */
} Token;

Token lexer_next(Lexer *lexer);

/* The parts of a TK_DIRECTIVE, or of a line in a parameter file. A missing part is empty. */
typedef struct Assignment {
    const char *name, *name_end;
    const char *value, *value_end; /* With any quotes. */
} Assignment;

Assignment lexer_directive(const char *start);

bool token_is(const Token *token, const char *word); /* Letter case aside. */
bool token_spans_lines(const Token *token);

/* The command that the token names, as script_command spells it, or NULL. */
const char *token_command(const Token *token);
void token_find_keyword(Token *token); /* Gives a TK_NAME that is a keyword its own kind. */
int keyword_kind(size_t index);        /* Of script_keyword(index). */
