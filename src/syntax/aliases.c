#include "syntax/aliases.h"

typedef struct PrivateAlias {
    const char *name;
    bool names_bag; /* After a GROUP, its bare name may mean the bag field. */
} PrivateAlias;

static bool is_callers(const AliasScope *scope, const AstNode *node, const char *name,
                       size_t length)
{
    return names_find(scope->callers, name, length) &&
           memchr(node->span.source->text + node->span.offset, '$', node->span.length);
}

static PrivateAlias *find_private(const AliasScope *scope, const AstNode *node, const char *name,
                                  size_t length)
{
    return is_callers(scope, node, name, length) ? NULL
                                                 : names_find(scope->relations, name, length);
}

static void set_text(AstNode *node, const char *text)
{
    node->text = text;
    node->length = strlen(text);
}

static void define(AliasScope *scope, AstNode *node)
{
    if (is_callers(scope, node, node->text, node->length)) {
        scope->assigned = names_with(scope->arena, scope->assigned, node->text, node);
        return;
    }
    PrivateAlias *alias = names_find(scope->relations, node->text, node->length);
    if (!alias) {
        alias = GUARDED_NEW(scope->arena, PrivateAlias);
        alias->name =
            guarded_printf(scope->arena, "macro_%s_%s_%zu", scope->macro, node->text, scope->call);
        scope->relations = names_with(scope->arena, scope->relations, node->text, alias);
    }
    set_text(node, alias->name);
}

/* Renames a name that stands where a relation can, and says whether it was a private one. */
static bool use_relation(AliasScope *scope, AstNode *node, bool may_group)
{
    PrivateAlias *alias = find_private(scope, node, node->text, node->length);
    if (!alias)
        return false;
    alias->names_bag |= may_group;
    set_text(node, alias->name);
    return true;
}

/* An alias shows in a column's name as a prefix, as the name of a bag, or before a scalar's dot. A
 * field that merely shares its name is left alone. */
static void rename_column(AliasScope *scope, AstNode *node, bool before_dot)
{
    Buffer *renamed = NULL;
    const char *copied = node->text;
    for (const char *part = node->text; *part; part += strspn(part, ":")) {
        size_t length = strcspn(part, ":");
        const PrivateAlias *alias = find_private(scope, node, part, length);
        if (alias && (part[length] || before_dot || alias->names_bag)) {
            renamed = renamed ? renamed : text_buffer(scope->arena);
            buffer_add(renamed, copied, (size_t)(part - copied));
            buffer_add_text(renamed, alias->name);
            copied = part + length;
        }
        part += length;
    }
    if (!renamed)
        return;
    buffer_add_text(renamed, copied);
    set_text(node, buffer_text(renamed));
    if (renamed->failed)
        error_no_memory(scope->err);
}

static void rename_in_node(AliasScope *scope, AstNode *node, bool before_dot)
{
    if (!node)
        return;
    if (node->kind == AST_NAME)
        rename_column(scope, node, before_dot);
    for (size_t i = 0; i < node->count; i++)
        rename_in_node(scope, node->items[i], node->kind == AST_PROJECT && i == 0);
}

static void rename_in_list(AliasScope *scope, AstList list)
{
    for (size_t i = 0; i < list.count; i++)
        rename_in_node(scope, list.items[i], false);
}

static void rename_in_expressions(AliasScope *scope, Statement *s)
{
    const NameTable *outside = scope->relations;
    for (size_t i = 0; i < s->block.count; i++) {
        Statement *nested = s->block.items[i];
        for (size_t j = 0; j < nested->input_count; j++)
            rename_in_node(scope, nested->inputs[j].name, false);
        rename_in_expressions(scope, nested);
        scope->relations = names_with(scope->arena, scope->relations, nested->alias->text, NULL);
    }
    for (size_t i = 0; i < s->input_count; i++)
        rename_in_list(scope, s->inputs[i].keys);
    rename_in_node(scope, s->expression, false);
    rename_in_list(scope, s->list);
    scope->relations = outside;
}

static void rename_input(AliasScope *scope, const Statement *s, AstNode *name)
{
    bool renames =
        s->kind == STATEMENT_ALIAS; /* After `b = a;`, a GROUP of b still calls its bag "a". */
    if (use_relation(scope, name, renames || s->kind == STATEMENT_GROUP) || renames ||
        name->text[0] == '@' || names_find(scope->callers, name->text, name->length))
        return;
    error_script(scope->err, name->span, "macro \"%s\" has no relation \"%s\"", scope->macro,
                 name->text);
    error_detail(scope->err, "A macro sees the relations that it defines and those passed to it.");
    error_hint(scope->err, "If \"%s\" is one of its parameters, write $%s.", name->text,
               name->text);
}

static void rename_in_statement(AliasScope *scope, Statement *s)
{
    for (size_t i = 0; i < s->input_count; i++) {
        if (s->inputs[i].statement)
            rename_in_statement(scope, s->inputs[i].statement);
    }
    rename_in_expressions(scope, s);
    for (size_t i = 0; i < s->input_count; i++) {
        if (s->inputs[i].name)
            rename_input(scope, s, s->inputs[i].name);
    }
    for (size_t i = 0; s->kind == STATEMENT_QUERY && i < s->list.count; i++)
        use_relation(scope, s->list.items[i]->items[0], false);
    for (size_t i = 0; s->kind == STATEMENT_SPLIT && i < s->list.count; i++)
        define(scope, s->list.items[i]);
    if (s->alias)
        define(scope, s->alias);
}

static void rename_in_call(AliasScope *scope, Element *call)
{
    for (size_t i = 0; i < call->arguments.count; i++) {
        AstNode *argument = call->arguments.items[i];
        if (argument->kind == AST_NAME && !use_relation(scope, argument, true))
            rename_column(scope, argument, false);
    }
    for (size_t i = 0; i < call->results.count; i++)
        define(scope, call->results.items[i]);
}

bool aliases_rename(AliasScope *scope, Element *element)
{
    Statement *s = element->statement;
    if (element->kind == ELEMENT_CALL)
        rename_in_call(scope, element);
    else if (s->kind == STATEMENT_DEFINE) /* A function's name is never private. */
        scope->assigned = names_with(scope->arena, scope->assigned, s->alias->text, s);
    else if (s->kind != STATEMENT_REGISTER)
        rename_in_statement(scope, s);
    return !error_failed(scope->err);
}
