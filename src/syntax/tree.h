/* tree.h - what the grammar's actions call to build the syntax tree.
 * A function that finds a mistake records it in the parser's Error and still returns a sound
 * tree; parsing stops after the token at hand. A list is carried in the items of a node. */
#pragma once

#include "syntax/parser.h"

void refuse_depth(Parser *p, Span where);

AstNode *node_new(Parser *p, AstKind kind, Span span);
AstNode *node_add(Parser *p, AstNode *node,
                  AstNode *item); /* `item` may be NULL. Returns `node`. */
AstNode *node_wrap(Parser *p, AstKind kind, AstNode *item);
AstNode *node_pair(Parser *p, AstKind kind, AstNode *first, AstNode *second);
AstNode *node_list(Parser *p, AstNode *first); /* `first` is NULL for an empty list. */
AstNode *node_append(Parser *p, AstNode *node, const AstNode *list);
AstNode *node_between(AstNode *node, const Token *first, const Token *last); /* Sets the span. */
AstList node_items(const AstNode *list);

/* Leaves. */
AstNode *node_word(Parser *p, AstKind kind, Token *token);          /* The text as written. */
AstNode *node_keyword(Parser *p, AstKind kind, const Token *token); /* In lower case. */
AstNode *node_constant(Parser *p, const Token *token);
AstNode *node_string(Parser *p, const Token *token); /* From any quotes, or a command's word. */
AstNode *node_position(Parser *p, const Token *token);
AstNode *node_macro_argument(Parser *p, Token *token);

AstNode *node_prefix(Parser *p, AstKind kind, const Token *sign, AstNode *operand);
AstNode *node_signed(Parser *p, const Token *sign, AstNode *number);
AstNode *node_negate(Parser *p, const Token *sign, AstNode *operand);
AstNode *node_infix(Parser *p, AstKind kind, AstNode *left, const Token *sign, AstNode *right);
AstNode *node_postfix(Parser *p, AstKind kind, AstNode *operand, const Token *sign,
                      const Token *last);
AstNode *node_range(Parser *p, AstNode *first, const Token *dots, AstNode *last);
AstNode *node_brackets(Parser *p, AstKind kind, const Token *open, AstNode *list,
                       const Token *close);
/* A tuple, or the one expression that the parentheses group. */
AstNode *node_parentheses(Parser *p, const Token *open, AstNode *list, const Token *close);
/* `callee` is a name, or what looked like a projection until the arguments came. */
AstNode *node_call(Parser *p, AstNode *callee, const AstNode *arguments, const Token *close);
/* INVOKE is a call of "INVOKE&class.method", or of "INVOKE&method" with the object first. */
AstNode *node_invoke(Parser *p, const Token *keyword, AstNode *object, const AstNode *call);
AstNode *node_named(Parser *p, AstKind kind, Token *name,
                    AstNode *item); /* Spans the name alone. */
AstNode *node_project(Parser *p, AstNode *operand, const AstNode *members);
AstNode *node_clause(Parser *p, const Token *keyword, const AstNode *list);

StatementInput *input_named(Parser *p, AstNode *name);
StatementInput *input_inline(Parser *p, const Token *open, Statement *inner, const Token *close);
StatementInput *input_keyed(Parser *p, StatementInput *input, AstNode *key);

Statement *statement_new(Parser *p, StatementKind kind, const StatementInput *input);
Statement *statement_add_input(Parser *p, Statement *s, const StatementInput *input);
Statement *statement_with(Parser *p, StatementKind kind, const StatementInput *input,
                          AstNode *value);
Statement *statement_listing(Parser *p, StatementKind kind, const StatementInput *input,
                             const AstNode *list);
Statement *statement_split(Parser *p, const StatementInput *input, const AstNode *branches);
Statement *statement_add_nested(Parser *p, Statement *foreach, Token *alias, Statement *nested,
                                const Token *semicolon);
Statement *statement_command(Parser *p, const Token *name, const AstNode *words);
Statement *statement_register(Parser *p, const Token *name, const AstNode *words);

Element *element_statement(Parser *p, Statement *s);
Element *element_new(Parser *p, ElementKind kind, AstNode *name, const AstNode *arguments,
                     const AstNode *results);
void element_finish(Parser *p, Element *element, const Token *semicolon);
