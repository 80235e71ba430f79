#include "syntax/tree.h"

StatementInput *input_named(Parser *p, AstNode *name)
{
    StatementInput *input = GUARDED_NEW(p->arena, StatementInput);
    *input = (StatementInput){ .span = name->span, .name = name };
    return input;
}

StatementInput *input_inline(Parser *p, const Token *open, Statement *inner, const Token *close)
{
    inner->span = span_join(open[1].span, close[-1].span);
    StatementInput *input = GUARDED_NEW(p->arena, StatementInput);
    *input = (StatementInput){ .span = span_join(open->span, close->span), .statement = inner };
    return input;
}

StatementInput *input_keyed(Parser *p, StatementInput *input, AstNode *key)
{
    input->keys = node_items(key->kind == AST_TUPLE && key->count > 0 ? key : node_list(p, key));
    return input;
}

Statement *statement_new(Parser *p, StatementKind kind, const StatementInput *input)
{
    Statement *s = GUARDED_NEW(p->arena, Statement);
    s->kind = kind;
    s->depth = 1;
    return input ? statement_add_input(p, s, input) : s;
}

Statement *statement_add_input(Parser *p, Statement *s, const StatementInput *input)
{
    GUARDED_PUSH(p->arena, s->inputs, s->input_count, *input);
    if (input->statement && input->statement->depth >= s->depth)
        s->depth = input->statement->depth + 1;
    if (s->depth > SYNTAX_MAX_DEPTH)
        refuse_depth(p, input->span);
    if (s->join != JOIN_SIDE_NONE && s->input_count > 2) {
        error_script(p->err, input->span, "an outer JOIN takes exactly two relations");
        error_hint(p->err, "Join two of them, and then join the result to the next.");
    }
    return s;
}

Statement *statement_with(Parser *p, StatementKind kind, const StatementInput *input,
                          AstNode *value)
{
    Statement *s = statement_new(p, kind, input);
    s->expression = value;
    return s;
}

Statement *statement_listing(Parser *p, StatementKind kind, const StatementInput *input,
                             const AstNode *list)
{
    Statement *s = statement_new(p, kind, input);
    s->list = node_items(list);
    return s;
}

Statement *statement_split(Parser *p, const StatementInput *input, const AstNode *branches)
{
    for (size_t i = 0; i + 1 < branches->count; i++) {
        if (branches->items[i]->kind != AST_BRANCH)
            error_script(p->err, branches->items[i]->span, "OTHERWISE must be SPLIT's last branch");
    }
    if (branches->count < 2) {
        error_script(p->err, branches->span, "SPLIT needs at least two branches");
        error_hint(p->err, "Add one, such as \"rest OTHERWISE\", or use FILTER.");
    }
    return statement_listing(p, STATEMENT_SPLIT, input, branches);
}

Statement *statement_add_nested(Parser *p, Statement *foreach, Token *alias, Statement *nested,
                                const Token *semicolon)
{
    nested->alias = node_word(p, AST_NAME, alias);
    nested->span = span_join(alias->span, semicolon[-1].span);
    GUARDED_PUSH(p->arena, foreach->block.items, foreach->block.count, nested);
    return foreach;
}

/* In `-param to=$root/x`, the path starts after the equals sign. */
static void review_parameters(Parser *p, const Token *tokens, const AstNode *words)
{
    for (size_t i = 1; i < words->count; i++) {
        const char *equals = memchr(tokens[i].text, '=', tokens[i].length);
        bool is_parameter = token_is(&tokens[i - 1], "-param") || token_is(&tokens[i - 1], "-p");
        if (is_parameter && equals && !words->items[i]->empty_part)
            words->items[i]->empty_part =
                text_empty_part(p->text, equals + 1, tokens[i].text + tokens[i].length);
    }
}

Statement *statement_command(Parser *p, const Token *name, const AstNode *words)
{
    Statement *s = statement_listing(p, STATEMENT_COMMAND, NULL, words);
    s->command = token_command(name);
    review_parameters(p, name + 1, words);
    Token all = name[1];
    const Token *last = name + words->count;
    all.length = words->count ? (size_t)(last->text + last->length - all.text) : 0;
    s->text = node_word(p, AST_STRING, &all);
    s->text->span = span_join(all.span, last->span);
    return s;
}

/* A path needs no quotes here, so REGISTER is read as a command is. */
Statement *statement_register(Parser *p, const Token *name, const AstNode *words)
{
    Statement *s = statement_new(p, STATEMENT_REGISTER, NULL);
    size_t used = 0;
    if (words->count >= 1)
        s->text = words->items[used++];
    if (words->count >= 3 && token_is(&name[2], "USING")) {
        s->function = words->items[2];
        s->function->kind = AST_CALL;
        used = 3;
    }
    if (used == 3 && words->count >= 5 && token_is(&name[4], "AS")) {
        s->alias = words->items[4];
        s->alias->kind = AST_NAME;
        used = 5;
    }
    if (used == 0 || used < words->count) {
        error_script(p->err, name[used ? used + 1 : 0].span,
                     "REGISTER takes a path, and for a script USING and AS");
        error_hint(p->err, "Write REGISTER 'f.jar'; or REGISTER 'f.py' USING python AS f;");
    }
    return s;
}

Element *element_new(Parser *p, ElementKind kind, AstNode *name, const AstNode *arguments,
                     const AstNode *results)
{
    Element *element = GUARDED_NEW(p->arena, Element);
    element->kind = kind;
    element->name = name;
    element->arguments = node_items(arguments);
    element->results = node_items(results);
    return element;
}

Element *element_statement(Parser *p, Statement *s)
{
    Element *element = element_new(p, ELEMENT_STATEMENT, NULL, NULL, NULL);
    element->statement = s;
    return element;
}

void element_finish(Parser *p, Element *element, const Token *semicolon)
{
    element->first = statement_start(semicolon);
    element->last = semicolon;
    if (element->statement)
        element->statement->span = span_join(element->first->span, semicolon[-1].span);
    GUARDED_PUSH(p->arena, p->elements.items, p->elements.count, element);
}
