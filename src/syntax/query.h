/* query.h - what the lexer, the grammar and its error messages need for Cascalog's queries. */
#pragma once

#include "syntax/tree.h"

/* Each returns a token's kind and sets its end. The first gives 0 if no query opens there. */
int scan_query_opening(const char *start, const char **end);
int scan_query_token(const char *start, const char **end);

AstNode *node_term(Parser *p, Token *token);
/* `outputs` is NULL where there is no ":>". */
AstNode *node_predicate(Parser *p, Token *name, AstNode *inputs, AstNode *outputs,
                        const Token *close);
Statement *statement_query(Parser *p, AstNode *outputs, const AstNode *predicates);
StatementInput *input_query(Parser *p, const Token *open, Statement *query, const Token *close);
Statement *statement_sink(Parser *p, const AstNode *sink, const StatementInput *input);

void find_mistake_in_query(Parser *p); /* Fails if the refused token lies in or ends a query. */
