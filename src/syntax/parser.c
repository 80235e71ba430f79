#include "syntax/parser.h"

#include "syntax/scan.h"
#include "syntax/script.h"

enum {
    LONGEST_MAP_CAST = 200 /* Tokens that are looked through to recognise ([type])x. */
};

int GrammarFallback(int kind); /* Lemon's: what a keyword may also stand for. */

/* A name may hold "$", but in a script that would mostly start a parameter. */
bool script_is_field_name(const char *text)
{
    const char *end = text;
    Token token = { .text = text, .length = strlen(text) };
    if (!*text || (token.kind = scan_token(text, &end)) != TK_NAME || *end || strchr(text, '$'))
        return false;
    token_find_keyword(&token);
    return !token.keyword || token.kind == TK_GROUP || GrammarFallback(token.kind) == TK_NAME;
}

const Token *statement_start(const Token *token)
{
    while (!token[-1].ends_statement)
        token--;
    return token;
}

/* Counts the tokens before it allocates, so a script past the limit is refused cheaply. */
static bool tokenize(Parser *p, const Text *text, size_t *room)
{
    Lexer lexer = { .at = text->bytes };
    size_t count = 0;
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        if (++count > *room) {
            return error_script(p->err, text_span(text, token.text, token.length),
                                "the script expands past the limit of %d words and symbols",
                                SCRIPT_MAX_TOKENS);
        }
    }
    *room -= count;

    p->tokens = GUARDED_ARRAY(p->arena, Token, count + 2);
    p->tokens[0] = (Token){ .kind = TK_SEMICOLON, .ends_statement = true, .text = text->bytes };
    lexer = (Lexer){ .at = text->bytes };
    for (Token *token = p->tokens + 1; token < p->tokens + count + 2; token++) {
        *token = lexer_next(&lexer);
        token->span = text_span(text, token->text, token->length);
    }
    return true;
}

/* Most reserved words may still name a function or its package: Distinct(x), stream.Clean(x). */
static bool names_function(const Parser *p, const Token *token)
{
    return token->keyword && token->kind != TK_FLATTEN && token->kind != TK_INVOKE &&
           (token[1].kind == TK_LP || token[1].kind == TK_DOT) &&
           !grammar_accepts(p, token->kind) && grammar_accepts(p, TK_NAME);
}

/* The cast ([int])x starts like a tuple that holds a map. Only the operand after it tells. */
static bool starts_map_cast(const Parser *p, const Token *token)
{
    if (token->kind != TK_LBRACKET || token[-1].kind != TK_LP || !grammar_accepts(p, TK_MAP))
        return false;
    size_t open = 0;
    for (const Token *at = token; at->kind && at < token + LONGEST_MAP_CAST; at++) {
        open += at->kind == TK_LBRACKET;
        open -= at->kind == TK_RBRACKET;
        if (open > 0)
            continue;
        int after = at[1].kind == TK_RP ? at[2].kind : 0;
        return after == TK_NAME || after == TK_POSITION || after == TK_GROUP || after == TK_LP ||
               after == TK_LBRACKET || after == TK_NULL;
    }
    return false;
}

bool parser_feed_all(Parser *p)
{
    for (p->at = p->tokens + 1;; p->at++) {
        if (names_function(p, p->at))
            p->at->kind = TK_NAME;
        if (p->at[-1].kind == TK_INVOKE && token_is(p->at, "&"))
            p->at->kind = TK_AMPERSAND;
        if (starts_map_cast(p, p->at))
            grammar_feed(p, TK_MAP, p->at);
        if (!grammar_accepts(p, p->at->kind))
            return parser_explain_mistake(p);
        grammar_feed(p, p->at->kind, p->at);
        if (error_failed(p->err) || !p->at->kind)
            return !error_failed(p->err);
    }
}

bool parse_elements(GuardedArena *arena, const Text *text, size_t *room, ElementList *out,
                    Error *err)
{
    Parser p = { .arena = arena, .err = err, .text = text };
    if (!tokenize(&p, text, room) || !grammar_run(&p))
        return false;
    *out = p.elements;
    return true;
}
