/* tree.h - what the grammar's actions call to build the syntax tree.
 * A function that finds a mistake records it in the parser's Error and still returns a sound
 * tree; parsing stops after the token at hand. A list is carried in the items of a node. */
#ifndef TROTTER_SYNTAX_TREE_H
#define TROTTER_SYNTAX_TREE_H

#include "syntax/parser.h"

void refuse_depth(Parser *p, Span where);

Node *node_new(Parser *p, NodeKind kind, Span span);
Node *node_add(Parser *p, Node *node, Node *item); /* `item` may be NULL. Returns `node`. */
Node *node_wrap(Parser *p, NodeKind kind, Node *item);
Node *node_pair(Parser *p, NodeKind kind, Node *first, Node *second);
Node *node_list(Parser *p, Node *first); /* `first` is NULL for an empty list. */
Node *node_append(Parser *p, Node *node, const Node *list);
Node *node_between(Node *node, const Token *first, const Token *last); /* Sets the span. */
NodeList node_items(const Node *list);

/* Leaves. */
Node *node_word(Parser *p, NodeKind kind, Token *token);          /* The text as written. */
Node *node_keyword(Parser *p, NodeKind kind, const Token *token); /* In lower case. */
Node *node_constant(Parser *p, const Token *token);
Node *node_string(Parser *p, const Token *token); /* From any quotes, or a command's word. */
Node *node_position(Parser *p, const Token *token);
Node *node_macro_argument(Parser *p, Token *token);

Node *node_prefix(Parser *p, NodeKind kind, const Token *sign, Node *operand);
Node *node_signed(Parser *p, const Token *sign, Node *number);
Node *node_negate(Parser *p, const Token *sign, Node *operand);
Node *node_infix(Parser *p, NodeKind kind, Node *left, const Token *sign, Node *right);
Node *node_postfix(Parser *p, NodeKind kind, Node *operand, const Token *sign, const Token *last);
Node *node_range(Parser *p, Node *first, const Token *dots, Node *last);
Node *node_brackets(Parser *p, NodeKind kind, const Token *open, Node *list, const Token *close);
/* A tuple, or the one expression that the parentheses group. */
Node *node_parentheses(Parser *p, const Token *open, Node *list, const Token *close);
/* `callee` is a name, or what looked like a projection until the arguments came. */
Node *node_call(Parser *p, Node *callee, const Node *arguments, const Token *close);
Node *node_named(Parser *p, NodeKind kind, Token *name, Node *item); /* Spans the name alone. */
Node *node_project(Parser *p, Node *operand, const Node *members);
Node *node_clause(Parser *p, const Token *keyword, const Node *list);

StatementInput *input_named(Parser *p, Node *name);
StatementInput *input_inline(Parser *p, const Token *open, Statement *inner, const Token *close);
StatementInput *input_keyed(Parser *p, StatementInput *input, Node *key);

Statement *statement_new(Parser *p, StatementKind kind, const StatementInput *input);
Statement *statement_add_input(Parser *p, Statement *s, const StatementInput *input);
Statement *statement_with(Parser *p, StatementKind kind, const StatementInput *input, Node *value);
Statement *statement_listing(Parser *p, StatementKind kind, const StatementInput *input,
                             const Node *list);
Statement *statement_split(Parser *p, const StatementInput *input, const Node *branches);
Statement *statement_add_nested(Parser *p, Statement *foreach, Token *alias, Statement *nested,
                                const Token *semicolon);
Statement *statement_command(Parser *p, const Token *name, const Node *words);
Statement *statement_register(Parser *p, const Token *name, const Node *words);

Step *step_statement(Parser *p, Statement *s);
Step *step_new(Parser *p, StepKind kind, Node *name, const Node *arguments, const Node *results);
void step_finish(Parser *p, Step *step, const Token *semicolon);

#endif
