/* keyed.c - the operators that bring rows together by key: GROUP, CUBE, JOIN and CROSS. */
#include "plan/bind/expressions.h"
#include "plan/bind/statements.h"
#include "plan/bind/types.h"

#include <strings.h>

/* ---- Keys ---- */

/* Hints are checked and then dropped: the runtime chooses its own method. */
static bool check_hint(Binder *binder, const Statement *statement)
{
    static const struct {
        StatementKind kind;
        const char *name;
    } hints[] = {
        { STATEMENT_GROUP, "collected" }, { STATEMENT_GROUP, "merge" },
        { STATEMENT_GROUP, "regular" },   { STATEMENT_JOIN, "replicated" },
        { STATEMENT_JOIN, "repl" },       { STATEMENT_JOIN, "skewed" },
        { STATEMENT_JOIN, "merge" },      { STATEMENT_JOIN, "merge-sparse" },
        { STATEMENT_JOIN, "bloom" },      { STATEMENT_JOIN, "hash" },
        { STATEMENT_JOIN, "default" },
    };
    const AstNode *hint = statement->text;
    if (!hint)
        return true;
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        if (hints[i].kind == statement->kind && strcasecmp(hints[i].name, hint->text) == 0)
            return true;
    }
    error_script(binder->err, hint->span, "%s has no method '%s'", statement_word(statement),
                 hint->text);
    return error_hint(binder->err, "Leave out USING: Trotter chooses the method itself.");
}

/* Without a schema, `*` or an open range is one key: a tuple of unknown width. */
static bool refuse_open_key(Binder *binder, Span where)
{
    error_script(binder->err, where,
                 "without a schema, * or an open range must be the whole key of every input");
    return error_hint(binder->err, "Give the range an end, as in $0 .. $3.");
}

static bool bind_own_keys(Binder *binder, const StatementInput *input, const Relation *relation,
                          Items *keys, bool *open)
{
    ExprList list = { 0 };
    if (input->keys.count == 0)
        list_add(binder, &list, build_text(binder, "all", strlen("all"), input->span));
    if (!bind_list(scope_of_relation(binder, relation), input->keys.items, input->keys.count,
                   &list))
        return false;
    *open = list_is_ragged(list);
    *keys = list_items(binder, list);
    for (size_t i = 0; i < keys->count; i++) {
        const Expr *key = keys->at[i].expr;
        if (key->type.type == TR_BAG || key->type.type == TR_MAP) {
            error_script(binder->err, key->where, "a %s cannot be a key",
                         type_name(key->type.type));
            return error_hint(binder->err, "FLATTEN it first, or use a value from inside it.");
        }
    }
    return true;
}

static bool merge_keys(Binder *binder, const Statement *statement, const StatementInput *input,
                       Items keys, Field *types, size_t count)
{
    const char *word = statement_word(statement);
    if (keys.count != count)
        return error_script(binder->err, input->span,
                            "the first input of the %s has %zu key%s, but this one has %zu", word,
                            count, count == 1 ? "" : "s", keys.count);
    for (size_t i = 0; i < count; i++) {
        const Expr *key = keys.at[i].expr;
        const char *name = types[i].name;
        MergeRule rule = { .yields = { true, true } };
        if (!merge_types(binder->arena, &types[i], &key->type, rule, &types[i])) {
            error_script(binder->err, key->where,
                         "the keys of the %s have different types: %s and %s", word,
                         type_text(&types[i]).text, type_text(&key->type).text);
            return error_hint(binder->err, "Cast one of them, as in BY (chararray)id.");
        }
        types[i].name = name;
    }
    return true;
}

/* Gives every input's keys the same types, which `key` receives as a tuple. */
static PlanInput *bind_keys(Binder *binder, const Statement *statement, const Relation *relations,
                            Field *key)
{
    PlanInput *inputs = GUARDED_ARRAY(binder->arena, PlanInput, statement->input_count);
    bool *open = GUARDED_ARRAY(binder->scratch, bool, statement->input_count);
    for (size_t i = 0; i < statement->input_count; i++) {
        const StatementInput *input = &statement->inputs[i];
        inputs[i].plan = relations[i].plan;
        if (statement->kind != STATEMENT_CROSS &&
            !bind_own_keys(binder, input, &relations[i], &inputs[i].keys, &open[i]))
            return NULL;
        bool is_mixed = open[i] && inputs[i].keys.count > 1 && statement->kind == STATEMENT_GROUP;
        if (is_mixed || open[i] != open[0]) {
            refuse_open_key(binder, input->span);
            return NULL;
        }
    }
    size_t count = inputs[0].keys.count;
    Field *types = GUARDED_ARRAY(binder->arena, Field, count);
    for (size_t k = 0; k < count; k++)
        types[k] = inputs[0].keys.at[k].expr->type;
    for (size_t i = 1; i < statement->input_count; i++) {
        if (!merge_keys(binder, statement, &statement->inputs[i], inputs[i].keys, types, count))
            return NULL;
    }
    for (size_t i = 0; i < statement->input_count; i++) {
        ExprList cast = { 0 };
        for (size_t k = 0; k < count; k++) {
            if (!list_add(binder, &cast, coerce(binder, inputs[i].keys.at[k].expr, types[k])))
                return NULL;
        }
        inputs[i].keys = list_items(binder, cast);
    }
    *key = field_holding(TR_TUPLE, types, count);
    return check_hint(binder, statement) ? inputs : NULL;
}

/* ---- GROUP and CUBE ---- */

static const Plan *add_group(Binder *binder, const PlanInput *inputs, const Relation *relations,
                             size_t count, Field key, Span where)
{
    Field *fields = GUARDED_ARRAY(binder->arena, Field, count + 1);
    fields[0] = field_named(key.count == 1 ? key.fields[0] : key, "group");
    for (size_t i = 0; i < count; i++) {
        const Field *rows = &inputs[i].plan->schema;
        fields[i + 1] = field_holding(TR_BAG, rows->fields, rows->count);
        fields[i + 1].name = relations[i].name;
    }
    Plan *plan = add_node(binder, PLAN_GROUP, NULL, where);
    plan->inputs = inputs;
    plan->input_count = count;
    plan->schema = field_holding(TR_TUPLE, fields, count + 1);
    return plan;
}

const Plan *bind_group(Binder *binder, const Statement *statement, const Relation *relations)
{
    Field key;
    const PlanInput *inputs = bind_keys(binder, statement, relations, &key);
    if (!inputs)
        return NULL;
    const Plan *plan =
        add_group(binder, inputs, relations, statement->input_count, key, statement->span);
    for (size_t i = 0; plan && i < statement->input_count; i++) {
        Span where = statement->inputs[i].span;
        if (!statement->inputs[i].inner)
            continue;
        const Expr *bag = expr_column(binder->arena, i + 1, plan->schema.fields[i + 1], where);
        const Expr *empty = call_builtin(binder, BUILTIN("IsEmpty"), (ExprList){ &bag, 1 }, where);
        plan = add_filter(binder, plan,
                          build_unary(binder, EXPR_NOT, field_of(TR_BOOLEAN), where, empty));
    }
    return plan;
}

/* The rows of a CUBE before they are grouped: the dimensions, then the other fields. */
typedef struct CubeRows {
    Item *items;
    size_t item_count;
    Field *fields;
    size_t field_count;
    bool *is_dimension; /* For each field of the input. */
} CubeRows;

static Field dimension_type(Field field)
{
    if (type_is_complex(field.type))
        return field_named(field_of(TR_BYTEARRAY), field.name);
    return type_is_text(field.type) ? field : field_holding_unknown(field);
}

static bool add_dimensions(const Scope *scope, const AstNode *clause, CubeRows *rows)
{
    Binder *binder = scope->binder;
    ExprList dimensions = { 0 };
    for (size_t i = 0; i < clause->count; i++) {
        if (!node_is_columns(clause->items[i])) {
            error_script(binder->err, clause->items[i]->span, "a dimension must be a field");
            return error_hint(binder->err, "Work the value out first with FOREACH.");
        }
    }
    if (!bind_list(scope, clause->items, clause->count, &dimensions))
        return false;
    for (size_t i = 0; i < dimensions.count; i++) {
        const Expr *column = dimensions.at[i];
        if (rows->is_dimension[column->index])
            return error_script(binder->err, column->where, "this field is already a dimension");
        rows->is_dimension[column->index] = true;
        rows->fields[rows->field_count++] = dimension_type(column->type);
    }
    const char *function =
        clause->kind == AST_CUBE ? BUILTIN("CubeDimensions") : BUILTIN("RollupDimensions");
    const Expr *groupings = call_builtin(binder, function, dimensions, clause->span);
    rows->items[rows->item_count++] =
        (Item){ groupings, .flatten = true, .width = dimensions.count };
    return groupings != NULL;
}

const Plan *bind_cube(Binder *binder, const Statement *statement, const Relation *input)
{
    Span where = statement->span;
    const Scope *scope = scope_of_relation(binder, input);
    if (!schema_is_known(&scope->schema)) {
        error_script(binder->err, statement->inputs[0].span, "CUBE needs an input with a schema");
        return NULL;
    }
    size_t width = scope->schema.count;
    CubeRows rows = { .items = GUARDED_ARRAY(binder->arena, Item, width + statement->list.count),
                      .fields = GUARDED_ARRAY(binder->arena, Field, width),
                      .is_dimension = GUARDED_ARRAY(binder->scratch, bool, width) };
    for (size_t i = 0; i < statement->list.count; i++) {
        if (!add_dimensions(scope, statement->list.items[i], &rows))
            return NULL;
    }
    size_t dimension_count = rows.field_count;
    Field *key_types = guarded_copy(binder->arena, rows.fields, dimension_count * sizeof(Field));
    Item *keys = GUARDED_ARRAY(binder->arena, Item, dimension_count);
    for (size_t i = 0; i < dimension_count; i++)
        keys[i].expr = expr_column(binder->arena, i, key_types[i], where);
    for (size_t i = 0; i < width; i++) {
        if (rows.is_dimension[i])
            continue;
        rows.items[rows.item_count++].expr = scope_field(scope, i, where);
        rows.fields[rows.field_count++] = scope->schema.fields[i];
    }
    PlanInput *grouped = GUARDED_NEW(binder->arena, PlanInput);
    grouped->plan = add_foreach(binder, input->plan, (Items){ rows.items, rows.item_count },
                                field_holding(TR_TUPLE, rows.fields, width), where);
    grouped->keys = (Items){ keys, dimension_count };
    return add_group(binder, grouped, &(Relation){ .name = "cube" }, 1,
                     field_holding(TR_TUPLE, key_types, dimension_count), where);
}

/* ---- JOIN and CROSS ---- */

/* An outer JOIN has two inputs. */
static bool mark_outer(Binder *binder, const Statement *statement, PlanInput *inputs)
{
    inputs[0].outer = statement->join != JOIN_SIDE_RIGHT;
    inputs[1].outer = statement->join != JOIN_SIDE_LEFT;
    for (size_t i = 0; i < 2; i++) {
        if (!inputs[1 - i].outer || schema_is_known(&inputs[i].plan->schema))
            continue;
        error_script(binder->err, statement->inputs[i].span,
                     "this input of an outer JOIN needs a schema");
        error_detail(binder->err, "The schema says how many nulls stand in for a missing row.");
        return error_hint(binder->err, "Name its fields with AS.");
    }
    return true;
}

/* The columns of all the inputs, side by side. */
typedef struct Joined {
    Field *fields;
    bool *packed;
    size_t count;
    bool has_schema;
} Joined;

static bool add_columns(Binder *binder, const Relation *input, Span where, Joined *joined)
{
    const Field *schema = &input->plan->schema;
    bool packed = !schema_is_known(schema);
    joined->has_schema &= !packed;
    for (size_t i = 0; i < schema_width(schema); i++) {
        Field *field = &joined->fields[joined->count];
        *field = packed ? *schema : schema->fields[i];
        joined->packed[joined->count++] = packed;
        if (!add_prefix(binder, input->name, &field->name, where))
            return false;
    }
    return true;
}

/* More than two inputs become a left-deep chain of joins. The first input's columns stay in front,
 * so its keys are valid in every join. */
const Plan *bind_join(Binder *binder, const Statement *statement, const Relation *relations)
{
    Field key;
    PlanInput *inputs = bind_keys(binder, statement, relations, &key);
    if (!inputs || (statement->join != JOIN_SIDE_NONE && !mark_outer(binder, statement, inputs)))
        return NULL;
    size_t width = 0;
    for (size_t i = 0; i < statement->input_count; i++)
        width += schema_width(&relations[i].plan->schema);
    if (!check_width(binder, width, statement->span))
        return NULL;
    Joined joined = { .fields = GUARDED_ARRAY(binder->arena, Field, width),
                      .packed = GUARDED_ARRAY(binder->scratch, bool, width),
                      .has_schema = true };
    PlanInput left = inputs[0];
    for (size_t i = 0; i < statement->input_count; i++) {
        if (!add_columns(binder, &relations[i], statement->span, &joined))
            return NULL;
        if (i == 0)
            continue;
        PlanInput pair[] = { left, inputs[i] };
        Plan *link = add_node(binder, PLAN_JOIN, NULL, statement->span);
        link->inputs = guarded_copy(binder->arena, pair, sizeof pair);
        link->input_count = COUNT_OF(pair);
        link->schema = field_holding(TR_TUPLE, joined.fields, joined.count);
        left.plan = link;
    }
    return joined.has_schema ? left.plan : drop_schema(binder, left.plan, joined.packed);
}
