/* query.c - the tokens and the syntax tree of Cascalog's queries, which are lists in parentheses:
 *
 *     (?<- (stdout) [?word ?count] (docs _ ?text) (TOKENIZE ?text :> ?word) (c/count ?count))
 *
 * A sink becomes the DUMP or the STORE that it stands for. plan/query gives the rest its meaning.
 */
#include "syntax/query.h"

#include "syntax/scan.h"

#include <string.h>

#define SYMBOL_ENDS " \t\r\n\f,;()[]{}\"'"

/* ---- Tokens ---- */

int scan_query_opening(const char *start, const char **end)
{
    static const struct {
        const char *text;
        int kind;
    } openings[] = { { "<-", TK_QUERY }, { "?<-", TK_RUN_QUERY }, { "?-", TK_RUN_RELATION } };
    const char *after = *start == '(' ? start + 1 + strspn(start + 1, " \t") : "";
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        size_t length = strlen(openings[i].text);
        if (strncmp(after, openings[i].text, length) == 0) {
            *end = after + length;
            return openings[i].kind;
        }
    }
    return 0;
}

int scan_query_token(const char *start, const char **end)
{
    const char *at = start;
    while (!strchr(SYMBOL_ENDS, *at) && scan_gap(at) == at)
        at = at[0] == '$' && scan_reference(at) > at ? scan_reference(at) : at + 1;
    if (at > start) {
        *end = at;
        return at - start == 2 && strncmp(start, ":>", 2) == 0 ? TK_YIELDS : TK_SYMBOL;
    }
    int kind = scan_token(start, end);
    return kind == TK_DOUBLE_QUOTED ? TK_STRING : kind == TK_STRING ? TK_OTHER : kind;
}

/* ---- The tree ---- */

static bool is_number(const Token *token)
{
    const char *digits = token->text + (*token->text == '-');
    const char *end;
    int kind = scan_token(digits, &end);
    return end == token->text + token->length &&
           (kind == TK_INT || kind == TK_LONG || kind == TK_FLOAT || kind == TK_DOUBLE ||
            kind == TK_BIGINTEGER || kind == TK_BIGDECIMAL);
}

AstNode *node_term(Parser *p, Token *token)
{
    AstNode *node = node_word(p, AST_VARIABLE, token);
    const char *text = node->text;
    if (strcmp(text, "nil") == 0) {
        node->kind = AST_NULL;
    } else if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        node->kind = AST_BOOLEAN;
    } else if (is_number(token)) {
        node->kind = AST_NUMBER;
    } else if (strcmp(text, "_") == 0) {
        node->kind = AST_STAR;
    } else if (!strchr("?!", *text) || !text[strspn(text, "?!")]) {
        error_script(p->err, token->span, "\"%.*s\" is neither a variable nor a constant",
                     text_excerpt(text, node->length), text);
        error_hint(p->err, "A variable is written ?name, !name or !!name, and text \"in quotes\".");
    }
    return node;
}

AstNode *node_predicate(Parser *p, Token *name, AstNode *inputs, AstNode *outputs,
                        const Token *close)
{
    AstNode *node = node_wrap(p, AST_PREDICATE, node_word(p, AST_NAME, name));
    return node_between(node_add(p, node_add(p, node, inputs), outputs), name - 1, close);
}

Statement *statement_query(Parser *p, AstNode *outputs, const AstNode *predicates)
{
    Statement *s = statement_listing(p, STATEMENT_QUERY, NULL, predicates);
    s->expression = outputs;
    return s;
}

StatementInput *input_query(Parser *p, const Token *open, Statement *query, const Token *close)
{
    StatementInput *input = input_inline(p, open, query, close);
    query->span = input->span;
    return input;
}

Statement *statement_sink(Parser *p, const AstNode *sink, const StatementInput *input)
{
    const char *name = sink->items[0]->text;
    const AstNode *terms = sink->items[1];
    Statement *s = statement_new(p, STATEMENT_COMMAND, input);
    if (strcmp(name, "stdout") == 0 && terms->count == 0 && !sink->items[2]) {
        s->command = "dump";
        s->text = sink->items[0];
    } else if (strcmp(name, "hfs-textline") == 0 && terms->count == 1 &&
               terms->items[0]->kind == AST_STRING && !sink->items[2]) {
        s->kind = STATEMENT_STORE;
        s->text = terms->items[0];
    } else {
        error_script(p->err, sink->span, "a sink is (stdout) or (hfs-textline \"path\")");
        error_hint(p->err, "For another format, write r = (<- ...); and then STORE r.");
    }
    return s;
}

/* ---- Mistakes ---- */

void find_mistake_in_query(Parser *p)
{
    const Token *at = p->at;
    if (!at->in_query && !at[-1].in_query)
        return;
    if (at->kind == TK_SEMICOLON) {
        error_script(p->err, at->length ? at->span : at[-1].span, "the query is not closed");
        error_hint(p->err, "Add the missing \")\". In a query, comments start with \"--\".");
        return;
    }
    if (!at->in_query) {
        error_script(p->err, at[-1].span, "a \";\" is missing after the query");
        return;
    }
    error_script(p->err, at->span, "a query cannot have \"%.*s\" here",
                 text_excerpt(at->text, at->length), at->text);
    if (*at->text == '\'')
        error_hint(p->err, "In a query, text is written in double quotes.");
    error_hint(p->err, "The forms are r = (<- [?a ?b] (alias ?a _) (F ?a :> ?b)); and "
                       "(?<- (stdout) [?a] ...) and (?- (stdout) r).");
}
