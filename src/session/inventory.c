/* A statement whose input failed cannot be planned, so this reads the syntax tree alone. */
#include "session/inventory.h"

#include "base/interrupt.h"
#include "function/catalog.h"
#include "session/display/console.h"

typedef struct Inventory {
    ScriptScope *scope;
    const Source *source;
    StatementList statements;
    const Error *mistake;
    const AstNode **defined; /* The DEFINEs' functions, each after its alias. */
    size_t defined_count;
    const char **seen;
    size_t seen_count;
} Inventory;

static const AstNode *look_through_define(const Inventory *inventory, const AstNode *call)
{
    for (size_t i = inventory->defined_count; i > 0; i -= 2) {
        if (strcmp(inventory->defined[i - 2]->text, call->text) == 0)
            return inventory->defined[i - 1];
    }
    return call;
}

static void seek(Inventory *inventory, RowKind kind, const AstNode *call)
{
    Session *session = inventory->scope->session;
    const char *name = look_through_define(inventory, call)->text;
    for (size_t i = 0; i < inventory->seen_count; i++) {
        if (strcmp(inventory->seen[i], name) == 0)
            return;
    }
    GUARDED_PUSH(&session->guarded, inventory->seen, inventory->seen_count, name);
    Error miss = { 0 };
    if (!registry_load_for_name(session->registry, kind, name, call->span, &miss) ||
        registry_find(session->registry, kind, name).entry)
        return;
    registry_explain_miss(session->registry, kind, name, call->span, &miss);
    if (strcmp(miss.message, inventory->mistake->message) != 0)
        console_report(&miss);
}

static void visit_nodes(Inventory *inventory, AstNode *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] && nodes[i]->kind == AST_CALL)
            seek(inventory, ROW_FUNCTION, nodes[i]);
        if (nodes[i])
            visit_nodes(inventory, nodes[i]->items, nodes[i]->count);
    }
}

static void visit_statement(Inventory *inventory, const Statement *s)
{
    if (s->kind == STATEMENT_DEFINE) {
        GuardedArena *arena = &inventory->scope->session->guarded;
        for (size_t i = 0; s->function && i < 2; i++)
            GUARDED_PUSH(arena, inventory->defined, inventory->defined_count,
                         i ? s->function : s->alias);
        return;
    }
    for (size_t i = 0; i < s->input_count; i++) {
        const StatementInput *input = &s->inputs[i];
        if (input->statement)
            visit_statement(inventory, input->statement);
        visit_nodes(inventory, &input->name, 1);
        visit_nodes(inventory, input->keys.items, input->keys.count);
    }
    for (size_t i = 0; i < s->block.count; i++)
        visit_statement(inventory, s->block.items[i]);
    visit_nodes(inventory, &s->expression, 1);
    visit_nodes(inventory, s->list.items, s->list.count);
    if (s->function && (s->kind == STATEMENT_LOAD || s->kind == STATEMENT_STORE))
        seek(inventory, s->kind == STATEMENT_LOAD ? ROW_LOADER : ROW_STORER, s->function);
}

/* What a script that is called, or code that cannot be loaded, might have defined is unknown. */
static bool visit_script(void *argument)
{
    Inventory *inventory = argument;
    for (size_t i = 0; i < inventory->statements.count && !interrupt_signal(); i++) {
        const Statement *s = inventory->statements.items[i];
        bool declares = s->kind == STATEMENT_REGISTER || statement_is_command(s, "set");
        if (s->kind == STATEMENT_LATE_CALL || statement_is_command(s, "run") ||
            (declares &&
             !interpret_statement(inventory->scope, inventory->source, s, &(Error){ 0 })))
            break;
        visit_statement(inventory, s);
    }
    return true;
}

void inventory_report(ScriptScope *scope, const Source *source, StatementList statements,
                      const Error *mistake)
{
    Inventory inventory = { scope, source, statements, .mistake = mistake };
    guarded_run(&scope->session->guarded, visit_script, &inventory, &(Error){ 0 });
}
