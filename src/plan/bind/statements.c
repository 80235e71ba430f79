#include "plan/bind/statements.h"

#include "plan/bind/expressions.h"
#include "plan/bind/types.h"
#include "syntax/parser.h"
#include "syntax/script.h"
#include "value/number/number.h"

enum {
    MOST_PARTS = 99999 /* Part files are numbered with five digits. */
};

/* ---- Nodes ---- */

Plan *add_node(Binder *binder, PlanKind kind, const Plan *input, Span where)
{
    Plan *plan = plan_new(binder->arena, kind, input, where);
    plan->alias = binder->alias;
    plan->parallel = binder->parallel;
    return plan;
}

const Plan *add_filter(Binder *binder, const Plan *input, const Expr *condition)
{
    if (!condition)
        return NULL;
    Plan *plan = add_node(binder, PLAN_FILTER, input, condition->where);
    plan->condition = condition;
    return plan;
}

const Plan *add_foreach(Binder *binder, const Plan *input, Items items, Field schema, Span where)
{
    Plan *plan = add_node(binder, PLAN_FOREACH, input, where);
    plan->items = items;
    plan->schema = schema;
    return plan;
}

const Plan *add_casts(Binder *binder, Plan *plan, OutputColumns columns)
{
    plan->schema = columns_given(binder, columns);
    if (!columns_need_casts(columns))
        return plan;
    Items casts = columns_casts(scope_of_rows(binder, &plan->schema, NULL), columns);
    return add_foreach(binder, plan, casts, columns_wanted(binder, columns), plan->where);
}

const Plan *drop_schema(Binder *binder, const Plan *plan, const bool *packed)
{
    size_t count = plan->schema.count;
    Item *items = GUARDED_ARRAY(binder->arena, Item, count);
    for (size_t i = 0; i < count; i++) {
        items[i].expr = expr_column(binder->arena, i, plan->schema.fields[i], plan->where);
        items[i].flatten = packed && packed[i];
        items[i].width = items[i].flatten ? ANY_WIDTH : 0;
    }
    return add_foreach(binder, plan, (Items){ items, count }, field_of(TR_TUPLE), plan->where);
}

const Plan *whole_rows(Binder *binder, const Plan *plan)
{
    Plan wide = *plan;
    if (plan->kind != PLAN_FOREACH || !widen_untyped(binder, &wide.items))
        return plan;
    wide.schema = field_of(TR_TUPLE);
    return guarded_copy(binder->arena, &wide, sizeof wide);
}

/* ---- The operators of one input ---- */

static const Plan *bind_alias(Binder *binder, const Statement *statement, const Relation *input)
{
    (void)binder;
    (void)statement;
    return input->plan;
}

static const Plan *bind_filter(Binder *binder, const Statement *statement, const Relation *input)
{
    const Scope *scope = scope_of_relation(binder, input);
    return add_filter(binder, input->plan,
                      bind_condition(scope, statement->expression, "the condition of FILTER"));
}

static const Plan *bind_foreach(Binder *binder, const Statement *statement, const Relation *input)
{
    Plan *plan = add_node(binder, PLAN_FOREACH, input->plan, statement->span);
    OutputColumns columns;
    if (!bind_foreach_body(scope_of_relation(binder, input), statement, &plan->items, &columns))
        return NULL;
    return add_casts(binder, plan, columns);
}

static const Plan *bind_distinct(Binder *binder, const Statement *statement, const Relation *input)
{
    return add_node(binder, PLAN_DISTINCT, input->plan, statement->span);
}

static const Plan *bind_sort(Binder *binder, const Statement *statement, const Relation *input)
{
    Plan *plan = add_node(binder, PLAN_ORDER, input->plan, statement->span);
    if (!bind_order(scope_of_relation(binder, input), statement, &plan->items))
        return NULL;
    const Expr *key = plan->items.at[0].expr;
    if (plan->items.count == 1 && (key->type.type == TR_BAG || key->type.type == TR_MAP)) {
        error_script(binder->err, key->where, "%s cannot sort by a %s", statement_word(statement),
                     type_name(key->type.type));
        error_hint(binder->err, "Take a value out of it first with FOREACH, and sort by that.");
        return NULL;
    }
    return plan;
}

static const Plan *bind_rank(Binder *binder, const Statement *statement, const Relation *input)
{
    const Plan *rows = statement->list.count ? bind_sort(binder, statement, input) : input->plan;
    if (!rows)
        return NULL;
    Plan *plan = add_node(binder, PLAN_RANK, rows, statement->span);
    plan->items = statement->list.count ? rows->items : (Items){ 0 };
    plan->dense = statement->dense;

    bool known = schema_is_known(&rows->schema);
    size_t width = schema_width(&rows->schema);
    Field *fields = GUARDED_ARRAY(binder->arena, Field, width + 1);
    fields[0] = field_of(TR_LONG);
    fields[0].name = input->name ? guarded_printf(binder->arena, "rank_%s", input->name) : "rank";
    memcpy(fields + 1, known ? rows->schema.fields : &rows->schema, width * sizeof *fields);
    plan->schema = field_holding(TR_TUPLE, fields, width + 1);
    return known ? plan : drop_schema(binder, plan, (bool[]){ false, true });
}

static const Plan *bind_limit(Binder *binder, const Statement *statement, const Relation *input)
{
    Plan *plan = add_node(binder, PLAN_LIMIT, input->plan, statement->span);
    plan->count = bind_row_count(scope_of_nothing(binder), statement->expression);
    return plan->count ? plan : NULL;
}

static const Plan *bind_sample(Binder *binder, const Statement *statement, const Relation *input)
{
    Span where = statement->span;
    const Expr *share = bind_expr(scope_of_nothing(binder), statement->expression);
    if (!share)
        return NULL;
    if (!type_is_number(share->type.type) && share->type.type != TR_BYTEARRAY) {
        error_script(binder->err, share->where,
                     "SAMPLE needs a number from 0 to 1, but this is of type %s",
                     type_text(&share->type).text);
        return NULL;
    }
    const Expr *draw = call_builtin(binder, BUILTIN("RANDOM"), (ExprList){ 0 }, where);
    share = coerce(binder, share, field_of(TR_DOUBLE));
    return add_filter(binder, input->plan,
                      build_binary(binder, EXPR_LESS, TR_BOOLEAN, where, draw, share));
}

static const Plan *bind_assert(Binder *binder, const Statement *statement, const Relation *input)
{
    const AstNode *message = statement->text;
    const Expr *args[] = {
        bind_condition(scope_of_relation(binder, input), statement->expression,
                       "the condition of ASSERT"),
        message ? build_text(binder, message->text, message->length, statement->span) : NULL,
    };
    if (!args[0])
        return NULL;
    ExprList list = { args, message ? 2 : 1 };
    return add_filter(binder, input->plan,
                      call_builtin(binder, BUILTIN("Assert"), list, statement->span));
}

/* ---- Statements ---- */

static const struct {
    const char *word;
    OperatorBinder *bind;
    bool passes_rows; /* Its result has the fields of its input. */
} operators[] = {
    [STATEMENT_LOAD] = { "LOAD", bind_load, false },
    [STATEMENT_STORE] = { "STORE", bind_store, true },
    [STATEMENT_ALIAS] = { "assignment", bind_alias, true },
    [STATEMENT_FILTER] = { "FILTER", bind_filter, true },
    [STATEMENT_FOREACH] = { "FOREACH", bind_foreach, false },
    [STATEMENT_GROUP] = { "GROUP", bind_group, false },
    [STATEMENT_JOIN] = { "JOIN", bind_join, false },
    [STATEMENT_CROSS] = { "CROSS", bind_join, false },
    [STATEMENT_UNION] = { "UNION", bind_union, false },
    [STATEMENT_DISTINCT] = { "DISTINCT", bind_distinct, true },
    [STATEMENT_ORDER] = { "ORDER", bind_sort, true },
    [STATEMENT_RANK] = { "RANK", bind_rank, false },
    [STATEMENT_LIMIT] = { "LIMIT", bind_limit, true },
    [STATEMENT_SAMPLE] = { "SAMPLE", bind_sample, true },
    [STATEMENT_CUBE] = { "CUBE", bind_cube, false },
    [STATEMENT_ASSERT] = { "ASSERT", bind_assert, true },
    [STATEMENT_STREAM] = { "STREAM", bind_stream, false },
    [STATEMENT_QUERY] = { "query", bind_query, false },
};

const char *statement_word(const Statement *statement)
{
    return operators[statement->kind].word;
}

static bool bind_relation(Binder *binder, const Statement *statement, Relation *result);

/* After `b = a;` two inputs may have the same name. They are then prefixed with their aliases. */
static void tell_inputs_apart(Binder *binder, Relation *inputs, size_t count)
{
    Table names = { .arena = binder->scratch };
    for (size_t i = 0; i < count; i++)
        table_put(&names, NULL, inputs[i].name)->number++;
    for (size_t i = 0; i < count; i++) {
        if (table_get(&names, NULL, inputs[i].name).number > 1)
            inputs[i].name = inputs[i].alias;
    }
}

const Relation *bind_inputs(Binder *binder, const Statement *statement)
{
    Relation *inputs = GUARDED_ARRAY(binder->scratch, Relation, statement->input_count);
    Table seen = { .arena = binder->scratch };
    for (size_t i = 0; i < statement->input_count; i++) {
        const StatementInput *input = &statement->inputs[i];
        if (input->statement) {
            if (!bind_relation(binder, input->statement, &inputs[i]))
                return NULL;
            continue;
        }
        const char *alias = input->name->text;
        const Relation *relation = use_relation(binder, alias, input->name->span);
        if (!relation)
            return NULL;
        if (table_put(&seen, relation, NULL)->number++) {
            error_script(binder->err, input->name->span, "%s cannot read the alias \"%s\" twice",
                         statement_word(statement), alias);
            error_hint(binder->err, "Use a copy for one side: %s2 = FOREACH %s GENERATE *;", alias,
                       alias);
            return NULL;
        }
        inputs[i] = *relation;
    }
    tell_inputs_apart(binder, inputs, statement->input_count);
    return inputs;
}

static bool bind_parallel(Binder *binder, const AstNode *node)
{
    int64_t count = 0;
    if (node && (!number_parse_long(node->text, node->length, &count) || count > MOST_PARTS))
        return error_script(binder->err, node->span, "PARALLEL cannot be more than %d", MOST_PARTS);
    binder->parallel = count > 0 ? (size_t)count : 0;
    return true;
}

/* Fills in all of `result` but its alias. */
static bool bind_relation(Binder *binder, const Statement *statement, Relation *result)
{
    if (statement->kind >= COUNT_OF(operators) || !operators[statement->kind].bind)
        return error_script(binder->err, statement->span, "this statement gives no relation");
    const Relation *inputs = bind_inputs(binder, statement);
    if (!inputs || !bind_parallel(binder, statement->parallel))
        return false;
    if (statement->kind == STATEMENT_ASSERT && !binder->alias)
        binder->alias = inputs->alias;

    binder->locals = NULL;
    binder->local_count = binder->visible_locals = 0;
    const Plan *plan = operators[statement->kind].bind(binder, statement, inputs);
    if (!plan)
        return false;
    bool passes_rows = operators[statement->kind].passes_rows;
    if (!passes_rows && !check_type_size(binder, &plan->schema, statement->span))
        return false;
    *result = (Relation){ .plan = plan,
                          .shaper = passes_rows ? inputs->shaper : statement,
                          .locals = binder->locals,
                          .local_count = binder->local_count };
    binder->local_count = binder->visible_locals = 0;
    if (statement->kind == STATEMENT_ALIAS)
        result->name = inputs->name;
    return true;
}

static void yield(Binder *binder, Relation relation)
{
    /* A chain of statements shares one lineage, so that a STORE need not walk the chain. */
    Lineage *lineage = binder->lineage;
    bool adds_nothing = lineage->load_count == 0 && lineage->parent_count == 1;
    relation.lineage = adds_nothing ? lineage->parents[0] : lineage;
    relation.alias = binder->alias;
    if (!relation.name)
        relation.name = binder->alias;
    Relation *lasting = guarded_copy(binder->arena, &relation, sizeof relation);
    GUARDED_PUSH(binder->scratch, binder->relations, binder->relation_count, lasting);
}

/* OTHERWISE takes the rows for which every condition is false; with ALL, false or null. */
static const Expr *otherwise(Binder *binder, const AstNode *branch, ExprList conditions)
{
    Field boolean = field_of(TR_BOOLEAN);
    Span where = branch->span;
    const Expr *taken =
        conditions.count == 1 ? conditions.at[0] : build_test(binder, EXPR_OR, where, conditions);
    const Expr *refused = build_unary(binder, EXPR_NOT, boolean, where, taken);
    if (branch->kind == AST_OTHERWISE)
        return refused;
    return build_binary(binder, EXPR_OR, TR_BOOLEAN, where, refused,
                        build_unary(binder, EXPR_IS_NULL, boolean, where, taken));
}

/* Only the last branch can be an OTHERWISE. */
static bool bind_split(Binder *binder, const Statement *statement)
{
    const Relation *input = bind_inputs(binder, statement);
    if (!input)
        return false;
    const Scope *scope = scope_of_relation(binder, input);
    ExprList conditions = { 0 };
    for (size_t i = 0; i < statement->list.count; i++) {
        const AstNode *branch = statement->list.items[i];
        if (branch->kind == AST_BRANCH &&
            !list_add(binder, &conditions,
                      bind_condition(scope, branch->items[0], "a condition of SPLIT")))
            return false;
    }
    for (size_t i = 0; i < statement->list.count; i++) {
        const AstNode *branch = statement->list.items[i];
        binder->alias = branch->text;
        const Plan *plan = add_filter(
            binder, input->plan,
            branch->kind == AST_BRANCH ? conditions.at[i] : otherwise(binder, branch, conditions));
        if (!plan)
            return false;
        yield(binder, (Relation){ plan, .shaper = input->shaper });
    }
    return true;
}

/* The function is looked up where it is used, so a DEFINE that is never used needs no plugin. */
static bool bind_define(Binder *binder, const Statement *statement)
{
    binder->definition = GUARDED_NEW(binder->arena, Definition);
    if (statement->function)
        return bind_callee(binder, statement->function, true, &binder->definition->callee);
    binder->definition->command = statement;
    return true;
}

bool bind_statement(Binder *binder, const Statement *statement)
{
    binder->alias = statement->alias ? statement->alias->text : NULL;
    if (statement->kind == STATEMENT_DEFINE)
        return bind_define(binder, statement);
    if (statement->kind == STATEMENT_SPLIT)
        return bind_split(binder, statement);
    Relation relation;
    if (!bind_relation(binder, statement, &relation))
        return false;
    if (statement->kind != STATEMENT_STORE || statement->alias)
        yield(binder, relation);
    return true;
}

Relation *bind_written(const Binder *outer, const Environment *environment, Span where,
                       const char *alias, const char *operation)
{
    const char *statement = guarded_printf(outer->arena, "%s = %s;", alias, operation);
    size_t length = strlen(statement);
    Text text = { statement, length, &(Edit){ 0, (uint32_t)length + 1, where, NULL }, 1 };
    size_t room = SCRIPT_MAX_TOKENS;
    ElementList parsed;
    Table memo = { .arena = outer->scratch };
    Binder binder = { environment,
                      outer->arena,
                      outer->scratch,
                      outer->err,
                      .lineage = GUARDED_NEW(outer->arena, Lineage),
                      .local_names = memo,
                      .field_names = memo,
                      .depths = memo };
    bool bound = parse_elements(outer->arena, &text, &room, &parsed, outer->err) &&
                 bind_statement(&binder, parsed.items[0]->statement);
    return bound ? binder.relations[0] : NULL;
}
