#include "syntax/lexer.h"

#include "syntax/query.h"
#include "syntax/scan.h"
#include "syntax/script.h"

#include <string.h>

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

bool token_spans_lines(const Token *token)
{
    return memchr(token->text, '\n', token->length) || memchr(token->text, '\r', token->length);
}

static Token take(Lexer *lexer, int kind, const char *start, const char *end)
{
    lexer->at = end;
    return (Token){ .kind = kind, .text = start, .length = (size_t)(end - start) };
}

static Token take_unclosed(Lexer *lexer, const char *start)
{
    lexer->cut_short = true;
    return take(lexer, TK_UNCLOSED, start, start + strlen(start));
}

/* Takes the semicolon at `start`, or an implied one where the last token ended. */
static Token end_statement(Lexer *lexer, const char *start)
{
    Token token = *start == ';' ? take(lexer, TK_SEMICOLON, start, start + 1)
                                : take(lexer, TK_SEMICOLON, lexer->at, lexer->at);
    token.ends_statement = true;
    *lexer = (Lexer){ .at = lexer->at, .cut_short = lexer->cut_short };
    return token;
}

Assignment lexer_directive(const char *start)
{
    Assignment parts;
    parts.name = scan_line_gap(start + strlen("%declare"));
    parts.name_end = scan_parameter(parts.name);
    parts.value = scan_line_gap(parts.name_end);
    if (is_one_of(*parts.value, "'\"`"))
        parts.value_end = scan_quoted(parts.value);
    else
        parts.value_end = scan_directive_value(parts.value + (*parts.value == ';'));
    return parts;
}

static Token take_directive(Lexer *lexer, const char *start)
{
    Assignment parts = lexer_directive(start);
    if (parts.value_end == parts.value && is_one_of(*parts.value, "'\"`")) {
        lexer->cut_short = true;
        return take(lexer, TK_DIRECTIVE, start, start + strlen(start));
    }
    const char *after = scan_line_gap(parts.value_end);
    return take(lexer, TK_DIRECTIVE, start, *after == ';' ? after + 1 : parts.value_end);
}

/* The next token, whatever the mode. */
static Token take_token(Lexer *lexer, const char *start)
{
    const char *end;
    int kind = scan_token(start, &end);
    if (kind == TK_DIRECTIVE)
        return take_directive(lexer, start);
    if (kind != TK_UNCLOSED)
        return take(lexer, kind, start, end);

    /* Only a string that is an argument may span lines. Elsewhere a missing quote is then reported
     * on its own line. */
    if (*start == '\'' && (lexer->previous == TK_LP || lexer->previous == TK_COMMA)) {
        end = scan_quoted(start);
        return end > start ? take(lexer, TK_STRING, start, end) : take_unclosed(lexer, start);
    }
    if (!is_one_of(*start, "'\""))
        return take_unclosed(lexer, start);
    lexer->mode = LEXER_CLOSING;
    return take(lexer, TK_UNCLOSED, start, end);
}

static Token take_macro_body(Lexer *lexer, const char *start)
{
    Lexer inner = { .at = start };
    do {
        inner.previous = take_token(&inner, scan_gap(inner.at)).kind;
        if (!inner.previous)
            return take_unclosed(lexer, start);
        inner.open_braces += inner.previous == TK_LBRACE;
        inner.open_braces -= inner.previous == TK_RBRACE;
    } while (inner.open_braces > 0);
    lexer->mode = LEXER_CLOSING;
    return take(lexer, TK_MACRO_BODY, start, inner.at);
}

/* Follows the brackets, to know where a statement ends. */
static void follow(Lexer *lexer, int kind)
{
    switch (kind) {
    case TK_LP:
        lexer->open_parentheses++;
        break;
    case TK_RP:
        lexer->open_parentheses -= lexer->open_parentheses > 0;
        break;
    case TK_LBRACE:
        lexer->in_block &= lexer->open_braces > 0;
        lexer->open_braces++;
        break;
    case TK_RBRACE:
        lexer->open_braces -= lexer->open_braces > 0;
        if (lexer->in_block && lexer->open_braces == 0 && lexer->open_parentheses == 0)
            lexer->mode = LEXER_CLOSING;
        break;
    case TK_GENERATE:
        lexer->in_block = lexer->open_braces > 0;
        break;
    case TK_RETURNS:
        lexer->expects_body = lexer->previous == TK_RP;
        break;
    default:
        break;
    }
}

/* Any word can name a member, and as in Apache Pig a schema's field, as in (long:double). The
 * exceptions are the words that can end the first branch of c ? a:b. */
static bool may_be_keyword(const Lexer *lexer, const Token *word)
{
    if (lexer->previous == TK_DOT)
        return false;
    return *lexer->at != ':' || token_is(word, "NULL") || token_is(word, "TRUE") ||
           token_is(word, "FALSE") || token_is(word, "END");
}

/* `opening` is the kind of the query that opens at `start` and `end`, or 0. */
static Token take_in_query(Lexer *lexer, int opening, const char *start, const char *end)
{
    int kind = opening ? opening : scan_query_token(start, &end);
    Token token = kind == TK_UNCLOSED ? take_token(lexer, start) : take(lexer, kind, start, end);
    token.in_query = true;
    if (lexer->query_depth == 0)
        lexer->query_runs = opening != TK_QUERY;
    lexer->query_depth += opening || kind == TK_LP;
    if (kind == TK_RP && --lexer->query_depth == 0 && lexer->query_runs)
        lexer->mode = LEXER_CLOSING;
    return token;
}

static Token next_in_statement(Lexer *lexer)
{
    const char *start = scan_gap(lexer->at);
    while (lexer->query_depth && *start == ',') /* A comma is a blank there. */
        start = scan_gap(start + 1);
    lexer->cut_short |= *start == '\0';
    if (*start == '\0' || (*start == ';' && lexer->open_braces == 0))
        return end_statement(lexer, start);
    const char *end = start;
    int opening = scan_query_opening(start, &end);
    if (opening || lexer->query_depth)
        return take_in_query(lexer, opening, start, end);
    if (*start == '{' && lexer->expects_body)
        return take_macro_body(lexer, start);
    Token token = take_token(lexer, start);
    if (token.kind == TK_NAME && may_be_keyword(lexer, &token))
        token_find_keyword(&token);
    follow(lexer, token.kind);
    return token;
}

static Token next_in_command(Lexer *lexer)
{
    const char *start = lexer->at + strspn(lexer->at, " \t");
    bool is_option = lexer->mode == LEXER_SHELL && strncmp(start, "--", 2) == 0 &&
                     scan_parameter(start + 2) > start + 2;
    if (!is_option)
        start = scan_line_gap(start);
    const char *end = scan_word(start);
    if (end == start)
        return end_statement(lexer, start);
    if (strncmp(start, "/*", 2) == 0 && !is_one_of(start[2], "/.;"))
        return take_unclosed(lexer, start);
    return take(lexer, TK_WORD, start, end);
}

/* Whether a quoted path or a statement in parentheses follows a command that can take one. With no
 * blank between, as in show(rows), what could be the arguments of a macro are taken for those. */
static bool input_follows(const Token *token)
{
    static const char *const takers[] = { "describe", "dump", "explain",  "illustrate",
                                          "plot",     "show", "summarize" };
    const char *command = token_command(token);
    bool takes_one = false;
    for (size_t i = 0; command && i < COUNT_OF(takers); i++)
        takes_one |= strcmp(command, takers[i]) == 0;
    const char *after = token->text + token->length;
    if (!takes_one || *after != '(')
        return takes_one && is_one_of(*scan_line_gap(after), "('");
    const char *end = after;
    return scan_query_opening(after, &end) ||
           (scan_token(scan_gap(after + 1), &end) == TK_NAME && !is_one_of(*scan_gap(end), ",)"));
}

/* The words of the commands are not reserved: `cat = LOAD ...` defines a relation. */
static bool starts_command(const Token *token)
{
    const char *after = token->text + token->length;
    if (*after != '\0' && !is_one_of(*after, " \t\r\n;@'"))
        return false;
    if (!token_command(token) && token->kind != TK_REGISTER)
        return false;
    return !is_one_of(*scan_gap(after), "=,") || strncmp(scan_gap(after), "=>", 2) == 0;
}

static Token next_between_statements(Lexer *lexer)
{
    const char *start = scan_gap(lexer->at);
    if (*start == '\0')
        return take(lexer, 0, start, start);
    lexer->mode = LEXER_STATEMENT;
    Token token = next_in_statement(lexer);
    if (token.kind == TK_DIRECTIVE) {
        lexer->mode = LEXER_BETWEEN;
    } else if (input_follows(&token)) {
        lexer->is_input = true;
        token.kind = TK_COMMAND;
    } else if (starts_command(&token)) {
        lexer->mode = token_is(&token, "sh") ? LEXER_SHELL : LEXER_COMMAND;
        token.kind = token.kind == TK_REGISTER ? TK_REGISTER : TK_COMMAND;
    }
    return token;
}

static Token next_in_mode(Lexer *lexer)
{
    switch (lexer->mode) {
    case LEXER_BETWEEN:
        return next_between_statements(lexer);
    case LEXER_STATEMENT:
        if (lexer->is_input && lexer->previous != TK_COMMAND && !lexer->open_parentheses &&
            !lexer->query_depth) {
            lexer->mode = LEXER_COMMAND;
            return next_in_command(lexer);
        }
        return next_in_statement(lexer);
    case LEXER_CLOSING:
        return end_statement(lexer, lexer->at);
    default:
        return next_in_command(lexer);
    }
}

Token lexer_next(Lexer *lexer)
{
    Token token = next_in_mode(lexer);
    lexer->previous = token.kind;
    return token;
}
