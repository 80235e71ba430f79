#include "plan/bind/generate.h"

#include "plan/bind/expressions.h"
#include "plan/bind/names.h"
#include "plan/bind/types.h"

/* ---- Casting to the types in AS ---- */

static Field columns_schema(Binder *binder, OutputColumns columns, bool after_casts)
{
    if (!columns.at)
        return field_of(TR_TUPLE);
    Field *fields = GUARDED_ARRAY(binder->arena, Field, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        const OutputColumn *column = &columns.at[i];
        bool as_wanted = after_casts || !needs_cast(&column->given, &column->wanted);
        fields[i] = as_wanted ? column->wanted : field_named(column->given, column->wanted.name);
    }
    return field_holding(TR_TUPLE, fields, columns.count);
}

Field columns_given(Binder *binder, OutputColumns columns)
{
    return columns_schema(binder, columns, false);
}

Field columns_wanted(Binder *binder, OutputColumns columns)
{
    return columns_schema(binder, columns, true);
}

bool columns_need_casts(OutputColumns columns)
{
    for (size_t i = 0; i < columns.count; i++) {
        if (needs_cast(&columns.at[i].given, &columns.at[i].wanted))
            return true;
    }
    return false;
}

Items columns_casts(const Scope *scope, OutputColumns columns)
{
    Item *items = GUARDED_ARRAY(scope->binder->arena, Item, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        const OutputColumn *column = &columns.at[i];
        items[i].expr =
            coerce_as_declared(scope->binder, scope_field(scope, i, column->where), column->wanted);
    }
    return (Items){ items, columns.count };
}

/* ---- GENERATE ---- */

/* Where a column's name came from, which decides what happens if two columns share it. */
typedef enum Naming {
    NAMING_FIRM,     /* It is an error. */
    NAMING_BORROWED, /* From a `? :`, an alias or a type: it is dropped. */
    NAMING_BARE,     /* From a nameless bag or tuple: it gets Apache Pig's prefix, "null::". */
} Naming;

typedef struct GenerateClause {
    Binder *binder;
    Item *items;
    size_t item_count;
    OutputColumns columns;
    Naming *namings;
    bool ragged;
} GenerateClause;

static bool add_column(GenerateClause *generator, Field field, Naming naming, Span where)
{
    Binder *binder = generator->binder;
    size_t count = generator->columns.count;
    if (!check_width(binder, count + 1, where))
        return false;
    GUARDED_PUSH(binder->scratch, generator->namings, count, naming);
    OutputColumn column = { field, field, where };
    GUARDED_PUSH(binder->scratch, generator->columns.at, generator->columns.count, column);
    return true;
}

static void add_item(GenerateClause *generator, Item item)
{
    generator->ragged |= item_width(&item) == ANY_WIDTH;
    GUARDED_PUSH(generator->binder->arena, generator->items, generator->item_count, item);
}

/* The fields that FLATTEN takes out of a value of this type; unknown for an untyped one. */
static Field flattened_fields(Binder *binder, const Field *type)
{
    if (type->type != TR_MAP)
        return *type;
    Field *entry = GUARDED_ARRAY(binder->scratch, Field, 2);
    entry[0] = field_named(field_of(TR_CHARARRAY), "key");
    entry[1] = field_named(type->fields ? type->fields[0] : field_of(TR_BYTEARRAY), "value");
    return field_holding(TR_TUPLE, entry, 2);
}

/* `declared_width` is what AS leaves for it, or ANY_WIDTH. */
static bool add_flattened(GenerateClause *generator, const Expr *expr, size_t declared_width,
                          Span where)
{
    Binder *binder = generator->binder;
    const Field *type = &expr->type;
    Field inside = flattened_fields(binder, type);
    size_t width = inside.fields ? inside.count : declared_width;
    if (type->type == TR_BYTEARRAY && (width == ANY_WIDTH || width == 1)) {
        add_item(generator, (Item){ expr, .flatten = true, .width = 1 });
        return add_column(generator, *type, NAMING_FIRM, where);
    }
    add_item(generator, (Item){ expr, .flatten = true, .width = width });
    for (size_t i = 0; width != ANY_WIDTH && i < width; i++) {
        Field field = inside.fields ? inside.fields[i] : field_of(TR_BYTEARRAY);
        if (!add_prefix(binder, type->name, &field.name, where) ||
            !add_column(generator, field, type->name ? NAMING_FIRM : NAMING_BARE, where))
            return false;
    }
    return true;
}

static bool add_value(GenerateClause *generator, const Expr *expr, bool flatten,
                      size_t declared_width, Span where)
{
    if (expr->kind == EXPR_SPREAD)
        return add_flattened(generator, expr->args[0], declared_width, where);
    if (flatten && (type_is_complex(expr->type.type) || expr->type.type == TR_BYTEARRAY))
        return add_flattened(generator, expr, declared_width, where);
    add_item(generator, (Item){ .expr = expr });
    bool borrows = expr->kind == EXPR_CHOICE || expr->kind == EXPR_CONSTANT;
    return add_column(generator, expr->type, borrows ? NAMING_BORROWED : NAMING_FIRM, where);
}

/* Lays an AS list over the columns from `first` on. Of a flattened map it may name the key alone.
 */
static bool declare(GenerateClause *generator, size_t first, const AstNode *as,
                    const Field *declared)
{
    Binder *binder = generator->binder;
    size_t count = generator->columns.count - first;
    const Item *item = generator->item_count ? &generator->items[generator->item_count - 1] : NULL;
    bool names_key = item && item->flatten && item->expr->type.type == TR_MAP && count == 2 &&
                     declared->count == 1;
    if (count != declared->count && !names_key) {
        error_script(binder->err, as->span, "AS lists %zu field%s, but the item gives %zu",
                     declared->count, declared->count == 1 ? "" : "s", count);
        OutputColumns columns = { generator->columns.at + first, count };
        Field given = columns_given(binder, columns);
        if (count == 1 && type_is_complex(columns.at->given.type))
            error_hint(binder->err, "FLATTEN it to name the fields inside it.");
        return error_detail(binder->err, "Its fields make the %s.", type_text(&given).text);
    }
    for (size_t i = 0; i < declared->count; i++) {
        OutputColumn *column = &generator->columns.at[first + i];
        column->where = as->items[i]->span;
        if (declared->fields[i].name)
            generator->namings[first + i] = as->items[i]->text ? NAMING_FIRM : NAMING_BORROWED;
        if (!apply_declaration(binder, &declared->fields[i], &column->given, column->where,
                               &column->wanted))
            return false;
    }
    return true;
}

static bool generate_item(GenerateClause *generator, const Scope *scope, const AstNode *node)
{
    Field declared = field_of(TR_TUPLE);
    const AstNode *as = node->kind == AST_AS ? node->items[1] : NULL;
    if (as && !bind_schema(generator->binder, as, &declared))
        return false;
    if (as)
        node = node->items[0];
    bool flatten = node->kind == AST_FLATTEN;
    ExprList values = { 0 };
    if (!bind_expanded(scope, flatten ? node->items[0] : node, &values))
        return false;

    size_t first = generator->columns.count;
    size_t width = declared.fields && values.count == 1 ? declared.count : ANY_WIDTH;
    for (size_t i = 0; i < values.count; i++) {
        if (!add_value(generator, values.at[i], flatten, width, node->span))
            return false;
    }
    return !declared.fields || declare(generator, first, as, &declared);
}

static bool settle_names(GenerateClause *generator)
{
    Binder *binder = generator->binder;
    OutputColumns columns = generator->columns;
    Table uses = { .arena = binder->scratch };
    for (size_t i = 0; i < columns.count; i++) {
        if (columns.at[i].wanted.name)
            table_put(&uses, NULL, columns.at[i].wanted.name)->number++;
    }
    Table firm = { .arena = binder->scratch };
    for (size_t i = 0; i < columns.count; i++) {
        const char **name = &columns.at[i].wanted.name;
        if (!*name || table_get(&uses, NULL, *name).number == 1)
            continue;
        if (generator->namings[i] == NAMING_BORROWED) {
            *name = NULL;
        } else if (generator->namings[i] == NAMING_BARE) {
            *name = guarded_printf(binder->arena, "null::%s", *name);
        } else if (table_put(&firm, NULL, *name)->number++) {
            error_script(binder->err, columns.at[i].where, "duplicate field name \"%s\"", *name);
            return error_hint(binder->err, "Give one of the two another name with AS.");
        }
    }
    return true;
}

bool widen_untyped(Binder *binder, Items *items)
{
    Item *wide = NULL;
    for (size_t i = 0; i < items->count; i++) {
        const Item *item = &items->at[i];
        bool is_single = item->expr->type.type == TR_BYTEARRAY && item->width == 1;
        if (!item_may_cut(item) || !(is_single || i + 1 == items->count))
            continue;
        if (!wide)
            items->at = wide = guarded_copy(binder->arena, items->at, items->count * sizeof *wide);
        wide[i].width = is_single ? ANY_WIDTH : item->width;
        wide[i].keeps_rest = !is_single;
    }
    return wide != NULL;
}

bool bind_generate(const Scope *scope, AstList nodes, Items *items, OutputColumns *columns)
{
    GenerateClause generator = { .binder = scope->binder };
    scope->binder->generating = nodes;
    bool bound = true;
    for (size_t i = 0; i < nodes.count && bound; i++)
        bound = generate_item(&generator, scope, nodes.items[i]);
    scope->binder->generating = (AstList){ 0 };
    if (!bound)
        return false;
    *items = (Items){ generator.items, generator.item_count };
    if (generator.ragged)
        widen_untyped(scope->binder, items);
    *columns = generator.ragged ? (OutputColumns){ 0 } : generator.columns;
    return generator.ragged || settle_names(&generator);
}
