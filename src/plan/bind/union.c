/* union.c - UNION, by position and ONSCHEMA. Each input is fitted to the result's columns. */
#include "plan/bind/expressions.h"
#include "plan/bind/statements.h"
#include "plan/bind/types.h"

typedef struct Union {
    Binder *binder;
    const Statement *statement;
    Field *fields; /* Of the result, so far. */
    size_t count;
} Union;

/* Where the fields of one input go. */
typedef struct Matching {
    size_t *sources; /* For each column of the result so far: a field, or NO_FIELD. */
    size_t count;
    bool *taken; /* For each field: whether it has found a column. */
} Matching;

/* The field whose name ends the column's name, or is ended by it. */
static size_t find_namesake(Binder *binder, const Field *schema, const char *name)
{
    size_t index = find_field(binder, schema, name);
    for (const char *colons; index == NO_FIELD && (colons = strstr(name, "::"));) {
        name = colons + strlen("::");
        index = find_field(binder, schema, name);
        if (index >= SEVERAL_FIELDS || strcmp(schema->fields[index].name, name) != 0)
            index = NO_FIELD;
    }
    return index;
}

static bool match_by_name(Union *merger, const Field *schema, Span where, Matching *matching)
{
    Binder *binder = merger->binder;
    bool *exact = GUARDED_ARRAY(binder->scratch, bool, schema->count);
    for (size_t i = 0; i < merger->count; i++) {
        size_t index = find_namesake(binder, schema, merger->fields[i].name);
        matching->sources[i] = index;
        if (index < SEVERAL_FIELDS &&
            strcmp(schema->fields[index].name, merger->fields[i].name) == 0)
            exact[index] = true;
    }
    for (size_t i = 0; i < merger->count; i++) {
        const char *name = merger->fields[i].name;
        size_t index = matching->sources[i];
        if (index == NO_FIELD)
            continue;
        if (index != SEVERAL_FIELDS && exact[index] &&
            strcmp(schema->fields[index].name, name) != 0) {
            matching->sources[i] = NO_FIELD;
        } else if (index == SEVERAL_FIELDS || matching->taken[index]) {
            error_script(binder->err, where, "the name \"%s\" is ambiguous in UNION ONSCHEMA",
                         index == SEVERAL_FIELDS ? name : schema->fields[index].name);
            return error_hint(binder->err,
                              "Give the fields plain names with FOREACH ... AS first.");
        } else {
            matching->taken[index] = true;
        }
    }
    return true;
}

static bool check_names(Binder *binder, const Field *schema, Span where)
{
    if (!schema_is_known(schema)) {
        error_script(binder->err, where, "UNION ONSCHEMA needs a schema for each input");
        return error_hint(binder->err, "Name this input's fields with AS.");
    }
    for (size_t i = 0; i < schema->count; i++) {
        if (schema->fields[i].name)
            continue;
        error_script(binder->err, where,
                     "UNION ONSCHEMA matches fields by name, and field $%zu of this input has none",
                     i);
        return error_hint(binder->err, "Name it with AS.");
    }
    return true;
}

static bool merge_column(Union *merger, size_t column, const Field *field, Span where)
{
    Binder *binder = merger->binder;
    Field *merged = &merger->fields[column];
    if (!merge_types(binder->arena, merged, field, (MergeRule){ .exact = true }, merged)) {
        const char *name =
            merged->name ? merged->name : guarded_printf(binder->scratch, "$%zu", column);
        error_script(binder->err, where,
                     "the inputs of the UNION have different types for \"%s\": %s and %s", name,
                     type_text(merged).text, type_text(field).text);
        return error_hint(binder->err, "Cast one of them with FOREACH first.");
    }
    if (field->name && name_ends(merged->name, field->name))
        merged->name = field->name;
    return true;
}

/* Merges an input's fields into the result, and adds those that are new. */
static bool merge_input(Union *merger, const Field *schema, Span where, Matching *matching)
{
    Binder *binder = merger->binder;
    matching->sources = GUARDED_ARRAY(binder->scratch, size_t, merger->count + schema->count);
    matching->taken = GUARDED_ARRAY(binder->scratch, bool, schema->count);
    if (merger->statement->on_schema) {
        if (!check_names(binder, schema, where) || !match_by_name(merger, schema, where, matching))
            return false;
    } else {
        for (size_t i = 0; i < merger->count; i++) {
            matching->sources[i] = i;
            matching->taken[i] = true;
        }
    }
    for (size_t i = 0; i < merger->count; i++) {
        size_t source = matching->sources[i];
        if (source != NO_FIELD && !merge_column(merger, i, &schema->fields[source], where))
            return false;
    }
    for (size_t i = 0; i < schema->count; i++) {
        if (matching->taken[i])
            continue;
        matching->sources[merger->count] = i;
        GUARDED_PUSH(binder->arena, merger->fields, merger->count, schema->fields[i]);
    }
    matching->count = merger->count;
    return true;
}

static const Plan *fit_input(Binder *binder, const Plan *input, Matching matching, Field schema,
                             Span where)
{
    Item *items = GUARDED_ARRAY(binder->arena, Item, schema.count);
    bool changed = false;
    for (size_t i = 0; i < schema.count; i++) {
        size_t source = i < matching.count ? matching.sources[i] : NO_FIELD;
        const Expr *value =
            source == NO_FIELD
                ? expr_constant(binder->arena, tr_null(), schema.fields[i], where)
                : expr_column(binder->arena, source, input->schema.fields[source], where);
        items[i].expr = coerce(binder, value, schema.fields[i]);
        changed |= source != i || items[i].expr != value;
    }
    return changed ? add_foreach(binder, input, (Items){ items, schema.count }, schema, where)
                   : input;
}

static bool have_one_width(const Relation *relations, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Field *schema = &relations[i].plan->schema;
        if (!schema_is_known(schema) || schema->count != relations[0].plan->schema.count)
            return false;
    }
    return true;
}

const Plan *bind_union(Binder *binder, const Statement *statement, const Relation *relations)
{
    size_t count = statement->input_count;
    PlanInput *inputs = GUARDED_ARRAY(binder->arena, PlanInput, count);
    Plan *plan = add_node(binder, PLAN_UNION, NULL, statement->span);
    plan->inputs = inputs;
    plan->input_count = count;
    if (!statement->on_schema && !have_one_width(relations, count)) {
        for (size_t i = 0; i < count; i++) {
            const Plan *rows = relations[i].plan;
            inputs[i].plan =
                schema_is_known(&rows->schema) ? drop_schema(binder, rows, NULL) : rows;
        }
        return plan;
    }

    Union merger = { .binder = binder, .statement = statement };
    Matching *matchings = GUARDED_ARRAY(binder->scratch, Matching, count);
    for (size_t i = 0; i < count; i++) {
        if (!merge_input(&merger, &relations[i].plan->schema, statement->inputs[i].span,
                         &matchings[i]))
            return NULL;
    }
    plan->schema = field_holding(TR_TUPLE, merger.fields, merger.count);
    for (size_t i = 0; i < count; i++)
        inputs[i].plan = fit_input(binder, relations[i].plan, matchings[i], plan->schema,
                                   statement->inputs[i].span);
    return plan;
}
