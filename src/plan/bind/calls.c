/* calls.c - binds function calls. src/function chooses the overload and reports a mismatch; this
 * adds the hints that depend on how the script is written. */
#include "plan/bind/expressions.h"
#include "plan/bind/name_errors.h"
#include "plan/bind/names.h"
#include "plan/bind/types.h"

static const Binding *choose_overload(Binder *binder, Callee callee, CallShape shape, Error *err)
{
    return function_bind(binder->environment->registry, binder->environment->settings, callee,
                         shape, binder->arena, err);
}

/* Where the signature names a simple type, the function relies on it, so CUBE's "unknown" must be
 * cast away. */
static Field without_unknown(GuardedArena *arena, Field param, const Field *declared)
{
    if (may_hold_unknown(&param) && declared->type == param.type)
        return field_named(field_of(param.type), param.name);
    if (!param.fields || !declared->fields)
        return param;
    Field *fields = guarded_copy(arena, param.fields, param.count * sizeof *fields);
    for (size_t i = 0; i < size_min(param.count, declared->count); i++)
        fields[i] = without_unknown(arena, fields[i], &declared->fields[i]);
    param.fields = fields;
    return param;
}

const Expr *call_function(Binder *binder, Callee callee, ExprList args)
{
    CallShape shape = { list_types(binder, args), args.count, list_is_ragged(args) };
    const Binding *binding = choose_overload(binder, callee, shape, binder->err);
    if (!binding) {
        error_locate(binder->err, callee.where);
        return NULL;
    }
    const Expr **cast = GUARDED_ARRAY(binder->scratch, const Expr *, args.count);
    for (size_t i = 0; i < args.count; i++) {
        cast[i] = args.at[i];
        if (!binding->ragged)
            cast[i] = coerce(binder, args.at[i],
                             without_unknown(binder->arena, binding->params[i],
                                             signature_param(&binding->signature, i)));
    }
    return build(binder, (Expr){ EXPR_CALL, binding->result, callee.where, .args = cast,
                                 .arg_count = args.count, .binding = binding });
}

const Expr *call_builtin(Binder *binder, const char *name, ExprList args, Span where)
{
    return call_function(binder, (Callee){ .name = name, .where = where }, args);
}

static bool takes_a_bag(Binder *binder, Callee callee)
{
    Field column = field_of(TR_BYTEARRAY);
    Field bag = field_holding(TR_BAG, &column, 1);
    Error *refusal = GUARDED_NEW(binder->scratch, Error);
    return choose_overload(binder, callee, (CallShape){ &bag, 1, false }, refusal) != NULL;
}

/* For a function of one bag that was given something else. */
static void hint_bag(const Scope *scope, const AstNode *node, const Expr *first)
{
    Error *err = scope->binder->err;
    const AstNode *arg = node->items[0];
    const Field *bag = first_bag(scope, NULL);
    const char *alias = scope->relation && scope->relation->alias ? scope->relation->alias : "r";
    bool is_scalar = first->kind == EXPR_FIELD && first->args[0]->kind == EXPR_SCALAR;
    if (bag && arg->kind != AST_STAR && !is_scalar)
        return;
    err->hint[0] = '\0';
    if (!bag)
        error_hint(err,
                   "%s works on a bag, so group the rows first: g = GROUP %s ALL; then FOREACH g "
                   "GENERATE %s(%s%s%s).",
                   node->text, alias, node->text, alias, arg->kind == AST_NAME ? "." : "",
                   arg->kind == AST_NAME ? arg->text : "");
    else if (is_scalar)
        error_hint(err, "\"%s\" is a relation, not a field. The bag here is called \"%s\".",
                   first->args[0]->type.name, bag->name);
    else
        error_hint(err, "* stands for every field of the row. Name the bag: %s(%s).%s", node->text,
                   bag->name,
                   strcmp(node->text, "COUNT") == 0
                       ? " COUNT_STAR also counts the tuples that start with a null."
                       : "");
}

/* In Apache Pig, (a, b) is a call of TOTUPLE, so a function's input schema has a name for it. */
static void name_tuple_arguments(Binder *binder, ExprList args)
{
    for (size_t i = 0; i < args.count; i++) {
        if (args.at[i]->kind != EXPR_TUPLE || args.at[i]->type.name)
            continue;
        Expr *named = guarded_copy(binder->arena, args.at[i], sizeof *named);
        named->type.name =
            guarded_printf(binder->arena, "org.apache.pig.builtin.totuple_%zu", i + 1);
        args.at[i] = named;
    }
}

const Expr *bind_call(const Scope *scope, const AstNode *node)
{
    Binder *binder = scope->binder;
    const AstNode *outer_call = binder->call;
    binder->call = node;
    Callee callee;
    ExprList args = { 0 };
    bool bound = bind_callee(binder, node, false, &callee) &&
                 bind_list(scope, node->items, node->count, &args);
    binder->call = outer_call;
    if (!bound)
        return NULL;

    name_tuple_arguments(binder, args);
    const Expr *result = call_function(binder, callee, args);
    bool lacks_bag = !result && binder->err->kind == ERROR_SCRIPT && node->count == 1 &&
                     args.count > 0 && args.at[0]->type.type != TR_BAG;
    if (lacks_bag && takes_a_bag(binder, callee))
        hint_bag(scope, node, args.at[0]);
    return result;
}
