/* literals.c - constants, and the brackets that build tuples, bags and maps. */
#include "plan/bind/expressions.h"
#include "plan/bind/types.h"
#include "value/bag.h"
#include "value/number/bignum.h"
#include "value/number/number.h"

static bool parse_whole(Binder *binder, const AstNode *node, Value *value)
{
    int64_t number;
    bool fits_long = number_parse_long(node->text, node->length, &number);
    Type type = node->kind == AST_INT ? TR_INT : TR_LONG;
    if (fits_long && (type == TR_LONG || (number >= INT32_MIN && number <= INT32_MAX))) {
        *value = tr_number(type, number);
        return true;
    }
    error_script(binder->err, node->span, "%.60s is out of range for %s", node->text,
                 type == TR_INT ? "an int" : "a long");
    if (fits_long)
        return error_hint(binder->err, "Write %sL for a long.", node->text);
    return error_hint(binder->err, "End it with BI for a biginteger.");
}

static bool parse_constant(Binder *binder, const AstNode *node, Value *value)
{
    float single;
    double number;
    *value = tr_null();
    switch (node->kind) {
    case AST_NULL:
        return true;
    case AST_INT:
    case AST_LONG:
        return parse_whole(binder, node, value);
    case AST_BOOLEAN:
        *value = tr_boolean(strcmp(node->text, "true") == 0);
        break;
    case AST_STRING:
        *value = value_text(node->text, node->length);
        break;
    case AST_FLOAT:
        if (number_parse_float(node->text, node->length, &single))
            *value = tr_float(single);
        break;
    case AST_DOUBLE:
        if (number_parse_double(node->text, node->length, &number))
            *value = tr_double(number);
        break;
    default:
        *value = bignum_parse(binder->arena->plain,
                              node->kind == AST_BIGINTEGER ? TR_BIGINTEGER : TR_BIGDECIMAL,
                              node->text, node->length, binder->err);
    }
    return value->type != TR_NULL ||
           error_script(binder->err, node->span, "the number %.60s is out of range", node->text);
}

const Expr *bind_constant(const Scope *scope, const AstNode *node)
{
    Value value;
    if (!parse_constant(scope->binder, node, &value))
        return NULL;
    Type type = value.type == TR_NULL ? TR_BYTEARRAY : value.type;
    return expr_constant(scope->binder->arena, value, field_of(type), node->span);
}

/* NULL unless all are constants. */
static Value *constant_values(Binder *binder, ExprList list)
{
    for (size_t i = 0; i < list.count; i++) {
        if (list.at[i]->kind != EXPR_CONSTANT)
            return NULL;
    }
    Value *values = GUARDED_ARRAY(binder->arena, Value, list.count);
    for (size_t i = 0; i < list.count; i++)
        values[i] = list.at[i]->value;
    return values;
}

const Expr *bind_tuple(const Scope *scope, const AstNode *node)
{
    Binder *binder = scope->binder;
    ExprList fields = { 0 };
    if (!bind_list(scope, node->items, node->count, &fields))
        return NULL;
    Field type = field_of(TR_TUPLE);
    if (fields.count && !list_is_ragged(fields))
        type = field_holding(TR_TUPLE, list_types(binder, fields), fields.count);
    if (!check_type_size(binder, &type, node->span))
        return NULL;
    const Value *values = constant_values(binder, fields);
    if (values)
        return expr_constant(binder->arena, value_tuple(values, fields.count), type, node->span);
    return build(binder, (Expr){ EXPR_TUPLE, type, node->span, .args = fields.at,
                                 .arg_count = fields.count });
}

static bool are_tuples_of_one_type(ExprList list)
{
    for (size_t i = 0; i < list.count; i++) {
        const Field *type = &list.at[i]->type;
        if (type->type != TR_TUPLE || !field_same_type(type, &list.at[0]->type))
            return false;
    }
    return true;
}

const Expr *bind_bag(const Scope *scope, const AstNode *node)
{
    Binder *binder = scope->binder;
    ExprList items = { 0 };
    if (!bind_list(scope, node->items, node->count, &items))
        return NULL;
    const Value *tuples = are_tuples_of_one_type(items) ? constant_values(binder, items) : NULL;
    if (!tuples)
        return call_builtin(binder, BUILTIN("TOBAG"), items, node->span);

    Bag bag = { .first = { .tuples = tuples, .count = items.count }, .count = items.count };
    Value value = { .type = TR_BAG, .as.bag = guarded_copy(binder->arena, &bag, sizeof bag) };
    Field type = items.count ? items.at[0]->type : field_of(TR_BAG);
    return expr_constant(binder->arena, value, field_holding(TR_BAG, type.fields, type.count),
                         node->span);
}

const Expr *bind_map(const Scope *scope, const AstNode *node)
{
    ExprList items = { 0 };
    if (!bind_list(scope, node->items, node->count, &items))
        return NULL;
    return call_builtin(scope->binder, BUILTIN("TOMAP"), items, node->span);
}

const Expr *bind_map_constant(const Scope *scope, const AstNode *node)
{
    Binder *binder = scope->binder;
    ExprList cells = { 0 };
    Table places = { .arena = binder->scratch }; /* Of each key's value in `cells`. */
    for (size_t i = 0; i < node->count; i += 2) {
        const AstNode *key = node->items[i];
        const Expr *value = bind_expr(scope, node->items[i + 1]);
        if (!value)
            return NULL;
        TableEntry *place = table_put(&places, NULL, key->text);
        const AstNode *earlier = place->item;
        if (earlier && cells.at && earlier->length == key->length &&
            memcmp(earlier->text, key->text, key->length) == 0) {
            cells.at[place->number] = value;
            continue;
        }
        place->item = node->items[i];
        place->number = cells.count + 1;
        if (!list_add(binder, &cells, build_text(binder, key->text, key->length, key->span)) ||
            !list_add(binder, &cells, value))
            return NULL;
    }
    const Value *values = constant_values(binder, cells);
    if (!values)
        return call_builtin(binder, BUILTIN("TOMAP"), cells, node->span);
    return expr_constant(binder->arena, value_map(values, cells.count / 2), field_of(TR_MAP),
                         node->span);
}
